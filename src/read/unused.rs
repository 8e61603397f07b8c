//! Points out the columns of an edge table that are not used, and could be.

use hashbrown::HashSet;

use super::layout::is_timestamp;
use crate::graph::number::{is_number, means_missing};
use crate::graph::{MAX_LAYERS, are_dates, is_name_of_distances};
use crate::message::{Message, Setting, message};
use crate::words::{is_name_of_ids, quoted};

/// What a column of this name and these first `cells` could be used for, if anything.
pub fn use_of(name: &str, cells: &[&str]) -> Option<Message> {
    let cells = Vec::from_iter(cells.iter().copied().filter(|cell| !means_missing(cell)));
    let distinct = HashSet::<&&str>::from_iter(&cells).len();
    let column = quoted(name);
    if cells.is_empty() || cells.iter().all(|cell| is_timestamp(cell)) || are_dates(&cells) {
        None
    } else if !cells.iter().all(|cell| is_number(cell)) {
        // A file that is sorted by type starts with only one.
        (distinct <= MAX_LAYERS && 2 * distinct <= cells.len()).then(|| {
            message![
                "{column} looks like a type: ",
                Setting::LayerColumn.set_to(name),
                " weighs each type by what it says"
            ]
        })
    } else if is_name_of_distances(name) {
        Some(message![
            "{column} looks like a distance: ",
            Setting::Distances,
            " links each node to its nearest"
        ])
    } else {
        (distinct > 1 && !is_name_of_ids(name)).then(|| {
            message![
                "{column} looks like a weight: ",
                Setting::WeightColumn.set_to(name),
                " weighs the edges by it"
            ]
        })
    }
}

/// Among columns of these names, that of the distances: the one that is called so, or else the only one.
pub fn distance_column(names: &[String]) -> Option<usize> {
    names.iter().position(|name| is_name_of_distances(name)).or((names.len() == 1).then_some(0))
}
