//! The attributes as one dense view: TF-IDF, and a truncated SVD that keeps them sparse.

use std::ops::Range;

use ndarray::{Array1, Array2, ArrayViewMut2, Axis};

use super::LARGE;
use crate::compute::compact::Compact;
use crate::compute::product::multiply;
use crate::compute::rng::{Key, Purpose, spaced, unit};
use crate::compute::subspace::{Eigenpairs, Subspace};
use crate::compute::{Backend, dense, sparse};
use crate::error::Result;
use crate::graph::{Attribute, Encoder, Graph, SparseRows};

pub const RANK: usize = 128;
/// That for a large graph, where the time of every later stage grows with it.
const LARGE_RANK: usize = 64;
const SPARE_RANK: usize = 16;
const ITERATIONS: usize = 4;
/// The singular vectors are found from about so many rows, or from so many for each column.
const SAMPLE_ROWS: usize = 1 << 15;
const ROWS_A_COLUMN: usize = 4;
/// A dense product takes so many multiply-adds in the time that a sparse one takes for one.
const DENSE_SPEED: usize = 4;
const MOST_GRAM_COLUMNS: usize = 1024;

/// `weights` has one entry for each attribute in use; its part of a row has that squared length.
pub fn attribute_view(graph: &Graph, weights: &[f32], seed: u64) -> Array2<f32> {
    let projection =
        Projection::new(graph, weights, seed, Backend::cpu()).expect("the CPU cannot fail");
    let (rows, rank) = (graph.node_count(), projection.axes.ncols());
    let mut view = dense::from_blocks(rows, rank, |nodes, block| projection.fill(nodes, block));
    dense::normalise(&mut view);
    view
}

/// The same, in bytes.
pub fn compact_view(
    graph: &Graph,
    weights: &[f32],
    seed: u64,
    backend: Backend<'_>,
) -> Result<Compact> {
    let projection = Projection::new(graph, weights, seed, backend)?;
    let (rows, rank) = (graph.node_count(), projection.axes.ncols());
    let mut view = Compact::from_blocks(rows, rank, |nodes, block| projection.fill(nodes, block));
    view.normalise();
    Ok(view)
}

struct Projection {
    matrix: SparseRows,
    /// The right singular vectors, as columns.
    axes: Array2<f32>,
    mean: Array1<f32>,
    /// The matrix times the axes. The CPU works it out a few rows at a time instead.
    product: Option<Array2<f32>>,
}

impl Projection {
    fn new(graph: &Graph, weights: &[f32], seed: u64, backend: Backend<'_>) -> Result<Self> {
        let matrix = weighted_rows(graph, weights);
        let count = SAMPLE_ROWS.max(ROWS_A_COLUMN * matrix.width());
        let sample =
            (matrix.row_count() > count).then(|| matrix.select(&spaced(matrix.row_count(), count)));
        let rank = if graph.node_count() > LARGE { LARGE_RANK } else { RANK };
        let axes =
            singular_vectors(sample.as_ref().unwrap_or(&matrix), rank, seed, backend)?.vectors;

        let mut sums = Array1::<f64>::zeros(matrix.width());
        matrix
            .entries()
            .iter()
            .for_each(|&(column, value)| sums[column as usize] += f64::from(value));
        let seen = matrix.rows().filter(|row| !row.is_empty()).count().max(1);
        let mean = (sums / seen as f64).dot(&axes.mapv(f64::from)).mapv(|value| value as f32);
        let is_on_gpu = matches!(backend, Backend::Gpu(_)) && matrix.entry_count() > 0;
        let product = is_on_gpu.then(|| multiply(&[&matrix], &axes, backend)).transpose()?;
        Ok(Self { matrix, axes, mean, product })
    }

    /// Centred, but for the nodes that have no value.
    fn fill(&self, nodes: Range<usize>, mut block: ArrayViewMut2<'_, f32>) {
        for (node, mut row) in nodes.clone().zip(block.outer_iter_mut()) {
            let share = f32::from(!self.matrix.row(node as u32).is_empty());
            row.zip_mut_with(&self.mean, |value, mean| *value = -share * mean);
        }
        match &self.product {
            Some(product) => block += &product.slice_axis(Axis(0), nodes.into()),
            None => sparse::add_rows_product(block, &self.matrix, nodes, self.axes.view()),
        }
    }
}

/// The first so many on the right, with the squares of their singular values.
pub(super) fn singular_vectors(
    matrix: &SparseRows,
    wanted: usize,
    seed: u64,
    backend: Backend<'_>,
) -> Result<Eigenpairs> {
    let key = Key::new(seed, Purpose::Views, 0);
    let rank = (wanted + SPARE_RANK).min(matrix.width()).max(1);
    let start = Array2::from_shape_fn((matrix.width(), rank), |(value, column)| {
        unit(key.draw(value as u32, column as u32)) - 0.5
    });
    // The right singular vectors are the eigenvectors of matrixᵀ · matrix.
    let times_gram = gram_operator(matrix, rank, backend);
    let mut subspace = Subspace::spanned_by(&times_gram(&start)?);
    drop(start);
    for _ in 1..ITERATIONS {
        subspace = Subspace::spanned_by(&times_gram(&subspace.basis)?);
    }
    let projected =
        dense::inner_products(subspace.basis.view(), times_gram(&subspace.basis)?.view());
    Ok(subspace.eigenpairs(&projected, rank.min(wanted)))
}

type Operator<'a> = Box<dyn Fn(&Array2<f32>) -> Result<Array2<f32>> + 'a>;

/// Multiplies `rank` columns by matrixᵀ · matrix. If the matrix is narrow and well filled, it is
/// quicker to work that out once.
fn gram_operator<'a>(matrix: &'a SparseRows, rank: usize, backend: Backend<'a>) -> Operator<'a> {
    let (rows, width) = (matrix.row_count(), matrix.width());
    let sparse_work = 2 * (ITERATIONS + 1) * rank * matrix.entry_count();
    if width > MOST_GRAM_COLUMNS || rows * width * width >= DENSE_SPEED * sparse_work {
        let transposed = matrix.transposed();
        return Box::new(move |columns| multiply(&[matrix, &transposed], columns, backend));
    }
    let filled = dense::from_blocks(rows, width, |rows, mut block| {
        for (row, mut values) in rows.zip(block.outer_iter_mut()) {
            matrix
                .row(row as u32)
                .iter()
                .for_each(|&(column, value)| values[column as usize] += value);
        }
    });
    let gram = dense::inner_products(filled.view(), filled.view()).mapv(|entry| entry as f32);
    Box::new(move |columns| Ok(dense::product(gram.view(), columns.view())))
}

/// One attribute's part of the rows.
enum Part<'a> {
    /// Magnitudes, as points, so that near values are alike.
    Quantities(SparseRows),
    /// For each value that several nodes share, its column and its weight. Rare ones weigh more.
    Shared(Attribute<'a>, Vec<Option<(u32, f64)>>),
}

fn weighted_rows(graph: &Graph, weights: &[f32]) -> SparseRows {
    let (mut parts, mut width) = (Vec::new(), 0);
    for (attribute, &weight) in
        graph.attributes.used().zip(weights).filter(|(_, weight)| **weight > 0.0)
    {
        let (encoder, first_column) = (Encoder::fit(attribute, graph.node_count()), width);
        let part = match encoder.points() {
            Some(points) => {
                width += points.width() as u32;
                Part::Quantities(points)
            }
            None => {
                let claim = |(code, &frequency): (u32, &u32)| {
                    width += u32::from(frequency > 1);
                    (frequency > 1).then(|| (width - 1 - first_column, encoder.weight(code)))
                };
                Part::Shared(attribute, (0..).zip(encoder.frequencies()).map(claim).collect())
            }
        };
        parts.push((part, first_column, f64::from(weight)));
    }
    SparseRows::from_fn((graph.node_count(), width as usize), Vec::new, |entries, node, row| {
        for (part, first_column, weight) in &parts {
            match part {
                Part::Quantities(points) => {
                    entries.extend(
                        points
                            .row(node)
                            .iter()
                            .map(|&(column, amount)| (column, f64::from(amount))),
                    );
                }
                Part::Shared(attribute, kept) => {
                    entries.extend(attribute.entries(node).filter_map(|(code, amount)| {
                        kept[code as usize]
                            .map(|(column, weight)| (column, f64::from(amount) * weight))
                    }))
                }
            }
            let square: f64 = match part {
                Part::Quantities(_) => 1.0,
                Part::Shared(..) => entries.iter().map(|(_, amount)| amount * amount).sum(),
            };
            let scale = (weight / square.max(f64::MIN_POSITIVE)).sqrt();
            row.extend(
                entries
                    .drain(..)
                    .map(|(column, amount)| (first_column + column, (amount * scale) as f32)),
            );
        }
    })
}
