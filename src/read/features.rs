//! Sparse features in long form: `id,feature,value`.

use super::table::names;
use super::text::Bytes;
use super::{ReadSettings, keyed};
use crate::error::{Error, Result};
use crate::graph::{GraphBuilder, Source};
use crate::words::quoted;

const FORM: &str = "Give rows of id, feature and value (1 if left out). \
                    A table with a column for each attribute goes to --nodes.";

/// Reads the features into `builder`, and says how the file was understood.
pub fn read(
    bytes: Bytes,
    settings: &ReadSettings,
    builder: &mut GraphBuilder,
) -> Result<Vec<String>> {
    let (mut table, ids) =
        keyed::open(bytes, settings, 2, None, None, &|id| builder.find(id).is_some())?;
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
            return Err(Error::input(problem, FORM));
        }
    };
    if table.sample().is_empty() {
        return Err(Error::input("the table has a header but no rows", FORM));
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
        return Err(Error::input(problem, FORM));
    }
    let mut values = value.map(|column| table.numbers(column, "value")).transpose()?;
    table.for_each(|row| {
        if row.get(feature).is_empty() {
            return Err(Error::input("a feature has no name", FORM));
        }
        let node = builder.node(&ids.id(row), Source::Features)?;
        let name = builder.feature_name(row.get(feature));
        builder.feature(node, name, values.as_mut().map_or(Ok(1.0), |values| values.parse(row))?)
    })?;
    let mut description = table.describe();
    description.push(format!("features in {}", quoted(&table.column_name(feature))));
    Ok(description)
}
