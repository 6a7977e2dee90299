"""Stratified folds inside the training rows, for early stopping and the holdout statistic."""

import numpy as np

from harness.boosting.features.permutations import shuffle_rows
from harness.boosting.features.training_data import TrainingData
from harness.boosting.runtime.array_types import IndexArray


def make_stratified_folds(
    data: TrainingData,
    rows: IndexArray,
    n_folds: int,
    is_time_ordered: bool,
    rng: np.random.Generator,
) -> list[IndexArray]:
    """Return at most `n_folds` non-empty folds of `rows`, stratified by target.

    A group stays in one fold. Without groups, the only fold in time order is the latest rows.
    """
    if data.groups is not None and len(np.unique(data.groups[rows])) > 1:
        return _make_group_folds(data, data.groups, rows, n_folds, is_time_ordered, rng)
    n_folds = min(n_folds, len(rows))
    if is_time_ordered:
        return [rows[len(rows) - len(rows) // n_folds :]]
    rows = rng.permutation(rows)
    rows = rows[np.argsort(data.y[rows], kind="stable")]
    return [rng.permutation(rows[fold::n_folds]) for fold in range(n_folds)]


def _make_group_folds(
    data: TrainingData,
    groups: IndexArray,
    rows: IndexArray,
    n_folds: int,
    is_time_ordered: bool,
    rng: np.random.Generator,
) -> list[IndexArray]:
    """Sort the groups by mean target, and assign each run of `n_folds` to the folds at random."""
    _, row_groups, sizes = np.unique(groups[rows], return_inverse=True, return_counts=True)
    n_folds = min(n_folds, len(sizes))
    order = np.lexsort([rng.random(len(sizes)), np.bincount(row_groups, data.y[rows]) / sizes])
    runs = np.tile(np.arange(n_folds), (-(-len(sizes) // n_folds), 1))
    group_folds = np.empty(len(sizes), np.int64)
    group_folds[order] = rng.permuted(runs, axis=1).ravel()[: len(sizes)]
    folds = [rows[group_folds[row_groups] == fold] for fold in range(n_folds)]
    return folds if is_time_ordered else [shuffle_rows(fold, groups, rng) for fold in folds]
