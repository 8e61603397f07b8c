//! Whole maps: what they find.

use std::fmt::Write;

use crate::generate::Planted;
use crate::graph::Graph;
use crate::metrics::Agreement;
use crate::model::Model;
use crate::pipeline::Run;
use crate::progress::Silent;
use crate::settings::{Method, Settings};
use crate::som::prototypes::Prototypes;
use crate::som::{Form, MapSettings, Schedule, WeightRule};
use crate::views::map::{GraphView, ViewPlan, ViewSettings};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::tests::support::{assert_near, graph};

/// A group's three bits each show in one view: the links, two numbers, and a factor.
fn eight_groups(seed: u64) -> Graph {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let (mut edges, mut nodes) = ("source,target\n".to_owned(), "id,x,y,factor\n".to_owned());
    for a in 0..200_u32 {
        for b in (0..a).filter(|b| random.random_bool(if a & 4 == b & 4 { 0.3 } else { 0.01 })) {
            writeln!(edges, "{a},{b}").unwrap();
        }
        let mut number = || {
            f64::from(a >> 1 & 1) + 0.3 * (0..12).map(|_| random.random::<f64>() - 0.5).sum::<f64>()
        };
        writeln!(nodes, "{a},{},{},{}", number(), number(), ["p", "q"][a as usize & 1]).unwrap();
    }
    Graph { labels: Some((0..200).map(|node| node % 8).collect()), ..graph(&edges, &nodes) }
}

fn map(graph: &Graph, k: usize, map: &MapSettings) -> Model {
    let settings = Settings { map: Some(map.clone()), ..Settings::new(Method::Som) };
    Run::new(&settings, &Silent).unwrap().compute(graph.clone(), Some(k..=k)).unwrap().model
}

fn nmi(model: &Model, found: &[u32]) -> f64 {
    Agreement::new(found, model.graph.labels.as_ref().unwrap()).unwrap().nmi
}

fn with(graph_view: GraphView, view_weights: WeightRule) -> MapSettings {
    MapSettings {
        views: ViewSettings { graph_view, rank: 8, views: vec![] },
        view_weights,
        ..MapSettings::default()
    }
}

#[test]
fn the_eight_groups_give_the_figures_of_an_independent_prototype() {
    use {GraphView::*, WeightRule::*};
    let graphs: Vec<_> = (0..20).map(eight_groups).collect();
    // Three standard errors of 20 runs, and the figures' rounding.
    let (near, nearer) = (0.045, 0.025);
    for (settings, units, clusters, heaviest) in [
        (with(Spectral, Softmax), 0.90, 0.93, 0.38..0.55),
        (with(Commute, Equal), 0.83, 0.91, 0.33..0.34),
        (
            MapSettings { schedule: Schedule::Sombrero, ..with(Commute, Equal) },
            0.74,
            0.77,
            0.33..0.34,
        ),
        (MapSettings { form: Some(Form::Batch), ..with(Spectral, Equal) }, 0.87, 0.93, 0.33..0.34),
        (with(Commute, ReducedGradient), 0.50, 0.50, 0.95..1.01),
        (with(Commute, Fixed(vec![1.0, 0.0, 0.0])), 0.35, 0.39, 0.95..1.01),
        (with(Commute, Fixed(vec![0.0, 1.0, 0.0])), 0.34, 0.36, 0.95..1.01),
    ] {
        let models: Vec<_> = graphs.iter().map(|graph| map(graph, 8, &settings)).collect();
        let mean = |of: fn(&Model) -> f64| models.iter().map(of).sum::<f64>() / 20.0;
        assert_near(mean(|model| nmi(model, &model.map().unwrap().units)), units, nearer);
        assert_near(
            mean(|model| nmi(model, &model.clustering().unwrap().clusters)),
            clusters,
            near,
        );
        let weight = mean(|model| {
            model.map().unwrap().weights().iter().map(|&(_, weight)| weight).fold(0.0, f64::max)
        });
        assert!(heaviest.contains(&weight), "{weight} under {settings:?}");
    }
}

#[test]
fn the_batch_form_is_as_good_as_the_exact_one() {
    let graph = Planted { link_noise: 0.1, column_noise: 0.1, ..Planted::new(700, 5000, 6) }
        .graph()
        .unwrap();
    for graph_view in [GraphView::Spectral, GraphView::Hops] {
        let settings = with(graph_view, WeightRule::Equal);
        let plan = ViewPlan::new(&graph, vec![], &settings.views, &[]).unwrap();
        let views: Vec<_> = plan
            .build(true, 0, |_| unreachable!(), &Silent)
            .unwrap()
            .into_iter()
            .flatten()
            .collect();
        let judges: Vec<_> =
            views.iter().map(|view| Prototypes::new(&view.geometry, &[0])).collect();
        let [exact, batch] = [Form::Exact, Form::Batch].map(|form| {
            let model = map(&graph, 6, &MapSettings { form: Some(form), ..settings.clone() });
            let (units, hits) = (&model.map().unwrap().units, model.map().unwrap().hits());
            let pairs = (0..700)
                .flat_map(|a| (0..a).map(move |b| (a, b)))
                .filter(|&(a, b)| units[a] == units[b]);
            let within = |(a, b)| {
                judges.iter().map(|view| view.between_nodes(a as u32, b as u32)).sum::<f64>()
                    / hits[units[a] as usize] as f64
            };
            (pairs.map(within).sum::<f64>(), nmi(&model, &model.clustering().unwrap().clusters))
        });
        assert!(
            batch.0 < 1.06 * exact.0 && batch.1 > exact.1 - 0.03 && exact.1 > 0.9,
            "{batch:?} against {exact:?}"
        );
    }
}

#[test]
fn a_column_that_is_seldom_not_zero_is_seen_in_batches() {
    let rows =
        (0..8000).map(|node| format!("{node},{}\n", if node % 1000 == 7 { "5.5" } else { "0" }));
    let model = map(
        &graph("0 1\n", &format!("id,x\n{}", String::from_iter(rows))),
        2,
        &with(GraphView::None, WeightRule::Equal),
    );
    assert_eq!(model.clustering().unwrap().sizes, [7992, 8]);
}

#[test]
fn the_dendrogram_is_cut_where_the_super_clusters_are() {
    let settings = MapSettings { grid: Some(crate::som::Sides(14, 14)), ..MapSettings::default() };
    let model = map(&Planted::new(80, 300, 4).graph().unwrap(), 10, &settings);
    let map = model.map().unwrap();
    let (clusters, hits) = (map.super_clusters(10), map.hits());
    let mut groups: Vec<Vec<usize>> = (0..196).map(|unit| vec![unit]).collect();
    for merge in &map.merges[..map.merges_for(10)] {
        let merged = merge.parts.map(|part| std::mem::take(&mut groups[part])).concat();
        assert!(merged.iter().all(|&unit| clusters[unit] == clusters[merged[0]]));
        groups.push(merged);
    }
    assert_eq!(groups.iter().filter(|group| group.iter().any(|&unit| hits[unit] > 0)).count(), 10);
}
