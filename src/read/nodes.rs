//! Node tables in delimited text.

use super::text::Bytes;
use super::{ReadSettings, keyed};
use crate::error::{Error, Result};
use crate::graph::{GraphBuilder, Source};
use crate::words::quoted;

/// Reads the table into `builder`, and says how the file was understood.
pub fn read(
    bytes: Bytes,
    settings: &ReadSettings,
    builder: &mut GraphBuilder,
) -> Result<Vec<String>> {
    let is_known = |id: &str| builder.find(id).is_some();
    let (mut table, ids) =
        keyed::open(bytes, settings, 1, settings.id_column.as_deref(), &is_known)?;
    let mut columns = Vec::new();
    for own in keyed::other_columns(&table, &ids) {
        let name = table.column_name(own);
        let column = builder.table.add_column(&name, table.decimal);
        if ids.is_own_file && ["cluster", "placed_by"].contains(&name.as_str()) {
            builder.table.mark_as_result(column);
        }
        columns.push((own, column));
    }
    let mut rows = 0;
    table.for_each(|row| {
        rows += 1;
        let id = ids.id(row);
        let node = builder.node(&id, Source::NodeTable)?;
        let mut set = |&(own, column)| builder.table.set(column, node, row.get(own));
        columns.iter().try_for_each(&mut set).map_err(|e| e.about(format!("id {}", quoted(&id))))
    })?;
    if rows == 0 {
        let remedy = "Check that the export finished, or leave out --nodes.";
        return Err(Error::input("the table has a header but no rows", remedy));
    }
    let mut description = table.describe();
    description.push(format!("ids in {}", quoted(&table.column_name(ids.column))));
    Ok(description)
}
