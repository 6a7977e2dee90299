"""Rank-based comparison of models across datasets, with equal weight for each dataset."""

import numpy as np
from scipy import stats


def compute_mean_ranks(losses: np.ndarray) -> np.ndarray:
    """Return each model's mean rank for `losses` of shape (n_datasets, n_models).

    The lowest loss has rank 1, and ties get their average rank.
    """
    return stats.rankdata(losses, axis=1).mean(axis=0)


def compute_wilcoxon_p_value(candidate: np.ndarray, reference: np.ndarray) -> float:
    """Return the two-sided Wilcoxon signed-rank p-value for two (n_datasets,) arrays of losses.

    The test ranks the relative differences, and drops those that are zero.
    """
    changes = (candidate - reference) / (candidate + reference)
    changes = changes[changes != 0]
    return float(stats.wilcoxon(changes).pvalue) if len(changes) > 1 else 1.0


def compute_min_wilcoxon_p_value(n_datasets: int) -> float:
    """Return the smallest p-value that the exact two-sided test can give for `n_datasets`."""
    return min(1.0, 2 / 2**n_datasets)
