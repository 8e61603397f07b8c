//! Runs work on other threads, while Python's own shows the progress and listens for Ctrl-C.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use pyo3::prelude::*;

use super::KithmapError;
use crate::error::Result;
use crate::progress::{Event, Observer};

const TICK: Duration = Duration::from_millis(100);
/// After Ctrl-C, work that has not stopped by then is left to stop on its own.
const PATIENCE: Duration = Duration::from_secs(1);

#[derive(Clone, Default)]
struct Progress {
    stage: &'static str,
    share: Option<f64>,
    notes: Vec<String>,
}

#[derive(Default)]
struct Relay {
    progress: Mutex<Progress>,
    is_cancelled: AtomicBool,
}

impl Relay {
    fn progress(&self) -> std::sync::MutexGuard<'_, Progress> {
        self.progress.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }
}

impl Observer for Relay {
    fn observe(&self, event: Event<'_>) {
        let mut progress = self.progress();
        match event {
            Event::Started(stage) => {
                progress.stage = stage.name();
                progress.share = None;
            }
            Event::Advanced { done, total, .. } => {
                progress.share = Some(done as f64 / total as f64)
            }
            Event::Note(text) => progress.notes.push(super::wording::note(text)),
            Event::Finished { .. } => {}
        }
    }

    fn cancelled(&self) -> bool {
        self.is_cancelled.load(Ordering::Relaxed)
    }
}

/// `kithmap._progress.Job`: the threads to use, and what to tell of the progress.
#[derive(FromPyObject)]
pub struct Job<'py> {
    threads: Option<u16>,
    show: Bound<'py, PyAny>,
}

impl Job<'_> {
    pub fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&dyn Observer) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let py = self.show.py();
        let threads = self.threads;
        let relay = Arc::new(Relay::default());
        let observer = Arc::clone(&relay);
        let (sender, receiver) = mpsc::channel();
        let receiver = Mutex::new(receiver);
        // A pool of its own also keeps a forked process from waiting for threads that it lacks.
        let worker = std::thread::Builder::new().spawn(move || {
            drop(sender.send(crate::machine::on_threads(threads, || work(&*observer))))
        })?;
        let wait = |time| {
            py.detach(|| receiver.lock().expect("only this thread locks it").recv_timeout(time))
        };
        loop {
            let received = wait(TICK);
            let Progress { stage, share, notes } = {
                let mut progress = relay.progress();
                Progress { notes: std::mem::take(&mut progress.notes), ..progress.clone() }
            };
            if let Err(interruption) =
                py.check_signals().and_then(|()| self.show.call1((stage, share, notes)))
            {
                relay.is_cancelled.store(true, Ordering::Relaxed);
                drop(wait(PATIENCE));
                return Err(interruption);
            }
            if !matches!(received, Err(mpsc::RecvTimeoutError::Timeout)) {
                let result = worker.join().ok().and(received.ok());
                return Ok(result.ok_or_else(|| {
                    KithmapError::new_err("kithmap failed; this is a bug in it.")
                })??);
            }
        }
    }
}
