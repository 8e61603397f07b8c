//! The operations of `compute/` against their plain references.

use fearless_simd::dispatch;
use ndarray::{Array1, Array2, Axis, s};
use proptest::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::compute::nearest::{PANEL, distance, nearest, nearest_others, nearest_to_sparse};
use crate::compute::simd::InstructionSet;
use crate::compute::softmax::softmax;
use crate::compute::sparse_rows::SparseRows;
use crate::compute::subspace::Subspace;
use crate::compute::{dense, groups, reference, sparse};
use crate::tests::support::{assert_near, cpu, on_threads, seeded};

/// Entries from −1 to 1.
pub fn random_matrix(shape: (usize, usize), seed: u64) -> Array2<f32> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    Array2::from_shape_simple_fn(shape, || random.random_range(-1.0..1.0))
}

/// Entries of −½, 0 and ½. Their products are exact, and often equal.
fn coarse_matrix(shape: (usize, usize), seed: u64) -> Array2<f32> {
    random_matrix(shape, seed).mapv(|entry| entry.round() / 2.0)
}

pub fn widened(matrix: &Array2<f32>) -> Array2<f64> {
    matrix.mapv(f64::from)
}

/// NaN fails.
#[track_caller]
pub fn assert_all_near(actual: &Array2<f64>, expected: &Array2<f64>, tolerance: f64) {
    assert_eq!(actual.dim(), expected.dim());
    for (&actual, &expected) in actual.iter().zip(expected) {
        assert_near(actual, expected, tolerance);
    }
}

/// The result of `work`, which must have the same bits on one thread and on three.
#[track_caller]
pub fn on_one_and_three_threads(work: impl Fn() -> Array2<f64> + Sync) -> Array2<f64> {
    let (one, three) = (on_threads(1, &work), on_threads(3, &work));
    assert!(one.mapv(f64::to_bits) == three.mapv(f64::to_bits), "the thread count matters");
    one
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn the_sparse_product_matches_its_reference(
        rows in prop::collection::vec(prop::collection::vec((0..50_u32, -1.0..1.0_f32), 0..30), 0..120),
        width in 0..170_usize,
        seed: u64,
    ) {
        let matrix = random_matrix((50, width), seed);
        let entries_of = |row: u32| rows[row as usize].iter().copied();
        let expected = reference::sparse_product(&rows, widened(&matrix).view());
        let actual = on_one_and_three_threads(|| {
            let stored = SparseRows::from_fn((rows.len(), 50), || (), |(), row, entries| entries.extend(entries_of(row)));
            widened(&dense::from_blocks(rows.len(), width, |rows, sums| sparse::add_rows_product(sums, &stored, rows, matrix.view())))
        });
        assert_all_near(&actual, &expected, 1e-5);

        let mut shifted = Array2::from_elem((rows.len(), width), f32::NAN);
        sparse::add_product(&mut shifted, |row, sum| sum.fill(row as f32 / 100.0), entries_of, matrix.view());
        let shifts = Array2::from_shape_fn((rows.len(), 1), |(row, _)| row as f64 / 100.0);
        assert_all_near(&widened(&shifted), &(expected + shifts), 1e-5);

        // This one uses the plainest instructions, so equal bits show that nothing was fused.
        let mut by_rows = Array2::zeros((rows.len(), width));
        for (row, sum) in (0..).zip(by_rows.outer_iter_mut()) {
            sparse::add_row_product(dense::values_mut(sum), entries_of(row), matrix.view());
        }
        prop_assert_eq!(widened(&by_rows), actual);
    }

    #[test]
    fn dense_products_match_their_reference(rows in 1..10_000_usize, inner in 1..12_usize, columns in 1..12_usize, seed: u64) {
        let (tall, small) = (random_matrix((rows, inner), seed), random_matrix((inner, columns), !seed));
        let actual = on_one_and_three_threads(|| widened(&dense::product(tall.view(), small.view())));
        assert_all_near(&actual, &reference::product(widened(&tall).view(), widened(&small).view()), 1e-5);

        let other = random_matrix((rows, columns), !seed);
        let actual = on_one_and_three_threads(|| dense::inner_products(tall.view(), other.view()));
        assert_all_near(&actual, &reference::product(widened(&tall).t(), widened(&other).view()), 1e-3);
    }

    #[test]
    fn sums_by_group_match_their_reference(count in 0..30_000_usize, width in 1..20_usize, k in 1..9_usize, seed: u64) {
        let mut rows = random_matrix((count, width), seed);
        rows.slice_mut(s![..;7, ..]).fill(0.0);
        let mut random = ChaCha8Rng::seed_from_u64(!seed);
        // Some rows are in the group k or u32::MAX, and so in none.
        let labels = Vec::from_iter((0..count).map(|_| random.random_range(0..k as u32 + 2).wrapping_sub(1)));
        let actual = on_one_and_three_threads(|| widened(&groups::sums_of(rows.view(), &labels, k).0));
        assert_all_near(&actual, &reference::group_sums(widened(&rows).view(), &labels, k), 2e-3);

        let (sums, sizes) = on_threads(3, || groups::weighted_sums(rows.view(), &labels, k, |row| row[0] / 8.0));
        let weighted = &rows * &rows.slice(s![.., ..1]) / 8.0;
        assert_all_near(&widened(&sums), &reference::group_sums(widened(&weighted).view(), &labels, k), 2e-2);
        for (group, size) in (0..).zip(sizes) {
            prop_assert_eq!(size as usize, (0..count).filter(|row| labels[*row] == group && row % 7 != 0).count());
        }
    }

    #[test]
    fn the_nearest_centre_is_the_first_of_the_best(count in 1..1200_usize, k in 1..150_usize, width in 1..9_usize, seed: u64) {
        let (points, centres) = (coarse_matrix((count, width), seed), coarse_matrix((k, width), !seed));
        let wide_centres = widened(&centres);
        let expected = Vec::from_iter(widened(&points).outer_iter().map(|point| {
            let (centre, product) = reference::ranked(point, wide_centres.view(), 0..k)[0];
            (centre as u32, distance(product as f32))
        }));
        for threads in [1, 3] {
            prop_assert_eq!(&on_threads(threads, || nearest(points.view(), centres.view())), &expected);
        }

        let panels = k.div_ceil(PANEL);
        let table = Array2::from_shape_fn((width, panels * PANEL), |(dimension, centre)| centres[(centre.min(k - 1), dimension)]);
        let (lines, _) = table.as_slice().unwrap().as_chunks();
        for instructions in InstructionSet::available() {
            for (point, &expected) in points.outer_iter().zip(&expected) {
                let entries = Vec::from_iter((0..).zip(point.to_vec()).filter(|&(_, value)| value != 0.0));
                let found = dispatch!(instructions.level(), simd => nearest_to_sparse(simd, &entries, lines, panels));
                prop_assert_eq!((found.row, distance(found.product)), expected);
            }
        }
    }

    #[test]
    fn the_nearest_other_rows_match_their_reference(size in 1..300_usize, width in 1..9_usize, count in 1..25_usize, seed: u64) {
        let rows = coarse_matrix((size, width), seed);
        let [one, three] = [1, 3].map(|threads| on_threads(threads, || nearest_others(rows.view(), &[0..size, size..size], count, cpu()).unwrap()));
        prop_assert!(one == three);
        let rows = widened(&rows);
        for row in 0..size {
            let mut expected = reference::ranked(rows.row(row), rows.view(), (row + 1..size).chain(0..row));
            expected.retain(|&(_, product)| product > 0.0);
            expected.truncate(count);
            let actual = Vec::from_iter(one.of(row).iter().map(|found| (found.row as usize, f64::from(found.product))));
            prop_assert_eq!(actual, expected);
        }
    }

    #[test]
    fn softmax_matches_its_reference(logits in prop::collection::vec(-1.0..1.0_f32, 1..20), power in 0..4) {
        let mut single = Array1::from(logits) * 10_f32.powi(power);
        let mut double = single.mapv(f64::from);
        let expected = reference::softmax(double.view());
        softmax(single.view_mut());
        softmax(double.view_mut());
        for (index, &expected) in expected.indexed_iter() {
            assert_near(single[index].into(), expected, 1e-6);
            assert_near(double[index], expected, 1e-14);
        }
    }

    #[test]
    fn subspace_iteration_finds_the_leading_eigenpairs(size in 10..30_usize, seed: u64) {
        // The columns shrink quickly, and so do the eigenvalues.
        let scales = Array1::from_shape_fn(size, |column| 0.7_f32.powi(column as i32));
        let factor = random_matrix((size, size), seed) * scales;
        let matrix = factor.dot(&factor.t());
        let multiply = |block: &Array2<f32>| dense::product(matrix.view(), block.view());
        let iterate = || {
            let mut subspace = Subspace::spanned_by(&random_matrix((size, 7), !seed));
            for _ in 0..8 {
                subspace = Subspace::spanned_by(&multiply(&subspace.basis));
            }
            let image = multiply(&subspace.basis);
            subspace.eigenpairs(&dense::inner_products(subspace.basis.view(), image.view()), 3)
        };
        let vectors = on_one_and_three_threads(|| widened(&iterate().vectors));
        let expected = Array1::from(reference::eigenvalues(&widened(&matrix))).slice_move(s![..3]);
        assert_all_near(&Array1::from(iterate().values).insert_axis(Axis(0)), &expected.clone().insert_axis(Axis(0)), 1e-4);
        assert_all_near(&vectors.t().dot(&vectors), &Array2::eye(3), 1e-5);
        assert_all_near(&widened(&matrix).dot(&vectors), &(&vectors * &expected), 1e-4);
    }
}
