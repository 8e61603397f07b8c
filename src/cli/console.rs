//! Progress and notes on standard error, results on standard output, and Ctrl-C.

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use serde::Serialize;

use crate::error::{Error, Result};
use crate::progress::{Event, Observer, Stage};
use crate::words::rate;

/// Away from a terminal, progress is a plain line this often.
const LINE_INTERVAL: Duration = Duration::from_secs(10);

/// A draft folder exists, so an interruption must unwind and remove it.
static IS_WRITING: AtomicBool = AtomicBool::new(false);
static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub struct Console {
    quiet: bool,
    current: Mutex<Option<Current>>,
}

struct Current {
    stage: Stage,
    started: Instant,
    last_line: Instant,
    bar: Option<ProgressBar>,
}

impl Console {
    pub fn new(quiet: bool) -> Self {
        listen_for_signals();
        Self { quiet, current: Mutex::new(None) }
    }

    pub fn print(&self, text: &str) -> Result<()> {
        self.print_with(|output| writeln!(output, "{text}"))
    }

    /// Prints a result. A reader that has gone away is no error.
    pub fn print_with(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        // The CSV writer wraps the errors of its output.
        let kind = |cause: &io::Error| match cause
            .get_ref()
            .and_then(|inner| inner.downcast_ref())
            .map(csv::Error::kind)
        {
            Some(csv::ErrorKind::Io(inner)) => inner.kind(),
            _ => cause.kind(),
        };
        match write(&mut io::stdout().lock()) {
            Err(cause) if kind(&cause) != io::ErrorKind::BrokenPipe => {
                Err(Error::writing(Path::new("standard output"), cause))
            }
            _ => Ok(()),
        }
    }

    pub fn print_json(&self, value: &impl Serialize) -> Result<()> {
        self.print(&serde_json::to_string_pretty(value).expect("keys are strings"))
    }

    /// Shows `work` as a stage.
    pub fn stage(&self, stage: Stage, work: impl FnOnce() -> Result<()>) -> Result<()> {
        let started = Instant::now();
        self.observe(Event::Started(stage));
        work().map(|()| {
            self.observe(Event::Finished { stage, seconds: started.elapsed().as_secs_f64() })
        })
    }

    pub fn fail(&self, error: &Error) {
        self.current().take();
        eprint_line(&format!("error: {error}"));
    }

    fn current(&self) -> std::sync::MutexGuard<'_, Option<Current>> {
        self.current.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }
}

/// A signal that the caller has ignored stays so, as `nohup` and a script's background jobs expect.
fn listen_for_signals() {
    #[cfg(unix)]
    let ignored = [libc::SIGHUP, libc::SIGINT, libc::SIGTERM].map(|signal| {
        // SAFETY: all zeros are a valid `sigaction`, and the call only fills it in.
        let action = unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut action);
            action
        };
        (action.sa_sigaction == libc::SIG_IGN).then_some(signal)
    });
    // This fails only if the host program has a handler of its own, which then stays.
    let _ = ctrlc::set_handler(|| {
        IS_INTERRUPTED.store(true, Ordering::SeqCst);
        if !IS_WRITING.load(Ordering::SeqCst) {
            eprint_line("\nstopped. Earlier results are as they were.");
            std::process::exit(1);
        }
    });
    #[cfg(unix)]
    for signal in ignored.into_iter().flatten() {
        // SAFETY: ignoring a signal runs no code.
        unsafe { libc::signal(signal, libc::SIG_IGN) };
    }
}

fn eprint_line(text: &str) {
    // There is nowhere left to report a failure of standard error.
    let _ = writeln!(io::stderr(), "{text}");
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("the template is valid").progress_chars("=> ")
}

impl Current {
    fn new(stage: Stage) -> Self {
        let bar = io::stderr().is_terminal().then(|| {
            let bar = ProgressBar::no_length().with_style(style("{prefix:8}{spinner} {elapsed}"));
            bar.enable_steady_tick(Duration::from_millis(120));
            bar.with_prefix(stage.name()).with_finish(indicatif::ProgressFinish::AndClear)
        });
        Self { stage, started: Instant::now(), last_line: Instant::now(), bar }
    }

    fn advance(&mut self, done: u64, total: u64, unit: &str) {
        let interval = if self.bar.is_some() { Duration::from_millis(100) } else { LINE_INTERVAL };
        if self.last_line.elapsed() < interval || done == 0 {
            return;
        }
        self.last_line = Instant::now();
        let speed = done as f64 / self.started.elapsed().as_secs_f64();
        let left =
            HumanDuration(Duration::from_secs((total.saturating_sub(done) as f64 / speed) as u64));
        let status = format!(
            "{}%, {} {unit}/s, {left} left",
            done as u128 * 100 / total as u128,
            rate(speed)
        );
        match &self.bar {
            Some(bar) => {
                bar.set_style(style("{prefix:8}[{bar:24}] {msg}"));
                bar.set_length(total);
                bar.set_position(done);
                bar.set_message(status);
            }
            None => eprint_line(&format!("{}: {status}", self.stage.name())),
        }
    }
}

impl Observer for Console {
    fn observe(&self, event: Event<'_>) {
        if let Event::Started(Stage::Write) = event {
            IS_WRITING.store(true, Ordering::SeqCst);
        }
        if self.quiet {
            return;
        }
        let mut current = self.current();
        match event {
            Event::Started(stage) => *current = Some(Current::new(stage)),
            Event::Advanced { done, total, unit } => {
                current.iter_mut().for_each(|current| current.advance(done, total, unit))
            }
            Event::Finished { stage, seconds } => {
                *current = None;
                eprint_line(&format!("{}: done in {seconds:.2} s", stage.name()));
            }
            Event::Note(text) => match current.as_ref().and_then(|current| current.bar.as_ref()) {
                Some(bar) => bar.suspend(|| eprint_line(&text.to_string())),
                None => eprint_line(&text.to_string()),
            },
        }
    }

    fn cancelled(&self) -> bool {
        IS_INTERRUPTED.load(Ordering::SeqCst)
    }
}
