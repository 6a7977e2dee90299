"""Every division of rows into a training set and a test or validation set. All are deterministic.

1. Holdout splits of a whole table: the paper's datasets.
2. Cross-validation splits of a whole table: `harness compare`.
3. Subsamples and validation splits of one training set, which respect its groups and time order.

Stored results and the published run depend on the exact rows of each split. Where a function does
not call scikit-learn, scikit-learn's corresponding splitter selects different rows.
"""

from itertools import pairwise

import numpy as np
from sklearn.model_selection import (
    GroupKFold,
    GroupShuffleSplit,
    KFold,
    StratifiedKFold,
    TimeSeriesSplit,
)

from harness.datasets.dataset import Dataset, Split
from harness.datasets.task import Task
from harness.errors import HarnessError

TEST_FRACTION = 0.2
FOLD_COUNT = 5

_FIRST_PERIOD_QUANTILE = 0.6  # the test periods of `make_time_splits` cover the rows after it
_MIN_TEST_PERIODS = 2


def get_strata(target: np.ndarray, task: Task) -> np.ndarray:
    """Return each row's stratum: its class, or 0 in regression."""
    return np.zeros(len(target), dtype=np.int64) if task is Task.REGRESSION else target


# 1. Holdout splits


def make_split_from_test_rows(n_rows: int, test_rows: np.ndarray) -> Split:
    """Return the split that tests on `test_rows` (indices or a mask) and trains on the others.

    Both index arrays of the result are sorted.
    """
    is_test = np.zeros(n_rows, dtype=bool)
    is_test[test_rows] = True
    return Split(np.flatnonzero(~is_test), np.flatnonzero(is_test))


def make_sequential_split(n_rows: int, n_train: int) -> Split:
    """Return the split that trains on the first `n_train` of `n_rows` rows, and tests the rest."""
    rows = np.arange(n_rows)
    return Split(rows[:n_train], rows[n_train:])


def make_stratified_split(strata: np.ndarray, test_fraction: float, seed: int) -> Split:
    """Hold out a random `test_fraction` of each stratum, keeping at least one training row."""
    permutation = np.random.default_rng(seed).permutation(len(strata))
    is_test = np.zeros(len(strata), dtype=bool)
    for stratum in np.unique(strata):
        rows = permutation[strata[permutation] == stratum]
        n_test = min(round(test_fraction * len(rows)), len(rows) - 1)
        is_test[rows[:n_test]] = True
    return make_split_from_test_rows(len(strata), is_test)


# 2. Cross-validation splits


def make_repeated_splits(
    n_splits: int, strata: np.ndarray, groups: np.ndarray | None
) -> list[Split]:
    """Return the first `n_splits` splits of repeated `FOLD_COUNT`-fold cross-validation.

    The folds are stratified if `groups` is None, and otherwise never divide a group. With few
    groups the same split can recur. It is not an independent sample, so it is omitted, and the
    result may be shorter than `n_splits`.
    """
    unique_splits: dict[bytes, Split] = {}
    for split_index in range(n_splits):
        test_fold = split_index % FOLD_COUNT
        if test_fold == 0:
            rng = np.random.default_rng(split_index)
            if groups is None:
                row_folds = _assign_stratified_folds(strata, rng)
            else:
                row_folds = _assign_group_folds(groups, rng)
        is_test = row_folds == test_fold
        split = make_split_from_test_rows(len(is_test), is_test)
        unique_splits.setdefault(np.packbits(is_test).tobytes(), split)
    return list(unique_splits.values())


def make_time_splits(
    n_splits: int, sorted_times: np.ndarray, groups: np.ndarray | None
) -> list[Split]:
    """Return expanding-window splits that test on the last 40% of the rows, latest period first.

    Each split trains on the rows before its test period, except those of groups that occur in the
    period. Rows with equal times are in the same period, so the count may differ from `n_splits`.
    """
    n_rows = len(sorted_times)
    even_starts = np.linspace(_FIRST_PERIOD_QUANTILE * n_rows, n_rows, n_splits, endpoint=False)
    starts = np.unique(np.searchsorted(sorted_times, sorted_times[even_starts.astype(int)]))
    starts = starts[starts > 0]
    if len(starts) < _MIN_TEST_PERIODS:
        # There are few distinct times, such as years: test on the last ones, whatever their size.
        _, first_rows = np.unique(sorted_times, return_index=True)
        starts = first_rows[1:][-_MIN_TEST_PERIODS:]
    if len(starts) < _MIN_TEST_PERIODS:
        raise HarnessError(
            f"--time requires at least {_MIN_TEST_PERIODS + 1} distinct times, "
            f"to test on {_MIN_TEST_PERIODS} of them."
        )
    splits = []
    for start, stop in pairwise([*starts, n_rows]):
        split = make_sequential_split(stop, start)
        if groups is not None:
            is_in_test_group = np.isin(groups[split.train], groups[split.test])
            split = Split(split.train[~is_in_test_group], split.test)
        splits.append(split)
    return splits[::-1]


def _assign_stratified_folds(strata: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return each row's fold, assigned round-robin to the shuffled rows of each stratum."""
    permutation = rng.permutation(len(strata))
    rows_by_stratum = permutation[np.argsort(strata[permutation], kind="stable")]
    row_folds = np.empty(len(strata), dtype=np.int64)
    row_folds[rows_by_stratum] = np.arange(len(strata)) % FOLD_COUNT
    return row_folds


def _assign_group_folds(groups: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return each row's fold. Groups are assigned greedily, largest first, to the smallest fold."""
    group_sizes = np.bincount(groups)
    if len(group_sizes) < FOLD_COUNT:
        raise HarnessError(
            f"--group requires at least {FOLD_COUNT} groups, but there are {len(group_sizes)}."
        )
    # The jitter gives each repetition different folds.
    order = np.argsort(-group_sizes * rng.uniform(0.5, 1.5, len(group_sizes)))
    group_folds, fold_sizes = np.empty(len(group_sizes), dtype=np.int64), [0] * FOLD_COUNT
    for group, size in zip(order.tolist(), group_sizes[order].tolist(), strict=True):
        group_folds[group] = fold = fold_sizes.index(min(fold_sizes))
        fold_sizes[fold] += size
    return group_folds[groups]


# 3. Subsamples and validation splits. `rows` and the results are row indices of `dataset`.


def subsample_rows(dataset: Dataset, rows: np.ndarray, n_rows: int | None, seed: int) -> np.ndarray:
    """Return a stratified sample of about `n_rows` of `rows`, in their order; all if None.

    For a fixed `seed`, a smaller sample is a subset of a larger one.
    """
    if n_rows is None or n_rows >= len(rows):
        return rows
    strata = get_strata(dataset.target[rows], dataset.task)
    return rows[make_stratified_split(strata, 1 - n_rows / len(rows), seed).train]


def make_validation_split(
    dataset: Dataset, rows: np.ndarray, validation_fraction: float, seed: int
) -> Split:
    """Hold out `validation_fraction` of the training `rows`, or of their groups."""
    strata = get_strata(dataset.target[rows], dataset.task)
    if _is_split_by_time(dataset, rows, min_groups=2):
        n_validation = max(1, round(validation_fraction * len(rows)))
        split = make_sequential_split(len(rows), len(rows) - n_validation)
    elif dataset.groups is not None:
        splitter = GroupShuffleSplit(1, test_size=validation_fraction, random_state=seed)
        split = Split(*next(splitter.split(rows, groups=dataset.groups[rows])))
    else:
        split = make_stratified_split(strata, validation_fraction, seed)
    return _finalize_validation_split(split, rows, strata)


def make_validation_folds(
    dataset: Dataset, rows: np.ndarray, n_folds: int, seed: int
) -> list[Split]:
    """Return `n_folds` cross-validation splits of the training `rows`."""
    strata = get_strata(dataset.target[rows], dataset.task)
    if _is_split_by_time(dataset, rows, min_groups=n_folds):
        folds = TimeSeriesSplit(n_folds).split(rows)
    elif dataset.groups is not None:
        splitter = GroupKFold(n_folds, shuffle=True, random_state=seed)
        folds = splitter.split(rows, groups=dataset.groups[rows])
    else:
        splitter_class = KFold if dataset.task is Task.REGRESSION else StratifiedKFold
        folds = splitter_class(n_folds, shuffle=True, random_state=seed).split(rows, strata)
    return [_finalize_validation_split(Split(*fold), rows, strata) for fold in folds]


def _is_split_by_time(dataset: Dataset, rows: np.ndarray, min_groups: int) -> bool:
    """Return whether `dataset` is time-ordered and `rows` have fewer than `min_groups` groups.

    Groups take precedence: validating on later rows of known groups would reward memorization.
    """
    has_groups = dataset.groups is not None and len(np.unique(dataset.groups[rows])) >= min_groups
    return dataset.time_ordered and not has_groups


def _finalize_validation_split(split: Split, rows: np.ndarray, strata: np.ndarray) -> Split:
    """Map `split`, which indexes `rows` and `strata`, to row indices of the dataset.

    The libraries reject a validation class that is not in the training set, so the first row of
    each such class moves to the training set.
    """
    classes, first_indices = np.unique(strata[split.test], return_index=True)
    moved_indices = np.sort(first_indices[~np.isin(classes, strata[split.train])])
    train = np.append(split.train, split.test[moved_indices])
    return Split(rows[train], rows[np.delete(split.test, moved_indices)])
