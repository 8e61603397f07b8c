//! What the page's script knows of the levels.

use rayon::prelude::*;

use super::LONGEST_TEXT;
use super::json::{as_many_as_fit, embeddable};
use crate::profile::tree::{Branch, Tree};
use crate::words::{percent, shortened};

/// As JSON, each level from the coarsest, as far as they fit into `room` bytes.
pub fn listed_levels(tree: &Tree, room: usize) -> Vec<String> {
    let group = |Branch { number, parent, size, name, traits }: &Branch| {
        let traits = Vec::from_iter(traits.iter().map(|(phrase, share)| (phrase, percent(*share))));
        embeddable(&(number, size, parent.unwrap_or(0), shortened(name, 2 * LONGEST_TEXT), traits))
    };
    let level = |branches: &Vec<Branch>| {
        format!("[{}]", branches.par_iter().map(group).collect::<Vec<_>>().join(","))
    };
    // No cluster takes under ten bytes, so a level with too many is not even spelled out.
    as_many_as_fit(tree.0.iter().take_while(|branches| 10 * branches.len() < room).map(level), room)
}
