//! Rows that give all of a node's neighbours: adjacency lists, Cytoscape's SIF, and baskets.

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
    let (is_sif, are_baskets) = (layout == Layout::Sif, layout == Layout::Baskets);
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
    let (mut sides, mut rows) = match are_baskets {
        true => (SideFinder::new(Some(["basket", "item"]), Some(true)), 0..),
        false => (SideFinder::new(None, settings.two_mode), 0_u64..),
    };
    let prefixes = sides.prefixes();
    let has_list_cells =
        layout == Layout::AdjacencyList && table.sample().iter().all(|row| row.filled_len() <= 2);
    table.allow_any_width();
    table.for_each(|row| {
        let number = rows.next().filter(|_| are_baskets).map(|number| number.to_string());
        let id = number.as_deref().unwrap_or(owner(row));
        GraphBuilder::check_id(id)?;
        let node = builder.node(&prefixes.id(0, id), Source::Graph)?;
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
            sides.see(&[ends]);
            builder.edge(ends, None, EdgeKind { layer, is_mutual: false })
        };
        match has_list_cells && row.filled_len() <= 2 {
            true => items(row.get(1)).try_for_each(link),
            false => {
                let ids = row.iter().skip(usize::from(!are_baskets) + usize::from(is_sif));
                let ids = ids.map(|id| id.trim_end_matches([',', ';']));
                ids.filter(|&id| !id.is_empty() && id != "->").try_for_each(&mut link)
            }
        }
    })?;
    let phrase = match (is_sif, has_layers) {
        _ if are_baskets => "a basket of items on each row, numbered from 0".into(),
        (false, _) => "a node and its neighbours on each row".into(),
        (true, true) => "a source, a type and targets on each row".into(),
        (true, false) => message![
            "a source, a relation and targets on each row (",
            Setting::LayerColumn.set_to(2),
            " types the edges by it)"
        ],
    };
    Ok(table.describe().into_iter().chain([phrase]).chain(sides.finish(builder)?).collect())
}
