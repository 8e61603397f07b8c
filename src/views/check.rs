//! Runs a back end's smoothing, products and nearest rows against the reference.

use ndarray::{Array1, Array2};

use super::{NEIGHBOURS, RESTART, Spread};
use crate::compute::nearest::{Points, nearest_centres, nearest_others};
use crate::compute::product::multiply;
use crate::compute::rng::{Key, Purpose, unit};
use crate::compute::smoothing::{Blend, Smoothing};
use crate::compute::vectors::Vectors;
use crate::compute::{Backend, dense};
use crate::embed::check::{Verdict, difference};
use crate::error::Result;
use crate::generate::Planted;
use crate::graph::SparseRows;
use crate::progress::Silent;
use crate::weigh::Steps;

/// A view ends as bytes on every back end, and the CPU rounds the rows to bytes in every round.
const SMOOTHING_TOLERANCE: f64 = 0.01;
const ROUNDED_TOLERANCE: f64 = 0.05;
const PRODUCT_TOLERANCE: f64 = 1e-5;
/// A full check has more nodes than one segment of a row, and than one dispatch of a search.
pub const FULL_CHECK: u32 = 1200;
pub const QUICK_CHECK: u32 = 250;

/// Rows of unit length, which differ with `round`.
pub fn random_rows(rows: usize, width: usize, round: u32) -> Array2<f32> {
    let key = Key::new(0, Purpose::Generate, round);
    let mut rows = dense::from_blocks(rows, width, |rows, mut block| {
        for ((row, column), value) in block.indexed_iter_mut() {
            *value = unit(key.draw((rows.start + row) as u32, column as u32)) - 0.5;
        }
    });
    dense::normalise(&mut rows);
    rows
}

/// Gives each verdict to `report`.
pub fn check_views(
    backend: Backend<'_>,
    nodes: u32,
    width: usize,
    report: &mut dyn FnMut(Verdict),
) -> Result<()> {
    let mut rows = random_rows(nodes as usize, width, 0);
    rows.row_mut(7).fill(0.0);
    check_smoothing(backend, &rows, report)?;
    check_nearest(backend, &rows, report)?;
    check_products(backend, &rows, report)
}

/// Rows of a few entries each, all of which have the first column.
pub fn random_sparse_rows(rows: usize, width: usize) -> SparseRows {
    let key = Key::new(0, Purpose::Generate, 2);
    SparseRows::from_fn(
        (rows, width),
        || (),
        |(), row, entries| {
            let column = |entry| if entry == 0 { 0 } else { key.draw(row, entry) % width as u32 };
            entries.extend((0..=row % 32).map(|entry| (column(entry), unit(key.draw(entry, row)))));
        },
    )
}

fn check_products(
    backend: Backend<'_>,
    rows: &Array2<f32>,
    report: &mut dyn FnMut(Verdict),
) -> Result<()> {
    let matrix = random_sparse_rows(3 * rows.nrows() / 2, rows.nrows());
    let product = |backend| multiply(&[&matrix, &matrix.transposed()], rows, backend);
    report(Verdict {
        name: "products: the SVD's, with a full column".into(),
        difference: difference(&product(backend)?, &product(Backend::Reference)?),
        tolerance: 10.0 * PRODUCT_TOLERANCE,
    });
    let directions = 20.0 * random_rows(37, rows.ncols(), 3);
    let offsets = Array1::from_shape_fn(directions.nrows(), |centre| centre as f32 / 12.0 - 2.0);
    let best = |backend| {
        Points::new(rows.view(), backend)?.best_centres(directions.view(), offsets.view())
    };
    report(same_choices(
        "products: the discriminant's",
        &best(backend)?,
        &best(Backend::Reference)?,
    ));
    Ok(())
}

fn same_choices(name: &str, actual: &[u32], expected: &[u32]) -> Verdict {
    let strays = actual.iter().zip(expected).filter(|(a, b)| a != b).count();
    Verdict { name: name.into(), difference: strays as f64 / expected.len() as f64, tolerance: 0.0 }
}

fn check_smoothing(
    backend: Backend<'_>,
    rows: &Array2<f32>,
    report: &mut dyn FnMut(Verdict),
) -> Result<()> {
    let nodes = rows.nrows() as u32;
    let graph = Planted { hub_degree: nodes - 100, ..Planted::new(nodes, 3 * nodes, 4) }.graph()?;
    let steps = Steps::along(&graph.links, None);
    let (shares, sets) = (steps.lazy_shares(), Vec::from_iter((0..nodes).map(|node| node / 3)));
    let spread = Spread::new(&steps, Some(&sets), 0);
    let of_walks = |backend| -> Result<_> {
        Ok(spread.view(Vectors::Floats(0.3 * rows), &shares, backend, &Silent)?.expanded())
    };
    let blended = |blend, backend| {
        let smoothing = Smoothing { shares: &shares, rounds: 3, blend };
        smoothing.run(Vectors::Floats(rows.clone()), backend, &Silent)?.into_floats()
    };
    let [restarting, raising] = [Blend::restarting(RESTART), Blend::raising_above(0.7)];
    for (name, actual, expected) in [
        ("the walks' view", of_walks(backend)?, of_walks(Backend::Reference)?),
        ("with restarts", blended(restarting, backend)?, blended(restarting, Backend::Reference)?),
        ("Chebyshev's rounds", blended(raising, backend)?, blended(raising, Backend::Reference)?),
    ] {
        report(Verdict {
            name: format!("smoothing: {name}, with a hub"),
            difference: difference(&actual, &expected),
            tolerance: if let Backend::Cpu(_) = backend {
                ROUNDED_TOLERANCE
            } else {
                SMOOTHING_TOLERANCE
            },
        });
    }
    Ok(())
}

fn check_nearest(
    backend: Backend<'_>,
    rows: &Array2<f32>,
    report: &mut dyn FnMut(Verdict),
) -> Result<()> {
    let groups = [0..5, 5..130, 130..rows.nrows()];
    let others = |backend| nearest_others(rows.view(), &groups, NEIGHBOURS, backend);
    let (actual, expected) = (others(backend)?, others(Backend::Reference)?);
    // Near ties may swap, so each rank is judged by the true product of the row that it names.
    let error = |row: usize| {
        let (actual, expected) = (actual.of(row), expected.of(row));
        let errors = actual.iter().zip(expected).map(|(found, best)| {
            let is_named = (found.row as usize) < rows.nrows() && found.product.is_finite();
            let truth =
                if is_named { rows.row(row).dot(&rows.row(found.row as usize)) } else { 2.0 };
            (truth - best.product).abs().max((truth - found.product).abs())
        });
        errors.fold(actual.len().abs_diff(expected.len()) as f32, f32::max)
    };
    report(Verdict {
        name: "nearest rows: similar nodes".into(),
        difference: (0..rows.nrows()).map(error).fold(0.0, f32::max).into(),
        tolerance: PRODUCT_TOLERANCE,
    });
    let centres = random_rows(37, rows.ncols(), 1);
    let nearest = |backend| nearest_centres(rows.view(), centres.view(), backend);
    report(same_choices(
        "nearest rows: centres",
        &nearest(backend)?,
        &nearest(Backend::Reference)?,
    ));
    Ok(())
}
