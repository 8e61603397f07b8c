//! The tables about clusters: `profiles.csv` and `changes.csv`.

use std::io::{self, Write};

use super::tables::sheet;
use crate::profile::changes::Changes;
use crate::profile::{Neighbour, Profile, Tie, Trait};
use crate::words::percent;

const TRAIT_CELLS: [&str; 6] = ["", "_share", "_base_rate", "_effect", "_trained", "_filled"];

fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(" / ")
}

pub fn profiles_csv(file: &mut dyn Write, profiles: &[Profile]) -> io::Result<()> {
    let traits = profiles.iter().map(|profile| profile.traits.len()).max().unwrap_or(0);
    let mut first =
        vec!["cluster", "name", "size", "share", "density", "medoid", "typical", "nearest"];
    if profiles.iter().any(|profile| profile.medoid_name.is_some()) {
        first.extend(["medoid_name", "typical_names"]);
    }
    if profiles.iter().any(|profile| profile.cohesion.is_some()) {
        first.extend(["cohesion", "ties"]);
    }
    let of_trait = |number| TRAIT_CELLS.map(|ending| format!("trait_{number}{ending}"));
    let header: Vec<String> =
        first.into_iter().map(str::to_owned).chain((1..=traits).flat_map(of_trait)).collect();
    let width = header.len();
    let mut rows = vec![header];
    for profile in profiles {
        let mut row = profile_cells(profile);
        row.resize(width, String::new());
        rows.push(row);
    }
    sheet(file, &rows)
}

fn profile_cells(profile: &Profile) -> Vec<String> {
    let decimal = |number: f64| format!("{number:.4}");
    // As bare numbers, a spreadsheet would read them as a date.
    let neighbour = |&Neighbour { cluster, share }: &_| format!("{cluster} ({})", percent(share));
    let mut cells = vec![
        profile.cluster.to_string(),
        profile.name.clone(),
        profile.size.to_string(),
        decimal(profile.share),
        profile.density.map_or(String::new(), decimal),
        profile.medoid.clone(),
        list(&profile.typical),
        list(profile.nearest.iter().map(neighbour)),
    ];
    cells.extend(profile.medoid_name.clone());
    cells.extend(profile.typical_names.as_ref().map(list));
    if let Some(cohesion) = profile.cohesion {
        let tie = |Tie { column, value, members, holders }: &Tie| {
            format!("{column}: {value} ({members} of {holders})")
        };
        cells.extend([decimal(cohesion), list(profile.ties.iter().map(tie))]);
    }
    for Trait { phrase, share, filled, base_rate, effect, trained, .. } in &profile.traits {
        let trained = if *trained { "yes" } else { "no" }.to_owned();
        cells.extend([
            phrase.clone(),
            decimal(*share),
            decimal(*base_rate),
            decimal(*effect),
            trained,
            filled.to_string(),
        ]);
    }
    cells
}

/// A row for each earlier and each present cluster of an event.
pub fn changes_csv(file: &mut dyn Write, changes: &Changes) -> io::Result<()> {
    let mut rows = vec![
        ["change", "previous_cluster", "previous_name", "cluster"].map(str::to_owned).to_vec(),
    ];
    for event in &changes.events {
        let cell =
            |numbers: &[u32], at: usize| numbers.get(at).map_or(String::new(), u32::to_string);
        for from in 0..event.from.len().max(1) {
            let name = event.earlier_names.get(from).cloned().unwrap_or_default();
            let row = |to| {
                vec![
                    event.kind.name().to_owned(),
                    cell(&event.from, from),
                    name.clone(),
                    cell(&event.to, to),
                ]
            };
            rows.extend((0..event.to.len().max(1)).map(row));
        }
    }
    sheet(file, &rows)
}
