//! Runs a back end's kernels against the reference.

use ndarray::{Array2, ArrayView1};

use super::skipgram::{Batching, MAX_TILES, Training};
use super::walk::Walks;
use super::{EmbedSettings, Objective};
use crate::compute::Backend;
use crate::error::{Error, ErrorKind, Result};
use crate::generate::Planted;
use crate::graph::Graph;
use crate::message::{Setting, message};
use crate::progress::Silent;
use crate::weigh::{Bias, Steps, Transitions, similarities};

/// The most that [`difference`] may be. The back ends round, and add floats, in their own order.
pub const TOLERANCE: f64 = 0.01;

#[derive(Clone, Debug)]
pub struct Verdict {
    pub name: String,
    pub difference: f64,
    pub tolerance: f64,
}

impl Verdict {
    /// False if the difference is NaN.
    pub fn passed(&self) -> bool {
        self.difference <= self.tolerance
    }

    /// An error unless it passed on the device of this name.
    pub fn require(&self, device: &str) -> Result<()> {
        if self.passed() {
            return Ok(());
        }
        Err(Error::new(
            ErrorKind::Compute,
            format!("{device} differs from the reference by {} ({})", self.difference, self.name),
            message![
                "Do not train on it: update its driver, or choose another ",
                Setting::Device,
                "."
            ],
        ))
    }
}

/// The largest distance between a row and its expected twin, over that twin's length plus the
/// mean row's. Infinite if any value is not finite.
pub fn difference(actual: &Array2<f32>, expected: &Array2<f32>) -> f64 {
    if actual.dim() != expected.dim() || !actual.iter().chain(expected).all(|v| v.is_finite()) {
        return f64::INFINITY;
    }
    let length =
        |row: ArrayView1<'_, f32>| row.iter().map(|&v| f64::from(v).powi(2)).sum::<f64>().sqrt();
    let mean = expected.outer_iter().map(length).sum::<f64>() / expected.nrows() as f64;
    let errors = actual - expected;
    let rows = errors.outer_iter().zip(expected.outer_iter());
    rows.map(|(error, row)| length(error) / (length(row) + mean)).fold(0.0, f64::max)
}

/// Trains with the reference and with `backend`, and gives the [`difference`] of all weights.
pub fn training_difference(training: &Training<'_>, backend: Backend<'_>) -> Result<f64> {
    let run = |backend| training.run(backend, training.row_count(), &Silent);
    let (expected, actual) = rayon::join(|| run(Backend::Reference), || run(backend));
    Ok(difference(&actual?, &expected?))
}

/// The share of positions and of counts in which a back end's walks differ from the reference's.
fn walk_difference(walks: &Walks<'_>, backend: Backend<'_>) -> Result<f64> {
    let run = |backend| {
        Ok([walks.generate(backend, 0..walks.count())?, walks.frequencies(backend, &Silent)?]
            .concat())
    };
    let (actual, expected): (Result<_>, Result<Vec<_>>) = (run(backend), run(Backend::Reference));
    let (actual, expected) = (actual?, expected?);
    let equal = actual.iter().zip(&expected).filter(|(a, b)| a == b).count();
    Ok(1.0 - equal as f64 / actual.len().max(expected.len()) as f64)
}

fn weighted(graph: &Graph) -> Result<Transitions> {
    Ok(Transitions::new(&graph.links, Some(&similarities(graph, 1, 0, &Silent)?)))
}

/// Two of every three arcs, with a bias that rejects most proposals.
fn biased_and_directed(graph: &Graph) -> Transitions {
    let outward = Vec::from_iter((0..graph.links.targets().len()).map(|arc| (arc % 3) as f64));
    let steps = Steps { outward: Some(&outward), ..Steps::along(&graph.links, None) };
    Transitions::biased(&steps, Bias { p: 0.7, q: 20.0 })
}

fn small_graph() -> Result<(Graph, EmbedSettings)> {
    Ok((
        Planted::new(400, 1200, 4).graph()?,
        EmbedSettings { num_walks: Some(1), ..EmbedSettings::default() },
    ))
}

/// Checks walks, and many small steps of each objective. Gives each verdict to `report`.
pub fn check_small(backend: Backend<'_>, report: &mut dyn FnMut(Verdict)) -> Result<()> {
    let (graph, settings) = small_graph()?;
    for (name, transitions) in [
        ("uniform", Transitions::new(&graph.links, None)),
        ("weighted", weighted(&graph)?),
        ("biased, directed", biased_and_directed(&graph)),
    ] {
        report(Verdict {
            name: format!("{name} walks"),
            difference: walk_difference(&Walks::new(&transitions, &settings)?, backend)?,
            tolerance: 0.0,
        });
    }
    for objective in [Objective::Negative, Objective::Hierarchical] {
        report(check_steps(backend, objective)?);
    }
    Ok(())
}

/// Checks many small steps of one objective.
pub fn check_steps(backend: Backend<'_>, objective: Objective) -> Result<Verdict> {
    let (graph, settings) = small_graph()?;
    let (transitions, settings) = (weighted(&graph)?, EmbedSettings { objective, ..settings });
    let walks = Walks::new(&transitions, &settings)?;
    let training =
        Training::new(&walks, &settings, &walks.frequencies(Backend::Reference, &Silent)?);

    Ok(Verdict {
        name: format!("{}: 160 steps", objective.name()),
        difference: training_difference(&training, backend)?,
        tolerance: TOLERANCE,
    })
}

/// Checks a few steps with a job's own settings, which is quick enough to precede it.
pub fn check_few_steps(backend: Backend<'_>, job: &EmbedSettings, bias: Bias) -> Result<Verdict> {
    const STEPS_OF_WALKS: u32 = 4;
    let (graph, usual) = small_graph()?;
    let walk_length = job.walk_length.min(usual.walk_length);
    let settings = EmbedSettings { num_walks: Some(1), epochs: 1, walk_length, ..*job };
    let transitions = Transitions::biased(&Steps::along(&graph.links, None), bias);
    let walks = Walks::new(&transitions, &settings)?;
    let mut batching = Batching::new(&walks, &settings);
    batching.walks = STEPS_OF_WALKS * batching.tiles;
    let frequencies = walks.frequencies(Backend::Reference, &Silent)?;
    let mut training = Training::with_batching(&walks, &settings, &frequencies, batching);
    // From the usual start, so few steps would hardly move a row.
    training.start_range = (settings.dimensions as f32).sqrt().recip();
    let strays = walk_difference(&walks, backend)?;
    Ok(Verdict {
        name: format!("{}: a few steps", settings.objective.name()),
        difference: if strays > 0.0 { 1.0 } else { training_difference(&training, backend)? },
        tolerance: TOLERANCE,
    })
}

/// Checks steps of the largest size on a graph with a hub, where thousands of tiles add to the
/// same rows at once.
pub fn check_full_size(backend: Backend<'_>, report: &mut dyn FnMut(Verdict)) -> Result<()> {
    let planted = Planted { hub_degree: 6000, ..Planted::new(8000, 14_000, 8) };
    let transitions = weighted(&planted.graph()?)?;
    for objective in [Objective::Negative, Objective::Hierarchical] {
        let settings = EmbedSettings { objective, num_walks: Some(1), ..EmbedSettings::default() };
        let walks = Walks::new(&transitions, &settings)?;
        let mut batching = Batching::new(&walks, &settings);
        batching.tiles = MAX_TILES;
        batching.walks = MAX_TILES;
        let frequencies = walks.frequencies(Backend::Reference, &Silent)?;
        let mut training = Training::with_batching(&walks, &settings, &frequencies, batching);
        // As large as trained weights, so that the sums are too.
        training.start_range = 1.0;
        report(Verdict {
            name: format!("{}: 2 steps of {MAX_TILES} tiles, with a hub", objective.name()),
            difference: training_difference(&training, backend)?,
            tolerance: TOLERANCE,
        });
    }
    Ok(())
}
