//! The text of notes and errors. It refers to settings by type, and each front end words them.

use std::fmt;

use serde::{Serialize, Serializer};

/// Something that a user can set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Setting {
    Adapter,
    AttributeWeight,
    Categorical,
    ClusterColumn,
    Clusterer,
    ColumnNoise,
    Columns,
    Decimal,
    Delimiter,
    Describe,
    Device,
    Dimensions,
    Directed,
    Dissimilarity,
    Edges,
    Encoding,
    Epochs,
    Export,
    FeatureRows,
    Features,
    Force,
    Form,
    GpuMemory,
    GraphView,
    Grid,
    Header,
    Hops,
    HubDegree,
    IdColumn,
    Ignore,
    K,
    Kernel,
    LabelColumn,
    Labels,
    LayerColumn,
    LinkNoise,
    Method,
    Negatives,
    NodeHeader,
    Nodes,
    NumWalks,
    Numeric,
    P,
    Previous,
    Q,
    Rank,
    Repeats,
    Separator,
    Simd,
    SourceColumn,
    Steps,
    TargetColumn,
    Threads,
    Unweighted,
    View,
    ViewWeights,
    WalkLength,
    WeightColumn,
    WindowSize,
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
}

/// As the command line spells it.
impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if *self == Self::K { "-" } else { "--" }, self.name('-'))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Piece {
    Text(String),
    Setting(Setting),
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
    pub fn push(&mut self, part: impl Into<Self>) {
        self.0.extend(part.into().0);
    }

    /// The text, with each setting as `spell` has it.
    pub fn worded(&self, spell: impl Fn(Setting) -> String) -> String {
        let word = |piece: &Piece| match piece {
            Piece::Text(text) => text.clone(),
            Piece::Setting(setting) => spell(*setting),
        };
        self.0.iter().map(word).collect()
    }

    pub fn names_a_setting(&self) -> bool {
        self.0.iter().any(|piece| matches!(piece, Piece::Setting(_)))
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.worded(|setting| setting.to_string()))
    }
}

impl Serialize for Message {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl From<Setting> for Message {
    fn from(setting: Setting) -> Self {
        Self(vec![Piece::Setting(setting)])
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
