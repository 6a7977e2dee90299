"""Metrics and hypothesis tests, checked against scikit-learn, SciPy and known values."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics

from harness.config import StatisticsConfig
from harness.datasets.task import Task
from harness.stats.estimate import Estimate
from harness.stats.metrics import compute_auc
from harness.stats.paired import (
    compute_mcnemar_p_value,
    compute_paper_p_value,
    estimate_percent_change,
)
from harness.stats.ranks import (
    compute_mean_ranks,
    compute_min_wilcoxon_p_value,
    compute_wilcoxon_p_value,
)
from harness.stats.verdicts import Verdict, adjust_p_values, classify_changes

THRESHOLDS = StatisticsConfig(alpha=0.05, margin_percent=0.5)


@pytest.mark.parametrize("n_classes", [2, 4])
def test_metrics_agree_with_scikit_learn(n_classes):
    rng = np.random.default_rng(0)
    targets, probabilities = rng.integers(n_classes, size=300), rng.dirichlet([1] * n_classes, 300)
    task = Task.BINARY if n_classes == 2 else Task.MULTICLASS
    predictions = probabilities[:, 1] if task is Task.BINARY else probabilities
    assert task.compute_metrics(targets, predictions) == pytest.approx(
        {
            "logloss": metrics.log_loss(targets, probabilities),
            "zero_one": metrics.zero_one_loss(targets, probabilities.argmax(axis=1)),
            "auc": metrics.roc_auc_score(targets, predictions, multi_class="ovr"),
        }
    )


@pytest.mark.parametrize("probabilities", [np.full(3, 0.5), np.full((3, 4), 0.25)])
def test_auc_is_nan_if_only_one_class_occurs(probabilities):
    assert np.isnan(compute_auc(np.ones(3, dtype=int), probabilities))


def test_auc_averages_over_classes_that_occur():
    probabilities = np.array([[0.6, 0.2, 0.2], [0.5, 0.1, 0.4], [0.1, 0.5, 0.4]])
    assert compute_auc(np.array([0, 0, 2]), probabilities) == (1 + 0.75) / 2


def test_logloss_is_finite_at_zero_probability():
    scores = Task.BINARY.compute_metrics(np.array([1, 0]), np.array([0.0, 1.0]))
    assert np.isfinite(scores["logloss"])


def test_paper_p_value_matches_one_tailed_paired_t_test_of_seed_means():
    candidate, reference = np.random.default_rng(0).exponential(size=(2, 3, 200))
    expected = stats.ttest_rel(candidate.mean(0), reference.mean(0), alternative="greater").pvalue
    assert compute_paper_p_value(candidate, reference) == pytest.approx(expected)
    assert compute_paper_p_value(reference, candidate) == pytest.approx(1 - expected)


def test_duplicated_seed_does_not_change_p_values():
    single_seed = np.random.default_rng(0).exponential(size=(2, 1, 200))
    duplicated_seeds = np.repeat(single_seed, 5, axis=1)
    assert estimate_percent_change(*duplicated_seeds).p_value == pytest.approx(
        estimate_percent_change(*single_seed).p_value
    )
    assert compute_mcnemar_p_value(*(duplicated_seeds > 1) * 1.0) == compute_mcnemar_p_value(
        *(single_seed > 1) * 1.0
    )


def test_mcnemar_is_exact_for_few_discordant_rows():
    candidate, reference = np.zeros((2, 1, 100))
    candidate[0, :6] = 1
    assert compute_mcnemar_p_value(candidate, reference) == pytest.approx(2 / 2**6)
    assert compute_mcnemar_p_value(candidate, candidate) == 1


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.floats(0, 1), min_size=1, max_size=8))
def test_adjusted_p_values_match_holm_step_down_procedure(p_values):
    rejected_count = 0
    for rank, p_value in enumerate(sorted(p_values)):
        if p_value * (len(p_values) - rank) >= 0.05:
            break
        rejected_count += 1
    assert sum(p_value < 0.05 for p_value in adjust_p_values(p_values)) == rejected_count


@pytest.mark.parametrize(
    ("value", "standard_error", "expected"),
    [
        (2, 0.5, Verdict.WORSE),
        (-2, 0.5, Verdict.BETTER),
        (0.1, 0.1, Verdict.EQUIVALENT),
        (0.1, 1, Verdict.INCONCLUSIVE),
    ],
)
def test_verdict_follows_significance_and_equivalence(value, standard_error, expected):
    (result,) = classify_changes([Estimate(value, standard_error, 1000)], THRESHOLDS)
    assert result.verdict is expected


@pytest.mark.parametrize("losses", [np.zeros((3, 50)), np.arange(150.0).reshape(3, 50)])
def test_equal_losses_have_identical_verdict(losses):
    (result,) = classify_changes([estimate_percent_change(losses, losses)], THRESHOLDS)
    assert (result.verdict, result.adjusted_p_value) == (Verdict.IDENTICAL, 1)


def test_tied_losses_get_average_rank():
    assert compute_mean_ranks(np.array([[1, 2, 3], [2, 2, 1]])).tolist() == [1.75, 2.25, 2]


def test_wilcoxon_p_value_is_minimal_if_all_signs_agree():
    assert (
        compute_wilcoxon_p_value(np.arange(2.0, 7), np.ones(5))
        == compute_min_wilcoxon_p_value(5)
        == 0.0625
    )
