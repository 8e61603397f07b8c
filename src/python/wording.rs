//! Notes and errors in the terms of the Python package.

use crate::error::Error;
use crate::message::{Message, Setting, as_option};

pub fn note(message: &Message) -> String {
    message.worded(parameter)
}

pub fn error(error: &Error) -> String {
    // "Give a -k from 1 to 9" has an article that the plural cannot take.
    error.worded(parameter).replace("Give a n_clusters", "Give n_clusters")
}

/// A setting, and its value, as an estimator or one of its methods takes them.
fn parameter(setting: Setting, value: Option<&str>) -> String {
    use Setting::*;
    let name = match setting {
        K => "n_clusters".to_owned(),
        Threads => "n_jobs".to_owned(),
        Seed => "random_state".to_owned(),
        View => "views".to_owned(),
        Kernel => "kernels".to_owned(),
        Dissimilarity => "dissimilarities".to_owned(),
        Directed | Force | Together | Unweighted => return setting.name('_') + "=True",
        Distances if value.is_none() => return "distances=True".to_owned(),
        TwoMode | Distances if let Some(word) = value => {
            return format!(
                "{}={}",
                setting.name('_'),
                if word == "yes" { "True" } else { "False" }
            );
        }
        TwoMode | Distances | LayerWeight | LinkBy => setting.name('_'),
        Method if value == Some("som") => return "Map".to_owned(),
        Adapter | AttributeWeight | Categorical | Clusterer | Describe | Device | Dimensions
        | Epochs | Export | FeatureRows | Features | Form | GraphView | Grid | Hops | IdColumn
        | Ignore | LabelColumn | LayerColumn | Method | Negatives | Nodes | NumWalks | Numeric
        | P | Previous | Q | Rank | Repeats | SourceColumn | Steps | TargetColumn | ViewWeights
        | Format | NameColumn | Negative | Text | WalkLength | WeightColumn | WindowSize
        | Forget | Objective | Schedule | Topology | Level | MaxSize | MinSize | Within
        | Resolution | Known | KnownColumn | Merge => setting.name('_'),
        ClusterColumn | ColumnNoise | Columns | Comments | Decimal | Delimiter | Edges
        | NodeHeader | Encoding | Header | HubDegree | LinkNoise | Only | Output | Separator => {
            return format!("the command line's {}", as_option(setting, value));
        }
    };
    match value {
        None => name,
        Some(number) if number.parse::<f64>().is_ok() => format!("{name}={number}"),
        Some(word) => format!("{name}={word:?}"),
    }
}
