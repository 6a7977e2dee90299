"""Simulations of the tests' type I error rates, power and confidence interval coverage."""

import numpy as np
import pytest

from harness.config import StatisticsConfig
from harness.stats.paired import (
    compute_paper_p_value,
    estimate_mean_over_splits,
    estimate_percent_change,
)
from harness.stats.verdicts import Verdict, classify_changes

THRESHOLDS = StatisticsConfig(alpha=0.05, margin_percent=0.5)
REPETITION_COUNT = 1000  # a rate of 5% then has a standard error of about 0.7 percentage points


def simulate_losses(rng, change_percent, seed_std, n_seeds=5, n_rows=500):
    """Return the candidate's and the reference's losses, each of shape (n_seeds, n_rows).

    The reference's mean is 1. Both share a row effect, and each has its own row, seed and residual
    effects.
    """
    shared_row_effects = rng.exponential(size=n_rows)

    def sample_losses(mean_loss):
        row_effects = rng.normal(scale=0.1, size=n_rows)
        seed_effects = rng.normal(scale=seed_std, size=(n_seeds, 1))
        residuals = rng.normal(scale=0.1, size=(n_seeds, n_rows))
        return shared_row_effects * (mean_loss + row_effects + seed_effects + residuals)

    return sample_losses(1 + change_percent / 100), sample_losses(1)


def simulate_changes(count, rng, change_percent, seed_std, n_seeds=5):
    return [
        estimate_percent_change(*simulate_losses(rng, change_percent, seed_std, n_seeds))
        for _ in range(count)
    ]


def has_significant_change(changes):
    results = classify_changes(changes, THRESHOLDS)
    return any(result.verdict in (Verdict.BETTER, Verdict.WORSE) for result in results)


@pytest.mark.parametrize(("seed_std", "n_seeds"), [(0, 1), (0, 3), (0.01, 3), (0.03, 5)])
def test_type_1_error_rate_is_close_to_alpha(seed_std, n_seeds):
    changes = simulate_changes(REPETITION_COUNT, np.random.default_rng(1), 0, seed_std, n_seeds)
    assert 0.025 <= np.mean([has_significant_change([change]) for change in changes]) <= 0.075


def test_paper_t_test_has_inflated_type_1_error_rate_with_seed_variance():
    rng = np.random.default_rng(2)
    p_values = np.array([compute_paper_p_value(*simulate_losses(rng, 0, 0.03)) for _ in range(300)])
    assert np.mean(p_values < 0.05) > 0.12


@pytest.mark.parametrize("change_percent", [2, 17, 50])
def test_confidence_intervals_cover_true_change(change_percent):
    changes = simulate_changes(REPETITION_COUNT, np.random.default_rng(3), change_percent, 0.01)
    assert np.mean([change.interval_contains(change_percent, 0.05) for change in changes]) >= 0.93


def test_family_wise_error_rate_is_controlled():
    rng = np.random.default_rng(4)
    families = [simulate_changes(6, rng, 0, 0.005) for _ in range(300)]
    assert np.mean([has_significant_change(family) for family in families]) <= 0.08


def test_minimum_detectable_effect_has_80_percent_power():
    rng = np.random.default_rng(5)
    null_changes = simulate_changes(50, rng, 0, 0)
    effect = np.mean([change.compute_detectable_effect(0.05) for change in null_changes])
    power = np.mean([change.p_value < 0.05 for change in simulate_changes(500, rng, effect, 0)])
    assert 0.72 <= power <= 0.88


def test_standard_error_over_splits_has_nadeau_bengio_correction():
    differences = np.random.default_rng(6).normal(size=10_000)
    estimate = estimate_mean_over_splits(differences, n_train=800, n_test=200)
    expected = differences.std(ddof=1) * np.sqrt(1 / 10_000 + 200 / 800)
    assert estimate.standard_error == pytest.approx(expected)
