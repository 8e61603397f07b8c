//! Rows that give a node and all its neighbours: adjacency lists, and Cytoscape's SIF.

use super::ReadSettings;
use super::layout::{Layout, items, owner};
use super::table::Table;
use super::two_mode::SideFinder;
use crate::error::{Error, Result};
use crate::graph::{EdgeKind, GraphBuilder, Source};
use crate::message::{Message, Setting, message};

/// Reads the rows into `builder`, and says how the file was understood.
pub fn read(
    mut table: Table,
    layout: Layout,
    settings: &ReadSettings,
    builder: &mut GraphBuilder,
) -> Result<Vec<Message>> {
    let is_sif = layout == Layout::Sif;
    let has_layers = is_sif && settings.layer_column.as_deref() == Some("2");
    if settings.weight_column.is_some() || settings.layer_column.is_some() != has_layers {
        let remedy = message![
            "Leave out the options that name them. SIF's relations are ",
            Setting::LayerColumn.set_to(2),
            "."
        ];
        return Err(Error::input(
            "lists of neighbours have no columns of weights or types",
            remedy,
        ));
    }
    let mut sides = SideFinder::new(None, settings.two_mode);
    let prefixes = sides.prefixes();
    let has_list_cells = !is_sif && table.sample().iter().all(|row| row.filled_len() <= 2);
    table.allow_any_width();
    table.for_each(|row| {
        GraphBuilder::check_id(owner(row))?;
        let node = builder.node(&prefixes.id(0, owner(row)), Source::Graph)?;
        if is_sif && row.filled_len() == 2 {
            return Err(Error::input(
                "a relation has no target",
                "Give a source, a relation and its targets.",
            ));
        }
        let layer =
            if has_layers && row.filled_len() > 2 { builder.rows.layer(row.get(1))? } else { 0 };
        let mut link = |id: &str| {
            let ends = [node, builder.node(&prefixes.id(1, id), Source::Graph)?];
            sides.see(&[ends], builder.ids())?;
            builder.edge(ends, None, EdgeKind { layer, is_mutual: false })
        };
        match has_list_cells && row.filled_len() <= 2 {
            true => items(row.get(1)).try_for_each(link),
            false => {
                let ids = row
                    .iter()
                    .skip(1 + usize::from(is_sif))
                    .map(|id| id.trim_end_matches([',', ';']));
                ids.filter(|&id| !id.is_empty() && id != "->").try_for_each(&mut link)
            }
        }
    })?;
    let phrase = match (is_sif, has_layers) {
        (false, _) => "a node and its neighbours on each row".into(),
        (true, true) => "a source, a type and targets on each row".into(),
        (true, false) => message![
            "a source, a relation and targets on each row (",
            Setting::LayerColumn.set_to(2),
            " types the edges by it)"
        ],
    };
    Ok(table.describe().into_iter().chain([phrase]).chain(sides.finish(builder)).collect())
}
