//! What a finished command prints.

use std::path::Path;

use crate::best::highest_few;
use crate::cluster::fused::Contribution;
use crate::metrics::Metrics;
use crate::model::{Grouping, Placement};
use crate::pipeline::Outcome;
use crate::profile::{Profile, Trait};
use crate::som::SomMap;
use crate::words::{count, grouped, percent, quoted, quoted_list, rounded, shortened};

const SHOWN_CLUSTERS: usize = 10;
const SHOWN_TRAITS: usize = 3;
const SHOWN_COLUMNS: usize = 8;
const SHOWN_CHANGES: usize = 12;

pub fn run(Outcome { model, findings, record }: &Outcome, folder: &Path) -> String {
    let made = match record.k {
        Some(k) => count(k, "cluster"),
        None => format!("An embedding in {} dimensions", model.embedding.ncols()),
    };
    let seconds = record.seconds.last().map_or(0.0, |&(_, total)| total);
    let edges = if record.edges > 0 {
        format!(" and {}", count(record.edges, "edge"))
    } else {
        String::new()
    };
    let nodes = count(record.nodes, "node");
    let mut parts = vec![format!("{made} of {nodes}{edges}, in {seconds:.1} s")];
    parts.extend(
        model.grouping().and_then(Grouping::verdict).map(|verdict| format!("Note: {verdict}.")),
    );
    parts.extend(findings.as_ref().map(|findings| profiles(&findings.profiles)));
    parts.extend(findings.as_ref().and_then(|findings| most_cohesive(&findings.profiles)));
    if let (Some(level), [_, _, ..]) = (record.level, &record.levels[..]) {
        let counts = Vec::from_iter(record.levels.iter().map(usize::to_string)).join(", ");
        parts.push(format!("Levels 0 to {} have {counts} clusters. This is level {level}; `kithmap recluster --level N` takes another.", record.levels.len() - 1));
    }
    parts.extend(model.map().map(map));
    parts.extend(
        (record.contributions.iter().any(|contribution| contribution.share > 0.0)
            && record.new_nodes.is_none())
        .then(|| contributions(&record.contributions[usize::from(record.edges == 0)..])),
    );
    parts.extend(record.metrics.as_ref().map(|measured| metrics(measured, record.edges)));
    parts.extend(record.new_nodes.map(|new| {
        let placements = model.clustering().map_or(&[][..], |clustering| &clustering.placements);
        let is_unplaced = |node: &&u32| placements[**node as usize] == Placement::Nowhere;
        let unplaced =
            match model.new_nodes().unwrap_or_default().iter().filter(is_unplaced).count() {
                0 => String::new(),
                nodes => format!(", {} of them in \"unplaced\"", grouped(nodes as u64)),
            };
        format!("Placed {}{unplaced}; the others kept their clusters.", count(new, "new node"))
    }));
    parts.extend(model.refusals_in_words());
    parts.extend(model.validation_in_words());
    parts.extend(record.changes.as_ref().map(|changes| {
        let mut lines = changes.lines();
        let more = lines.drain(lines.len().min(1 + SHOWN_CHANGES)..).count();
        lines.extend(
            (more > 0).then(|| format!("and {} in changes.csv", count(more, "more change"))),
        );
        format!("Since the previous run: {}", lines.join("\n  "))
    }));
    parts.push(match findings {
        Some(_) => {
            format!("Wrote {}; open {}", folder.display(), folder.join("report.html").display())
        }
        None => format!("Wrote {}", folder.display()),
    });
    parts.retain(|part| !part.is_empty());
    parts.join("\n\n")
}

fn profiles(all: &[Profile]) -> String {
    let mut lines = Vec::new();
    for profile in all.iter().take(SHOWN_CLUSTERS) {
        lines.push(format!("{:>3}  {}", profile.cluster, shortened(&profile.name, 110)));
        let mut facts =
            vec![format!("{} ({})", count(profile.size, "node"), percent(profile.share))];
        facts.extend(
            profile
                .sides
                .iter()
                .map(|(side, nodes)| format!("{} of {}", grouped(*nodes as u64), quoted(side))),
        );
        facts.extend(
            profile.density.map(|share| format!("{} of their links inside", percent(share))),
        );
        facts.extend(
            profile.nearest.first().map(|nearest| format!("nearest to {}", nearest.cluster)),
        );
        lines.push(format!("     {}", facts.join(", ")));
        let typical = Some(quoted_list(profile.typical_labels().iter().take(3), 3))
            .filter(|ids| !ids.is_empty());
        lines.push(format!(
            "     medoid {}{}",
            quoted(profile.medoid_label()),
            typical.map_or(String::new(), |ids| format!("; typical {ids}"))
        ));
        for Trait { phrase, share, filled, base_rate, trained, .. } in
            profile.traits.iter().take(SHOWN_TRAITS)
        {
            let mark = if *trained { "" } else { " (not trained on)" };
            lines.push(format!(
                "     {:>5} of {:<6} against {:>5} overall  {phrase}{mark}",
                percent(*share),
                grouped((*filled).into()),
                percent(*base_rate)
            ));
        }
    }
    if all.iter().take(SHOWN_CLUSTERS).any(|profile| profile.name.contains("...")) {
        lines.push("Dots in a name mean that under half of the members have those values.".into());
    }
    let more = all.len().saturating_sub(SHOWN_CLUSTERS);
    lines.extend(
        (more > 0).then(|| format!("and {} in profiles.csv", count(more, "smaller cluster"))),
    );
    lines.join("\n")
}

fn most_cohesive(all: &[Profile]) -> Option<String> {
    let cohesions =
        all.iter().filter_map(|profile| Some((profile.cohesion? as f32, profile.cluster)));
    let numbers = Vec::from_iter(highest_few(cohesions, SHOWN_CLUSTERS).iter().map(u32::to_string));
    (!numbers.is_empty()).then(|| {
        format!(
            "The least likely ties are those of the clusters {}; sort profiles.csv by cohesion.",
            numbers.join(", ")
        )
    })
}

/// The largest first.
fn shares(mut all: Vec<(String, f64)>) -> String {
    all.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut phrases = Vec::from_iter(
        all.iter().take(SHOWN_COLUMNS).map(|(name, share)| format!("{name} {}", percent(*share))),
    );
    phrases.extend((all.len() > SHOWN_COLUMNS).then(|| "…".to_owned()));
    phrases.join(", ")
}

fn map(map: &SomMap) -> String {
    format!(
        "A map of {}x{} units, {} with nodes: quantisation error {}, topographic error {}\nViews: {}",
        map.grid.sides.0,
        map.grid.sides.1,
        map.filled_units(),
        rounded(map.quantisation_error),
        percent(map.topographic_error),
        shares(map.weights().into_iter().map(|(name, weight)| (quoted(&name), weight)).collect())
    )
}

fn contributions(all: &[Contribution]) -> String {
    let named = |Contribution { source, share, .. }: &Contribution| {
        (source.column().map_or(source.kind_name().to_owned(), quoted), *share)
    };
    format!("What counted: {}", shares(all.iter().map(named).collect()))
}

pub fn metrics(metrics: &Metrics, edges: usize) -> String {
    let line =
        |name: &str, value: f64, meaning: &str| format!("{name:<10} {value:>7.4}  {meaning}");
    let mut lines = vec![
        line("density", metrics.density, "share of the edges inside clusters"),
        line(
            "modularity",
            metrics.modularity,
            "that share, less what the degrees alone would give",
        ),
    ];
    lines.retain(|_| edges > 0);
    lines.extend(
        metrics.entropy.map(|bits| line("entropy", bits, "bits; lower means more alike inside")),
    );
    if (2..=SHOWN_COLUMNS).contains(&metrics.entropy_by_column.len()) {
        lines.extend(
            metrics.entropy_by_column.iter().map(|(name, bits)| line("", *bits, &quoted(name))),
        );
    }
    if let Some(agreement) = metrics.agreement {
        lines.push(line("NMI", agreement.nmi, "agreement with the labels; 1 is perfect"));
        lines.push(line("ARI", agreement.ari, "agreement on pairs of nodes; 0 is chance"));
        lines.extend(
            agreement.accuracy.map(|share| {
                line("accuracy", share, "share right, with one cluster for each label")
            }),
        );
    }
    lines.join("\n")
}
