//! Times running work from its progress, and stops it when the time is up.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::error::{Error, ErrorKind, Result};
use crate::progress::{Event, Observer};

/// The first and the latest moment at which more work was known to be done, and how much.
type Marks = Option<[(Instant, u64); 2]>;

struct Stopwatch {
    duration: Duration,
    marks: Mutex<Marks>,
}

impl Stopwatch {
    fn marks(&self) -> std::sync::MutexGuard<'_, Marks> {
        self.marks.lock().expect("nothing panics under this lock")
    }
}

impl Observer for Stopwatch {
    fn observe(&self, event: Event<'_>) {
        let mut marks = self.marks();
        if let Event::Advanced { done, .. } = event
            && done > marks.map_or(0, |[_, latest]| latest.1)
        {
            let mark = (Instant::now(), done);
            marks.get_or_insert([mark; 2])[1] = mark;
        }
    }

    fn cancelled(&self) -> bool {
        self.marks().is_some_and(|[first, latest]| latest.0 - first.0 > self.duration)
    }
}

/// The units a second of `work`, over about `duration`. The clock starts at its first progress,
/// so allocation and the compiling of shaders do not count.
pub fn rate<T>(duration: Duration, work: impl FnOnce(&dyn Observer) -> Result<T>) -> Result<f64> {
    let stopwatch = Stopwatch { duration, marks: Mutex::new(None) };
    match work(&stopwatch) {
        Err(error) if error.kind() != ErrorKind::Cancelled => return Err(error),
        _ => {}
    }
    match *stopwatch.marks() {
        Some([first, latest]) if latest.1 > first.1 => {
            Ok((latest.1 - first.1) as f64 / (latest.0 - first.0).as_secs_f64())
        }
        _ => Err(Error::input(
            "the work was over too soon to be timed",
            "Use a larger graph, or more walks.",
        )),
    }
}
