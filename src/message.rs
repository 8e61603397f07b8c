//! The text of notes and errors. It refers to settings by type, and each front end words them.

use std::fmt;

use serde::{Serialize, Serializer};

macro_rules! settings {
    ($($name:ident,)*) => {
        /// Something that a user can set.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Setting {
            $($name,)*
        }

        pub(crate) const SETTINGS: &[Setting] = &[$(Setting::$name,)*];
    };
}

settings! {
    Adapter,
    AttributeWeight,
    Categorical,
    ClusterColumn,
    Clusterer,
    ColumnNoise,
    Columns,
    Comments,
    Decimal,
    Delimiter,
    Describe,
    Device,
    Dimensions,
    Directed,
    Dissimilarity,
    Distances,
    Edges,
    Encoding,
    Epochs,
    Export,
    FeatureRows,
    Features,
    Force,
    Forget,
    Form,
    Format,
    GraphView,
    Grid,
    Header,
    Hops,
    HubDegree,
    IdColumn,
    Ignore,
    K,
    Kernel,
    Known,
    KnownColumn,
    LabelColumn,
    LayerColumn,
    LayerWeight,
    Level,
    LinkBy,
    LinkNoise,
    MaxSize,
    Merge,
    Method,
    MinSize,
    NameColumn,
    Negative,
    Negatives,
    NodeHeader,
    Nodes,
    NumWalks,
    Numeric,
    Objective,
    Output,
    Only,
    P,
    Previous,
    Q,
    Rank,
    Repeats,
    Resolution,
    Schedule,
    Seed,
    Separator,
    SourceColumn,
    Steps,
    TargetColumn,
    Text,
    Threads,
    Together,
    Topology,
    TwoMode,
    Unweighted,
    View,
    ViewWeights,
    WalkLength,
    WeightColumn,
    WindowSize,
    Within,
}

impl Setting {
    /// Its words in lower case, with `joint` between them.
    pub fn name(self, joint: char) -> String {
        let mut name = String::new();
        for letter in format!("{self:?}").chars() {
            name.extend((letter.is_uppercase() && !name.is_empty()).then_some(joint));
            name.push(letter.to_ascii_lowercase());
        }
        name
    }

    /// This setting with a value: `--form batch` on the command line, `form="batch"` in Python.
    pub(crate) fn yes_and_no(self) -> [Message; 2] {
        ["yes", "no"].map(|word| self.set_to(word))
    }

    pub(crate) fn set_to(self, value: impl ToString) -> Message {
        Message(vec![Piece::Setting(self, Some(value.to_string()))])
    }
}

/// As the command line spells it.
impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::K => f.write_str("-k"),
            Self::Output => f.write_str("-o"),
            _ => write!(f, "--{}", self.name('-')),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Piece {
    Text(String),
    /// With its value, if the message gives one.
    Setting(Setting, Option<String>),
}

/// Text with references to settings. It displays as the command line words it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Message(Vec<Piece>);

/// Joins its parts into a [`Message`]. A literal is a format string, which can capture variables:
/// `message!["cannot make {k} clusters; give a smaller ", Setting::K, "."]`.
macro_rules! message {
    (@parts $message:ident;) => {};
    (@parts $message:ident; $text:literal $(, $($rest:tt)*)?) => {
        $message.push(std::fmt::format(format_args!($text)));
        $crate::message::message!(@parts $message; $($($rest)*)?);
    };
    (@parts $message:ident; $part:expr $(, $($rest:tt)*)?) => {
        $message.push($part);
        $crate::message::message!(@parts $message; $($($rest)*)?);
    };
    ($($parts:tt)*) => {{
        let mut message = $crate::message::Message::default();
        $crate::message::message!(@parts message; $($parts)*);
        message
    }};
}
pub(crate) use message;

impl Message {
    pub(crate) fn push(&mut self, part: impl Into<Self>) {
        for piece in part.into().0 {
            // Texts are merged, so that equal messages have equal pieces.
            match (self.0.last_mut(), piece) {
                (Some(Piece::Text(last)), Piece::Text(text)) => *last += &text,
                (_, piece) => self.0.push(piece),
            }
        }
    }

    pub(crate) fn join(parts: &[Self], separator: &str) -> Self {
        let mut joined = Self::default();
        for (index, part) in parts.iter().enumerate() {
            if index > 0 {
                joined.push(separator);
            }
            joined.push(part);
        }
        joined
    }

    /// The text, with each setting and its value, if it has one, as `spell` has them.
    pub fn worded(&self, spell: impl Fn(Setting, Option<&str>) -> String) -> String {
        let word = |piece: &Piece| match piece {
            Piece::Text(text) => text.clone(),
            Piece::Setting(setting, value) => spell(*setting, value.as_deref()),
        };
        self.0.iter().map(word).collect()
    }

    pub(crate) fn names_a_setting(&self) -> bool {
        self.0.iter().any(|piece| matches!(piece, Piece::Setting(..)))
    }
}

/// A setting and its value as the command line takes them.
pub(crate) fn as_option(setting: Setting, value: Option<&str>) -> String {
    match value {
        Some("yes") if setting == Setting::Distances => setting.to_string(),
        Some(value) if setting == Setting::Distances => format!("{setting}={value}"),
        Some(value) if value.contains(|mark| " #()&;|<>*?'".contains(mark)) => {
            format!("{setting} {value:?}")
        }
        Some(value) => format!("{setting} {value}"),
        None => setting.to_string(),
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.worded(as_option))
    }
}

impl Serialize for Message {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl From<Setting> for Message {
    fn from(setting: Setting) -> Self {
        Self(vec![Piece::Setting(setting, None)])
    }
}

impl From<String> for Message {
    fn from(text: String) -> Self {
        Self(vec![Piece::Text(text)])
    }
}

impl From<&str> for Message {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<&String> for Message {
    fn from(text: &String) -> Self {
        text.clone().into()
    }
}

impl From<&Self> for Message {
    fn from(message: &Self) -> Self {
        message.clone()
    }
}
