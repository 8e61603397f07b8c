//! Sparse features in long form: `id,feature,value`.

use super::table::names;
use super::text::Bytes;
use super::two_mode::KnownIds;
use super::{ReadSettings, keyed};
use crate::error::{Error, Result};
use crate::graph::{GraphBuilder, Source};
use crate::message::{Message, Setting, message};
use crate::words::quoted;

fn wrong_form(problem: impl Into<Message>) -> Error {
    let remedy = message![
        "Give rows of id, feature and value (1 if left out). ",
        "A table with a column for each attribute goes to ",
        Setting::Nodes,
        "."
    ];
    Error::input(problem, remedy)
}

/// Reads the features into `builder`, and says how the file was understood.
pub fn read(
    bytes: Bytes,
    settings: &ReadSettings,
    builder: &mut GraphBuilder,
) -> Result<Vec<Message>> {
    let known =
        KnownIds { has: &|id| builder.find(id).is_some(), two_mode: builder.two_mode.as_ref() };
    let (mut table, ids) = keyed::open(bytes, settings, 2, None, None, known)?;
    let named_value = table.header().and_then(|h| names::find(h, &["value", "count", "weight"]));
    let named_feature = table.header().and_then(|header| names::find(header, &["feature"]));
    let (feature, value) = match keyed::other_columns(&table, &ids)[..] {
        [_, _, _, ..] if let (Some(feature), Some(_)) = (named_feature, named_value) => {
            (feature, named_value)
        }
        [feature] => (feature, None),
        [value, feature] if named_value == Some(value) => (feature, Some(value)),
        [feature, value] => (feature, Some(value)),
        _ => {
            let problem = format!("features need 2 or 3 columns, not {}", table.width());
            return Err(wrong_form(problem));
        }
    };
    if table.sample().is_empty() {
        return Err(wrong_form("the table has a header but no rows"));
    }
    if table.sample_of(feature).all(|cell| cell.parse::<f64>().is_ok())
        && table
            .sample_of(feature)
            .any(|cell| cell.parse::<f64>().is_ok_and(|number| number.fract() != 0.0))
    {
        let problem = format!(
            "the column {} holds quantities, not the names of features",
            quoted(&table.column_name(feature))
        );
        return Err(wrong_form(problem));
    }
    let mut values = value.map(|column| table.numbers(column, "value")).transpose()?;
    table.for_each(|row| {
        if row.get(feature).is_empty() {
            return Err(wrong_form("a feature has no name"));
        }
        let node = builder.node(&ids.id(row), Source::Features)?;
        let name = builder.feature_name(row.get(feature));
        builder.feature(node, name, values.as_mut().map_or(Ok(1.0), |values| values.parse(row))?)
    })?;
    let mut description = table.describe();
    description.push(message!["features in ", quoted(&table.column_name(feature))]);
    Ok(description)
}
