//! Pictures as SVG text. Each says in its own words how to read it.

mod cells;
pub mod chart;
mod clusters;
mod colours;
mod dendrogram;
pub mod dots;
mod figure;
pub mod flows;
mod map;
mod map_columns;
mod overview_layout;
mod sheet;
mod svg;

pub use clusters::MOST_CLUSTERS;
pub use colours::Colours;
pub use figure::Figure;

use crate::best::highest_few;
use crate::graph::NodeId;
use crate::model::{Grouping, Model, Outcome};
use crate::profile::Findings;
use dots::Dots;
use overview_layout::OverviewLayout;

/// The report lists so many of the nodes that fit least.
const OUTLIERS: usize = 10;

/// All of a run's pictures, which share the clusters' colours.
pub struct Atlas {
    pub colours: Colours,
    /// For a wide screen, and for a narrow one.
    pub overviews: [Figure; 2],
    pub dots: Dots,
    /// The nodes that fit least, which are among the dots.
    pub outliers: Vec<NodeId>,
    /// Each with a name for its file, without an ending. The projected graph is first.
    pub map: Vec<(String, Figure)>,
}

impl Atlas {
    /// `None` if the run has no clusters.
    pub fn of(outcome: &Outcome) -> Option<Self> {
        Some(Self::new(&outcome.model, outcome.model.grouping()?, outcome.findings.as_ref()?))
    }

    fn new(
        model: &Model,
        Grouping { clustering, names, .. }: &Grouping,
        findings: &Findings,
    ) -> Self {
        let graph = &model.graph;
        let is_placed = |node: &NodeId| !clustering.placements[*node as usize].is_arbitrary();
        let scored = graph
            .links
            .nodes()
            .filter(is_placed)
            .map(|node| (findings.outliers[node as usize], node));
        let outliers = highest_few(scored, OUTLIERS);
        let typical = findings.profiles.iter().flat_map(|profile| &profile.typical);
        let typical = typical.take(MOST_CLUSTERS).filter_map(|id| graph.ids.find(id));
        let medoids = clustering.medoids.iter().take(MOST_CLUSTERS);
        let named = medoids.chain(&findings.borderline).chain(&outliers).copied().chain(typical);
        let (dots, layouts) =
            (Dots::new(model, named.collect()), OverviewLayout::wide_and_narrow(findings));

        let unit_clusters = model.map().map(|map| (map, cells::unit_clusters(map, clustering)));
        let mut near = colours::most_linked(findings);
        near.extend(layouts.iter().flat_map(|layout| colours::nearest(&layout.circles)));
        near.extend(colours::nearest(&dots.middles(clustering)));
        near.extend(
            unit_clusters.iter().flat_map(|(map, clusters)| colours::touching(map.grid, clusters)),
        );
        let colours = Colours::new(clustering, &near);
        let map = unit_clusters.map_or(Vec::new(), |(map, clusters)| {
            map::pictures(graph, &cells::MapCells::new(map, &clusters, clustering, names, &colours))
        });
        let overviews =
            layouts.map(|layout| clusters::linked_clusters(findings, &layout, &colours));
        Self { colours, overviews, dots, outliers, map }
    }
}
