//! Typed events that front ends render, and the way to cancel a job.

use crate::error::{Error, ErrorKind, Result};
use crate::message::Message;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Read,
    Weigh,
    Embed,
    Walk,
    Cluster,
    Write,
}

impl Stage {
    pub fn name(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Weigh => "weigh",
            Self::Embed => "embed",
            Self::Walk => "walk",
            Self::Cluster => "cluster",
            Self::Write => "write",
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    Started(Stage),
    /// `done` of `total` units of the current stage are finished.
    Advanced {
        done: u64,
        total: u64,
        unit: &'static str,
    },
    Finished {
        stage: Stage,
        seconds: f64,
    },
    /// Something that the user should know, and that does not stop the job.
    Note(&'a Message),
}

pub trait Observer: Sync {
    fn observe(&self, event: Event<'_>);

    /// Polled between units of work; `true` ends the job with [`ErrorKind::Cancelled`].
    fn cancelled(&self) -> bool {
        false
    }
}

impl dyn Observer + '_ {
    pub(crate) fn note(&self, text: impl Into<Message>) {
        self.observe(Event::Note(&text.into()));
    }

    pub(crate) fn advance(&self, done: u64, total: u64, unit: &'static str) -> Result<()> {
        self.observe(Event::Advanced { done, total, unit });
        self.proceed()
    }

    pub(crate) fn proceed(&self) -> Result<()> {
        if self.cancelled() {
            let remedy = "Earlier results are as they were.";
            return Err(Error::new(ErrorKind::Cancelled, "stopped", remedy));
        }
        Ok(())
    }
}

/// Ignores every event.
pub struct Silent;

impl Observer for Silent {
    fn observe(&self, _: Event<'_>) {}
}
