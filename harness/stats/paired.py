"""Paired tests of two models on the same rows.

`candidate` and `reference` are losses of shape (n_seeds, n_rows). A positive difference means that
the candidate's loss is higher.
"""

from dataclasses import replace

import numpy as np
from scipy import stats

from harness.stats.estimate import Estimate, VarianceComponent


def estimate_mean_difference(differences: np.ndarray) -> Estimate:
    """Return the mean of (n_seeds, n_rows) `differences`, with rows and seeds as random effects.

    The residual (row-by-seed) variance contributes to the variance of both the row means and the
    seed means, so it is subtracted from the latter. With one seed, only the row variance counts.
    """
    n_seeds, n_rows = differences.shape
    row_means, seed_means = differences.mean(axis=0), differences.mean(axis=1)
    components = [VarianceComponent(row_means.var(ddof=1) / n_rows, n_rows - 1)]
    if n_seeds > 1:
        residuals = differences - row_means - seed_means[:, None] + differences.mean()
        residual_variance = (residuals**2).sum() / ((n_seeds - 1) * (n_rows - 1))
        seed_variance = seed_means.var(ddof=1) - residual_variance / n_rows
        components.append(VarianceComponent(seed_variance / n_seeds, n_seeds - 1))
    return Estimate.from_variances(differences.mean(), components)


def estimate_percent_change(candidate: np.ndarray, reference: np.ndarray) -> Estimate:
    """Return the difference of the mean losses, in percent of the reference's mean loss."""
    denominator = reference.mean() or candidate.mean() or 1.0  # the reference's loss can be zero
    difference = estimate_mean_difference(candidate - reference)
    # The difference's standard error is correct for a test against zero. Far from zero, the
    # denominator's error also matters (the delta method). The larger one is valid in both cases.
    ratio = estimate_mean_difference(candidate - reference * (candidate.mean() / denominator))
    conservative = max(difference, ratio, key=lambda estimate: estimate.standard_error)
    return replace(conservative, value=difference.value).scale_by(100 / denominator)


def estimate_mean_over_splits(differences: np.ndarray, n_train: int, n_test: int) -> Estimate:
    """Return the mean of (n_splits,) `differences`, with Nadeau and Bengio's variance correction.

    Random splits of `n_train` and `n_test` rows overlap, so their differences are correlated.
    """
    uncorrected = Estimate.from_samples(differences)
    correction = np.sqrt(1 + len(differences) * n_test / n_train)
    return replace(uncorrected, standard_error=uncorrected.standard_error * correction)


def compute_paper_p_value(candidate: np.ndarray, reference: np.ndarray) -> float:
    """Return the p-value of the paper's one-tailed paired t-test for a lower reference loss.

    Losses are averaged over seeds first. The test ignores the variance between seeds, so its type I
    error rate exceeds alpha when it compares methods rather than fitted models.
    """
    estimate = Estimate.from_samples((candidate - reference).mean(axis=0))
    if estimate.value == 0:
        return 0.5 if estimate.standard_error else 1.0
    return estimate.p_value / 2 if estimate.value > 0 else 1 - estimate.p_value / 2


def compute_mcnemar_p_value(candidate: np.ndarray, reference: np.ndarray) -> float:
    """Return the two-sided p-value of McNemar's exact test on zero-one losses.

    Each row counts once, against the model that misclassifies it under more seeds.
    """
    error_differences = (candidate - reference).sum(axis=0)
    discordant_count = int((error_differences != 0).sum())
    if discordant_count == 0:
        return 1.0
    candidate_error_count = int((error_differences > 0).sum())
    return float(stats.binomtest(candidate_error_count, discordant_count).pvalue)
