//! A map's pictures.

use super::cells::MapCells;
use super::chart::Chart;
use super::sheet::Sheet;
use super::svg::ink_on;
use super::{Figure, dendrogram, map_columns};
use crate::graph::Graph;
use crate::profile::links_between;
use crate::som::SomMap;
use crate::words::{grouped, percent, rounded};

/// The projected graph draws this many of its heaviest links for each unit.
const LINKS_A_UNIT: usize = 5;
const TRACED_VIEWS: usize = 16;

/// The projected graph first.
pub fn pictures(graph: &Graph, cells: &MapCells<'_>) -> Vec<(String, Figure)> {
    let picture = |name: &str, figure| (format!("map-{name}"), figure);
    let mut all = vec![
        picture("graph", projected_graph(graph, cells)),
        picture("hits", hits(cells)),
        picture("u-matrix", u_matrix(cells)),
        picture("dendrogram", dendrogram::dendrogram(cells)),
        picture("weights", weights(cells.map)),
    ];
    all.extend(
        map_columns::pictures(graph, cells)
            .into_iter()
            .map(|(name, figure)| picture(&name, figure)),
    );
    all
}

fn projected_graph(graph: &Graph, cells: &MapCells<'_>) -> Figure {
    let mut links = links_between(graph, &cells.map.units);
    links.retain(|([a, b], _)| a != b);
    let mut caption = "Each cell is a unit, and near units hold similar nodes. A circle's area follows its unit's \
                       nodes, and a line's width the links between two units. Dark lines part the clusters."
        .to_owned();
    let most = (LINKS_A_UNIT * cells.hits.len()).min(2000);
    if links.len() > most {
        caption +=
            &format!(" The heaviest {most} of {} lines are drawn.", grouped(links.len() as u64));
        links.truncate(most);
    }
    let mut sheet = match graph.links.edge_count() {
        0 => Sheet::new(
            cells,
            "The nodes on the map",
            &caption.replace(", and a line's width the links between two units", ""),
        ),
        _ => Sheet::new(cells, "The graph on the map", &caption),
    };
    sheet.tint_by_cluster();
    for &(ends, weight) in links.iter().rev() {
        sheet.svg.link(
            ends.map(|unit| sheet.centre(unit)),
            weight / links[0].1,
            sheet.pitch / 12.0,
        );
    }
    circles(&mut sheet, cells, 0.3);
    sheet.borders();
    sheet.number_units();
    sheet.finish(cells.legend(true))
}

fn circles(sheet: &mut Sheet<'_>, cells: &MapCells<'_>, largest: f64) {
    for unit in (0..cells.hits.len()).filter(|&unit| cells.hits[unit] > 0) {
        let (at, radius) =
            (sheet.centre(unit), (largest * sheet.pitch * cells.radius(unit)).max(2.0));
        sheet.svg.with_tip(cells.pick(unit), &cells.tip(unit), |svg| {
            svg.circle(at, radius, cells.colour(unit))
        });
        let text = grouped(cells.hits[unit] as u64);
        if super::svg::text_width(&text, 13.0).max(13.0) < 1.55 * radius {
            sheet.write(unit, ink_on(cells.colour(unit)), &text);
        }
    }
}

fn hits(cells: &MapCells<'_>) -> Figure {
    let caption = "The number of nodes in each unit; grey ones are empty. Dark lines part the clusters. \
                   Units are numbered from 0 down each column, from the left.";
    let mut sheet = Sheet::new(cells, "Nodes in each unit", caption);
    let hits: Vec<_> = cells.hits.iter().map(|&hits| (hits > 0).then_some(hits as f64)).collect();
    sheet.shade(&hits, |hits| grouped(hits as u64));
    sheet.borders();
    sheet.finish(cells.legend(false))
}

fn u_matrix(cells: &MapCells<'_>) -> Figure {
    let caption = "Each unit's mean distance from those that touch it. Pale areas are groups of similar nodes, \
                   and dark ridges the gaps between them. Good cluster borders follow the ridges.";
    let (mut sheet, map) =
        (Sheet::new(cells, "Distances between units (U-matrix)", caption), cells.map);
    let mean = |unit: usize| {
        let touching = (0..map.grid.units()).filter(|&other| map.grid.touch(unit, other));
        let distances: Vec<f64> =
            touching.map(|other| map.between[(unit, other)].sqrt().into()).collect();
        Some(distances.iter().sum::<f64>() / distances.len() as f64)
    };
    sheet.shade(&(0..map.grid.units()).map(mean).collect::<Vec<_>>(), rounded);
    sheet.borders();
    sheet.finish(cells.legend(false))
}

fn weights(map: &SomMap) -> Figure {
    let mut views: Vec<_> = map.weights().into_iter().enumerate().collect();
    views.sort_by(|(_, (_, weight)), (_, (_, other))| other.total_cmp(weight));
    let last = (map.trace.len() - 1).max(1) as f64;
    let line = |(view, (name, weight)): (usize, (String, f64))| {
        let point =
            |(at, weights): (usize, &Vec<f64>)| [100.0 * at as f64 / last, 100.0 * weights[view]];
        (format!("{}  {name}", percent(weight)), map.trace.iter().enumerate().map(point).collect())
    };
    let chart = Chart {
        title: "The views' weights during training",
        caption: "Each view's share of the distance, in per cent; the legend has the last. A learnt weight \
                  shows how easily the map fits a view, not how much that view matters.",
        x_label: "per cent of training",
        lines: views.into_iter().take(TRACED_VIEWS).map(line).collect(),
        marked: None,
    };
    chart.figure()
}
