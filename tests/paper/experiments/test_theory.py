"""The simulations of Theorem 1 and of the two target leakage counterexamples."""

from itertools import product

import numpy as np
import pytest

from harness.paper.experiments.theory import leakage, two_stumps

COEFFICIENTS = np.array([2.0, 1.0])


def enumerate_samples(n_rows):
    return np.array(list(product([False, True], repeat=2 * n_rows))).reshape(-1, n_rows, 2)


def fit_algorithm_1_row_by_row(X):
    def predict_row(model, row):
        return sum(leaves[int(row[stump])] for stump, leaves in enumerate(model))

    models = [[] for _ in range(len(X) + 1)]
    for stump in (0, 1):
        residuals = np.array(
            [row @ COEFFICIENTS - predict_row(models[index], row) for index, row in enumerate(X)]
        )
        for n_rows, model in enumerate(models):
            leaves = [residuals[:n_rows][X[:n_rows, stump] == side] for side in (0, 1)]
            model.append([leaf.mean() if len(leaf) else 0 for leaf in leaves])
    return models[-1]


def test_algorithm_1_matches_row_by_row_reference():
    samples = np.random.default_rng(0).integers(2, size=(30, 9, 2), dtype=bool)
    expected = [fit_algorithm_1_row_by_row(sample) for sample in samples]
    assert np.allclose(two_stumps.fit_algorithm_1(samples, COEFFICIENTS), expected)


def test_mean_shift_over_all_samples_matches_theorem_1():
    n_rows = 8
    samples = enumerate_samples(n_rows)
    model = two_stumps.fit_plain((samples, samples), COEFFICIENTS)
    tolerance = 2 * COEFFICIENTS.sum() / 2**n_rows  # the theorem's O(2^-n), from empty leaves
    assert two_stumps.compute_shift(model, COEFFICIENTS).mean() == pytest.approx(
        -1 / (n_rows - 1), abs=tolerance
    )
    assert two_stumps.compute_offset(model, COEFFICIENTS).mean() == pytest.approx(0, abs=tolerance)


@pytest.mark.parametrize("example", leakage.CATEGORY_GENERATORS)
@pytest.mark.parametrize("statistic", ["ordered", "greedy", "holdout", "leave_one_out"])
def test_each_counterexample_leaks_through_one_statistic_only(example, statistic):
    train, test = leakage.simulate_accuracies(example, statistic, 1000, np.random.default_rng(0))
    has_leakage = (example, statistic) in {("unique", "greedy"), ("constant", "leave_one_out")}
    assert train == 1 if has_leakage else train < 0.57
    assert 0.43 < test < 0.57
