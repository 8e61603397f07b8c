//! The options of a saved run, which a later one takes unless it is given others.
//!
//! Options are handled as a flat JSON object, whose keys are the names of the settings.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::Model;
use crate::error::{Error, Result};
use crate::message::{Message, SETTINGS, Setting, message};
use crate::progress::Observer;
use crate::read::ReadSettings;
use crate::settings::{K, MapSettings, Method, Settings};
use crate::words::quoted;

type Options = Map<String, Value>;

/// Those that give node columns a part.
const COLUMN_PARTS: [&str; 9] = [
    "link_by",
    "categorical",
    "numeric",
    "text",
    "ignore",
    "describe",
    "label_column",
    "known_column",
    "name_column",
];
/// Giving the first of a pair overrules the second.
const RIVALS: [[&str; 2]; 9] = [
    ["unweighted", "distances"],
    ["k", "resolution"],
    ["resolution", "k"],
    ["weight_column", "unweighted"],
    ["negative", "unweighted"],
    ["unweighted", "weight_column"],
    ["unweighted", "negative"],
    ["source_column", "target_column"],
    ["form", "steps"],
];
/// They say where a run is made, not what it is.
const DEVICE: [&str; 4] = ["device", "adapter", "simd", "gpu_memory"];
const CUTTING: [&str; 4] = ["clusterer", "resolution", "min_size", "max_size"];
const ALL: &str = "all";

/// What a user has said about a run that follows a saved one. Options are named as `weight_column` is.
#[derive(Clone, Debug, Default)]
pub struct Wishes {
    /// The options that were given, even if with their default values.
    pub given: Vec<String>,
    /// Those that are not to be taken from the saved run; or `all`.
    pub forget: Vec<String>,
}

/// The setting of an option's key, however the command line or Python spells it.
fn setting(key: &str) -> Option<Setting> {
    let name = match key.trim().trim_start_matches('-').replace('-', "_") {
        name if name == "views" => "view".to_owned(),
        name if name == "n_clusters" => "k".to_owned(),
        name if name == "random_state" => "seed".to_owned(),
        name => name,
    };
    SETTINGS.iter().copied().find(|setting| setting.name('_') == name)
}

fn names(keys: &[String], key: &str) -> bool {
    keys.iter().any(|other| setting(other) == setting(key))
}

fn flat(settings: &impl Serialize) -> Options {
    let Ok(Value::Object(mut options)) = serde_json::to_value(settings) else {
        unreachable!("settings are plain records")
    };
    if let Some(Value::Object(map)) = options.remove("map") {
        options.extend(map);
    }
    options
}

fn parsed<T: DeserializeOwned>(options: &Options) -> T {
    T::deserialize(options).expect("each value came from such settings")
}

fn texts(value: &Value) -> Vec<String> {
    match value {
        Value::Null => Vec::new(),
        Value::String(text) => vec![text.clone()],
        Value::Bool(flag) => vec![if *flag { "yes" } else { "no" }.into()],
        Value::Array(items) => items.iter().flat_map(texts).collect(),
        Value::Object(fields) => fields.values().flat_map(texts).collect(),
        Value::Number(number) => vec![number.to_string()],
    }
}

/// An option as a user gives it.
fn spelled(key: &str, value: &Value) -> Message {
    let (Some(setting), texts) = (setting(key), texts(value)) else { return key.into() };
    match (setting, value) {
        (Setting::Directed | Setting::Unweighted, Value::Bool(true)) => setting.into(),
        (Setting::Directed | Setting::Unweighted, _) => message!["no ", setting],
        _ if texts.concat().is_empty() => message!["no ", setting],
        (Setting::Grid, _) => setting.set_to(texts.join("x")),
        _ => setting.set_to(texts.join(",")),
    }
}

impl Wishes {
    pub fn check(&self) -> Result<()> {
        let unknown = self.forget.iter().find(|key| *key != ALL && setting(key).is_none());
        unknown.map_or(Ok(()), |key| {
            let problem = message![Setting::Forget, ": there is no option ", quoted(key)];
            Err(Error::input(problem, "Give the names of options, or `all`."))
        })
    }

    /// The k to ask for if none is given, where the saved run asked for `earlier`.
    pub fn k(&self, earlier: K) -> K {
        if self.overrule("k") { K::Auto } else { earlier }
    }

    pub(crate) fn overrule(&self, key: &str) -> bool {
        names(&self.given, key)
            || names(&self.forget, key)
            || self.forget.iter().any(|key| key == ALL)
            || key == "known_column" && self.overrule("known")
            || RIVALS.iter().any(|[given, other]| *other == key && names(&self.given, given))
    }
}

/// Says which options were taken over, and which differ from the `earlier` ones.
fn tell(what: &str, [given, now, earlier]: [&Options; 3], observer: &dyn Observer) {
    let (mut taken, mut other) = (Vec::new(), Vec::new());
    for (key, value) in now.iter().filter(|(key, _)| !DEVICE.contains(&key.as_str())) {
        let Some(before) = earlier.get(key) else { continue };
        if texts(value) != texts(before) {
            other.push(message![spelled(key, value), " (was ", spelled(key, before), ")"]);
        } else if given.get(key) != Some(value) {
            taken.push(spelled(key, value));
        }
    }
    let taken_how = message!["as in the earlier run, unless named in ", Setting::Forget];
    for (options, how) in [(taken, taken_how), (other, "differs from the earlier run".into())] {
        if !options.is_empty() {
            observer.note(message!["{what} ", how, ": ", Message::join(&options, ", ")]);
        }
    }
}

impl Model {
    /// How the graph was read. Of a run in format 1, only what its graph shows is known.
    pub fn read_settings(&self) -> ReadSettings {
        let mut settings = self.origin.read_settings.clone().unwrap_or_default();
        settings.build.directed |= self.graph.outward.is_some();
        settings.build.columns.add_parts_of(&self.graph.attributes.schema);
        settings
    }

    /// The `given` settings, with this run's where the `wishes` say nothing.
    pub fn inherit_reading(
        &self,
        given: &ReadSettings,
        wishes: &Wishes,
        observer: &dyn Observer,
    ) -> ReadSettings {
        let (given, earlier) = (flat(given), flat(&self.read_settings()));
        let columns_of = |options: &Options, keys: &[&str]| {
            Vec::from_iter(keys.iter().flat_map(|&key| texts(&options[key])))
        };
        let named_now = columns_of(&given, &COLUMN_PARTS);
        let mut now = given.clone();
        for (key, value) in earlier.iter().filter(|(key, _)| !wishes.overrule(key)) {
            let is_named_now = |column: &Value| {
                let column = column.as_str().unwrap_or_default().to_lowercase();
                COLUMN_PARTS.contains(&key.as_str())
                    && named_now.iter().any(|name| name.trim().to_lowercase() == column)
            };
            now[key] = match value {
                Value::Array(columns) => {
                    columns.iter().filter(|column| !is_named_now(column)).cloned().collect()
                }
                column if is_named_now(column) => Value::Null,
                other => other.clone(),
            };
        }
        tell("reading", [&given, &now, &earlier], observer);
        let mut settings: ReadSettings = parsed(&now);
        settings.build.columns.may_lack =
            columns_of(&earlier, &[&COLUMN_PARTS[..], &["id_column", "layer_weight"]].concat());
        settings
    }

    /// The same for training. Under another method, nothing is taken over.
    pub fn inherit_training(
        &self,
        given: &Settings,
        makes_clusters: bool,
        wishes: &Wishes,
        observer: &dyn Observer,
    ) -> Settings {
        let mut saved = self.settings.clone();
        let is_usual = saved.embed.num_walks == Some(Settings::default().embed.walks_a_node())
            && (saved.method != Method::Fused || self.origin.read_settings.is_none());
        if self.origin.is_budgeted || is_usual {
            saved.embed.num_walks = None;
        }
        let can_follow = given.map.is_some() == saved.map.is_some()
            && (makes_clusters || !saved.method.is_baseline())
            && (given.method == saved.method || !wishes.overrule("method"));
        let is_taken = |key: &str| {
            can_follow
                && !wishes.overrule(key)
                && !DEVICE.contains(&key)
                && (makes_clusters || !CUTTING.contains(&key))
        };
        let (as_given, earlier) = (flat(given), flat(&saved));
        let mut now = as_given.clone();
        now.extend(earlier.clone().into_iter().filter(|(key, _)| is_taken(key)));
        tell("training", [&as_given, &now, &earlier], observer);
        Settings { map: given.map.as_ref().map(|_| parsed::<MapSettings>(&now)), ..parsed(&now) }
    }
}
