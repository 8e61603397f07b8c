//! Each attribute over a map's grid.

use std::cmp::Reverse;

use super::Figure;
use super::cells::MapCells;
use super::colours::OF_VALUES;
use super::figure::Key;
use super::sheet::Sheet;
use super::svg::{INK, PALE};
use crate::graph::{Column, ColumnType, Features, Graph, Ids, Values};
use crate::words::{count, date, rounded, shortened};

const MOST_COLUMNS: usize = 40;

/// For each, a name fit for a file, and the picture.
pub fn pictures(graph: &Graph, cells: &MapCells<'_>) -> Vec<(String, Figure)> {
    let columns = graph.attributes.columns().filter(|column| column.schema.is_described);
    let draw = |column: Column<'_>| {
        let mark = if column.schema.is_used() { "" } else { " (not trained on)" };
        let title = format!("{}{mark}", shortened(&column.schema.name, 40));
        let figure = match column.values {
            Values::Numbers { numbers, .. } => medians(&title, column, numbers, cells),
            values => pies(&title, values, column.schema.names()?, cells),
        };
        let safe = |letter: char| {
            if letter.is_ascii_alphanumeric() { letter.to_ascii_lowercase() } else { '_' }
        };
        Some((column.schema.name.chars().take(30).map(safe).collect::<String>(), figure))
    };
    let drawn = (1..).zip(columns.filter_map(draw).take(MOST_COLUMNS));
    let named = drawn.map(|(number, (name, figure))| (format!("column-{number}-{name}"), figure));
    named
        .chain(
            graph
                .attributes
                .features
                .iter()
                .map(|block| ("features".into(), features(block, cells))),
        )
        .collect()
}

fn medians(title: &str, column: Column<'_>, numbers: &[f64], cells: &MapCells<'_>) -> Figure {
    let mut by_unit = vec![Vec::new(); cells.hits.len()];
    for (&unit, &number) in
        cells.map.units.iter().zip(numbers).filter(|(_, number)| !number.is_nan())
    {
        by_unit[unit as usize].push(number);
    }
    let median = |mut numbers: Vec<f64>| {
        numbers.sort_unstable_by(f64::total_cmp);
        Some(numbers.get(numbers.len() / 2)?.midpoint(numbers[(numbers.len() - 1) / 2]))
    };
    let caption = "The median among each unit's nodes; grey units have no value. Dark lines part the clusters.";
    let mut sheet = Sheet::new(cells, title, caption);
    sheet.shade(&by_unit.into_iter().map(median).collect::<Vec<_>>(), |median| {
        match column.schema.kind {
            ColumnType::Date { .. } => date(median),
            _ if (100.0..1e7).contains(&median.abs()) => format!("{median:.0}"),
            _ => rounded(median),
        }
    });
    sheet.borders();
    sheet.finish(Vec::new())
}

fn pies(title: &str, values: &Values, names: &Ids, cells: &MapCells<'_>) -> Figure {
    let entries = || {
        (0..)
            .zip(&cells.map.units)
            .flat_map(|(node, &unit)| values.codes(node).map(move |code| (unit, code)))
    };
    let mut counts = vec![0_usize; names.len()];
    entries().for_each(|(_, code)| counts[code as usize] += 1);
    let mut common: Vec<u32> = (0..names.len() as u32).collect();
    common.sort_by_key(|&code| Reverse(counts[code as usize]));
    common.truncate(OF_VALUES.len());
    if 3 * common.iter().map(|&code| counts[code as usize]).sum::<usize>()
        < 2 * counts.iter().sum::<usize>()
    {
        let caption = "The commonest value among each unit's nodes. Dark lines part the clusters.";
        return leading_values(title, caption, entries(), |_| 0.0, names, cells);
    }
    let mut shares = vec![vec![0.0; common.len() + 1]; cells.hits.len()];
    for (unit, code) in entries() {
        shares[unit as usize]
            [common.iter().position(|&other| other == code).unwrap_or(common.len())] += 1.0;
    }
    let fill = |slice: usize| if slice < common.len() { OF_VALUES[slice] } else { PALE };

    let caption = "Each pie shows the values of one unit's nodes, and its area follows their number. Dark lines part the clusters.";
    let mut sheet = Sheet::new(cells, title, caption);
    for (unit, shares) in shares.iter().enumerate() {
        sheet.cell(unit, "#f4f4f4", 1.0, "");
        let total: f64 = shares.iter().sum();
        let slices: Vec<_> =
            shares.iter().enumerate().map(|(slice, share)| (share / total, fill(slice))).collect();
        let (at, radius) = (sheet.centre(unit), sheet.pitch * (0.4 * cells.radius(unit)).max(0.1));
        // In a group of their own, the slices get no outline when the unit is picked.
        sheet.svg.with_tip(cells.pick(unit), &cells.tip(unit), |svg| {
            svg.group("", |svg| svg.pie(at, radius, &slices))
        });
    }
    sheet.borders();
    sheet.number_units();
    let others = names.len() - common.len();
    let named =
        common.iter().enumerate().map(|(slice, &code)| Key::of_value(fill(slice), names.get(code)));
    sheet.finish(
        named.chain((others > 0).then(|| Key::of_value(PALE, count(others, "other")))).collect(),
    )
}

fn features(features: &Features, cells: &MapCells<'_>) -> Figure {
    let rows = features.rows.rows().zip(&cells.map.units);
    let entries = rows.flat_map(|(row, &unit)| {
        row.iter().filter(|(_, value)| *value > 0.0).map(move |&(feature, _)| (unit, feature))
    });
    let mut overall = vec![0.0; features.names.len()];
    entries
        .clone()
        .for_each(|(_, name)| overall[name as usize] += 1.0 / cells.map.units.len() as f64);
    let caption = "In each unit, the feature whose share of the nodes most exceeds its share overall. Dark lines part the clusters.";
    leading_values(
        "Features",
        caption,
        entries,
        |name| overall[name as usize],
        &features.names,
        cells,
    )
}

/// Writes in each unit the value whose share there most exceeds its `baseline`. `entries` are units and values.
fn leading_values(
    title: &str,
    caption: &str,
    entries: impl Iterator<Item = (u32, u32)>,
    baseline: impl Fn(u32) -> f64,
    names: &Ids,
    cells: &MapCells<'_>,
) -> Figure {
    let mut counts = hashbrown::HashMap::new();
    entries.for_each(|entry| *counts.entry(entry).or_insert(0.0) += 1.0);
    let mut best = vec![(0.0, Reverse(None)); cells.hits.len()];
    for ((unit, value), count) in counts {
        let excess = count / cells.hits[unit as usize] as f64 - baseline(value);
        // Of equals the lowest value wins, so the hash map's order does not matter.
        let candidate = (excess, Reverse(Some(value)));
        if candidate > best[unit as usize] {
            best[unit as usize] = candidate;
        }
    }
    let mut sheet = Sheet::new(cells, title, caption);
    sheet.tint_by_cluster();
    for (unit, (_, Reverse(value))) in best.into_iter().enumerate() {
        value
            .into_iter()
            .for_each(|value| sheet.write(unit, INK, &shortened(names.get(value), 11)));
    }
    sheet.borders();
    sheet.number_units();
    sheet.finish(cells.legend(true))
}
