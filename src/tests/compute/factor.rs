//! The factorisations, against their definitions.

use ndarray::{Array1, Array2, Axis, array};

use super::operations::{assert_all_near, on_one_and_three_threads, random_matrix, widened};
use crate::best::highest;
use crate::compute::factor::{eigen, positive_definite_inverse, solve};
use crate::compute::reference;
use crate::tests::support::assert_near;

/// Of this rank at most, and with eigenvalues from 0 to about 1.
fn gram_matrix(size: usize, rank: usize) -> Array2<f64> {
    let factor = widened(&random_matrix((size, rank), size as u64));
    factor.dot(&factor.t()) / (size + rank) as f64
}

#[test]
fn eigenpairs_rebuild_every_kind_of_matrix_that_the_stages_make() {
    // faer changes its algorithm at 128 rows.
    for size in [1, 2, 3, 24, 127, 144, 256] {
        let (full, identity) = (gram_matrix(size, 2 * size), Array2::<f64>::eye(size));
        let ring = Array2::from_shape_fn((size, size), |(row, column)| {
            f64::from([1, size - 1].contains(&row.abs_diff(column))) / 2.0
        });
        let kinds = [
            (&full - &identity / 2.0, 1.0),
            (gram_matrix(size, 2), 1.0),
            (&identity + &full * 1e-7, 1.0),
            (Array2::from_diag(&Array1::from_shape_fn(size, |row| (row % 2) as f64)), 1.0),
            (Array2::ones((size, size)), size as f64),
            (Array2::zeros((size, size)), 1.0),
            (&full * 1e-60, 1e-60),
            (&full * 1e60, 1e60),
            (ring, 1.0),
        ];
        for (matrix, scale) in kinds {
            let (vectors, values) = eigen(&matrix);
            assert!(values.is_sorted_by(|a, b| a >= b));
            assert_all_near(&vectors.t().dot(&vectors), &identity, 1e-12);
            let rebuilt = (&vectors * &Array1::from(values.clone())).dot(&vectors.t());
            assert_all_near(&rebuilt, &matrix, 1e-12 * scale);
            for vector in vectors.columns() {
                assert!(vector[highest(vector.iter().map(|entry| entry.abs())).0] > 0.0);
            }
            if size <= 24 {
                for (&actual, expected) in values.iter().zip(reference::eigenvalues(&matrix)) {
                    assert_near(actual, expected, 1e-12 * scale);
                }
            }
        }
        on_one_and_three_threads(|| eigen(&full).0);
    }
}

#[test]
fn a_matrix_that_is_not_finite_has_no_eigenvalues() {
    for size in [2, 5, 144] {
        let mut matrix = gram_matrix(size, size);
        matrix[(1, 0)] = f64::NAN;
        assert!(eigen(&matrix).1.iter().all(|value| value.is_nan()));
    }
}

#[test]
fn inverses_and_solutions_undo_their_matrix() {
    for size in [1, 2, 7, 70, 200] {
        let matrix = gram_matrix(size, size) + Array2::<f64>::eye(size) / 100.0;
        let inverse =
            on_one_and_three_threads(|| positive_definite_inverse(matrix.clone()).unwrap());
        assert_all_near(
            &reference::product(matrix.view(), inverse.view()),
            &Array2::eye(size),
            1e-11,
        );

        let (matrix, right) =
            (widened(&random_matrix((size, size), 1)), widened(&random_matrix((size, 1), 2)));
        let solution = on_one_and_three_threads(|| {
            solve(&matrix, &right.column(0).to_owned()).unwrap().insert_axis(Axis(1))
        });
        assert_all_near(&reference::product(matrix.view(), solution.view()), &right, 1e-9);
    }
    assert_eq!(positive_definite_inverse(array![[1.0, 2.0], [2.0, 1.0]]), None);
    assert_eq!(solve(&array![[1.0, 2.0], [2.0, 4.0]], &array![1.0, 1.0]), None);
}
