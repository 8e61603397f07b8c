//! The one error type: what went wrong, where, and what to do about it.

use std::fmt;
use std::path::{Path, PathBuf};

use crate::message::{Message, Setting, as_option, message};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Who can put an [`Error`] right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// A file or a setting is at fault.
    Input,
    /// The system refused to write.
    Io,
    /// A GPU failed, or memory is short.
    Device,
    /// A computation gave a result that cannot be right.
    Compute,
    /// The observer asked to stop.
    Cancelled,
}

#[derive(Debug)]
pub struct Error(Box<Details>);

#[derive(Debug)]
struct Details {
    kind: ErrorKind,
    file: Option<PathBuf>,
    line: Option<u64>,
    problem: Message,
    remedy: Message,
}

impl Error {
    pub fn new(kind: ErrorKind, problem: impl Into<Message>, remedy: impl Into<Message>) -> Self {
        Self(Box::new(Details {
            kind,
            file: None,
            line: None,
            problem: problem.into(),
            remedy: remedy.into(),
        }))
    }

    pub fn input(problem: impl Into<Message>, remedy: impl Into<Message>) -> Self {
        Self::new(ErrorKind::Input, problem, remedy)
    }

    /// Two readings fit `subject`, as `both` tells. Each of the `options` settles it one way.
    pub(crate) fn two_readings(subject: &str, both: &str, [first, second]: [Message; 2]) -> Self {
        let remedy = message!["Pass ", first, " for the first, or ", second, " for the second."];
        Self::input(format!("two readings fit {subject}: {both}"), remedy)
    }

    /// With more after its remedy.
    pub(crate) fn and(mut self, more: Message) -> Self {
        self.0.remedy.push(more);
        self
    }

    pub(crate) fn not_finite() -> Self {
        let remedy =
            message!["Run `kithmap devices --check`, and try another ", Setting::Device, "."];
        Self::new(ErrorKind::Compute, "training gave values that are not finite", remedy)
    }

    pub(crate) fn no_edges() -> Self {
        let remedy = message![
            "Loops and edges of weight 0 are dropped; `kithmap inspect` counts them. A plain table needs ",
            Setting::Method.set_to("fused"),
            ", or a map."
        ];
        Self::input("the graph has no edge between two different nodes", remedy)
    }

    pub fn writing(path: &Path, cause: impl fmt::Display) -> Self {
        let remedy = "Check that the disk has room and that you may write there.";
        Self::new(ErrorKind::Io, format!("cannot write: {cause}"), remedy).in_file(path)
    }

    /// Names the file, unless one is named already.
    #[must_use]
    pub fn in_file(mut self, path: &Path) -> Self {
        self.0.file.get_or_insert_with(|| path.to_owned());
        self
    }

    /// Names the line, counted from 1, unless one is named already.
    #[must_use]
    pub fn at_line(mut self, line: u64) -> Self {
        self.0.line.get_or_insert(line);
        self
    }

    /// Lays the fault on the input.
    #[must_use]
    pub fn of_input(mut self) -> Self {
        self.0.kind = ErrorKind::Input;
        self
    }

    #[must_use]
    pub(crate) fn with_remedy(mut self, remedy: impl Into<Message>) -> Self {
        self.0.remedy = remedy.into();
        self
    }

    /// Replaces a remedy that names an option, for a file that no option applies to.
    #[must_use]
    pub(crate) fn without_options(self, remedy: &str) -> Self {
        if self.0.remedy.names_a_setting() { self.with_remedy(remedy) } else { self }
    }

    /// Says what the problem concerns, such as a column.
    #[must_use]
    pub fn about(mut self, subject: impl Into<Message>) -> Self {
        self.0.problem = message![subject, ": ", &self.0.problem];
        self
    }

    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    pub fn problem(&self) -> &Message {
        &self.0.problem
    }

    /// The whole text, with settings as in [`Message::worded`].
    pub fn worded(&self, spell: impl Fn(Setting, Option<&str>) -> String) -> String {
        let location = match (&self.0.file, self.0.line) {
            (Some(file), Some(line)) => format!("{}, line {line}: ", file.display()),
            (Some(file), None) => format!("{}: ", file.display()),
            (None, Some(line)) => format!("line {line}: "),
            (None, None) => String::new(),
        };
        message![location, &self.0.problem, ".\n", &self.0.remedy].worded(spell)
    }
}

/// As the command line words it.
impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.worded(as_option))
    }
}

impl std::error::Error for Error {}

/// Refuses a setting outside `range`.
pub(crate) fn check_range(
    setting: impl Into<Message>,
    value: u32,
    range: std::ops::RangeInclusive<u32>,
) -> Result<()> {
    if range.contains(&value) {
        return Ok(());
    }
    Err(Error::input(
        message![setting, " cannot be {value}"],
        format!("Give a number from {} to {}.", range.start(), range.end()),
    ))
}
