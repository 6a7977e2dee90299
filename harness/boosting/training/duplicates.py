"""Making each training row one independent observation, as statistics and folds assume.

Two kinds of table break that assumption, in opposite ways:

- Copies (oversampling, a join that repeats rows). A copy leaks its target into the original's
  statistics and validation fold. Copies are merged into one row with their total weight.
- A frequency table (one row per distinct features and target, with counts as weights). Holding out
  a row removes all evidence for it. Its rows are expanded again.

Rows that are equal only because the features have few values are independent, and stay as they are.
"""

import itertools

import numpy as np
import pandas as pd

from harness.boosting.features.training_data import WeightedRows
from harness.boosting.runtime.array_types import CountArray, IndexArray, MaskArray
from harness.tabular import ColumnArrays

_MIN_EXPECTED_PAIRS = 7  # a Poisson count with this mean is 0 with probability under 0.001
_MAX_RELATIVE_DISAGREEMENT = 0.25  # of equal rows' targets, relative to that of random rows
_MAX_COINCIDENTAL_FRACTION = 0.5  # of the repeats that independent columns may explain
_MAX_REPEAT_FRACTION = 0.1
_MAX_CLASS_REPEAT_FRACTION, _MIN_CLASS_ROWS = 0.4, 30
_MAX_TYPICAL_COPIES = 10
_MIN_DISTINCT_FRACTION = 0.9  # of the distinct rows, for a column to identify a row
_MAX_EXPANDED_ROWS = 100_000


def normalize_repeated_rows(rows: WeightedRows) -> WeightedRows:
    """Merge copies, or expand a frequency table; otherwise return `rows` unchanged."""
    row_ids, has_id_column = _identify_equal_rows(rows.columns)
    order = np.argsort(row_ids, kind="stable")
    is_pair = row_ids[order[1:]] == row_ids[order[:-1]]
    if not is_pair.any():
        return rows
    # Compare the targets of equal rows with what independent targets would give.
    target_ids = pd.factorize(rows.y)[0]
    first_targets, second_targets = target_ids[order[:-1][is_pair]], target_ids[order[1:][is_pair]]
    n_agreeing = np.count_nonzero(first_targets == second_targets)
    expected_agreeing = (np.bincount(target_ids)[first_targets] - 1).sum() / (len(rows.y) - 1)
    n_pairs = len(first_targets)
    observation_ids = pd.factorize(row_ids * len(rows.y) + target_ids)[0]
    if observation_ids.max() + 1 == len(rows.y):
        is_frequency_table = expected_agreeing >= _MIN_EXPECTED_PAIRS and not has_id_column
        return _expand_rows(rows) if is_frequency_table else rows
    expected_disagreeing = n_pairs - expected_agreeing
    if (
        expected_disagreeing < _MIN_EXPECTED_PAIRS
        or n_pairs - n_agreeing > _MAX_RELATIVE_DISAGREEMENT * expected_disagreeing
    ):
        return rows
    return _merge_copies(rows, observation_ids, _has_many_repeats(observation_ids, target_ids))


def _identify_equal_rows(columns: ColumnArrays) -> tuple[IndexArray, bool]:
    """Return a label per row that is equal where the features are, and whether an id was skipped.

    An id is a column of distinct integers or categories, such as a row number added after copying.
    """
    n_rows, has_id_column = columns.codes.shape[1], False
    candidates, candidate_ids = np.arange(n_rows), np.zeros(n_rows, np.int64)
    for column in itertools.chain(columns.numbers, columns.codes):
        value_ids, values = pd.factorize(column[candidates], use_na_sentinel=False)
        if len(values) == len(candidates) and _is_integer(values) and pd.Index(column).is_unique:
            has_id_column = True
            continue
        candidate_ids = pd.factorize(candidate_ids * n_rows + value_ids)[0]
        is_repeated = np.bincount(candidate_ids)[candidate_ids] > 1
        candidates, candidate_ids = candidates[is_repeated], candidate_ids[is_repeated]
        if len(candidates) == 0:
            break
    row_ids = n_rows + np.arange(n_rows)
    row_ids[candidates] = candidate_ids
    return row_ids, has_id_column


def _is_integer(values: np.ndarray) -> bool:
    return bool(((values == np.round(values)) | np.isnan(values)).all())


def _has_many_repeats(observation_ids: IndexArray, target_ids: IndexArray) -> bool:
    """Return whether repeats are a large part of the table, or of one class."""
    is_repeat, class_sizes = pd.Index(observation_ids).duplicated(), np.bincount(target_ids)
    class_fractions = np.bincount(target_ids, is_repeat) / class_sizes
    is_oversampled = (class_sizes >= _MIN_CLASS_ROWS) & (
        class_fractions > _MAX_CLASS_REPEAT_FRACTION
    )
    return bool(is_repeat.mean() > _MAX_REPEAT_FRACTION or is_oversampled.any())


def _expand_rows(rows: WeightedRows) -> WeightedRows:
    """Repeat each row by its count, within _MAX_EXPANDED_ROWS, and divide its weight equally."""
    are_counts = (rows.weights == rows.weights.round()).all()
    counts = rows.weights if are_counts else rows.weights / rows.weights.min()
    repeats = np.maximum(1, np.rint(counts * min(1, _MAX_EXPANDED_ROWS / counts.sum()))).astype(int)
    indices = np.repeat(np.arange(len(repeats)), repeats)
    return rows.select_rows(indices)._replace(weights=(rows.weights / repeats)[indices])


def _merge_copies(
    rows: WeightedRows, observation_ids: IndexArray, has_many_repeats: bool
) -> WeightedRows:
    """Keep the first of each set of copies. `observation_ids` are dense, and include the target."""
    _, first_rows, counts = np.unique(observation_ids, return_index=True, return_counts=True)
    is_copied = _find_copied_rows(rows.columns, first_rows, counts, has_many_repeats)
    is_kept = ~is_copied[observation_ids]
    is_kept[first_rows] = True
    weights = rows.weights.copy()
    weights[first_rows[is_copied]] = np.bincount(observation_ids, rows.weights)[is_copied]
    return rows._replace(weights=weights).select_rows(np.flatnonzero(is_kept))


def _find_copied_rows(
    columns: ColumnArrays, first_rows: IndexArray, counts: CountArray, has_many_repeats: bool
) -> MaskArray:
    """Return which distinct rows repeat as copies, and not as values that new rows will repeat.

    The target may also be a function of a few discrete features, which the model must learn.
    """
    n_rows, n_continuous_columns = counts.sum(), 0
    expected_counts = np.full(len(counts), float(n_rows))  # if the columns were independent
    for column in itertools.chain(columns.numbers, columns.codes):
        value_ids, values = pd.factorize(column[first_rows], use_na_sentinel=False)
        if len(values) >= _MIN_DISTINCT_FRACTION * len(counts):
            # An entity's name and code repeat together, so only a measurement is evidence.
            n_continuous_columns += not _is_integer(values)
        else:
            expected_counts *= np.bincount(value_ids, counts)[value_ids] / n_rows
    # Discrete columns collide by coincidence, and somewhat more often where they are correlated.
    is_expected = counts @ expected_counts > _MAX_COINCIDENTAL_FRACTION * (counts @ (counts - 1))
    is_coincidental = n_continuous_columns == 0 and (is_expected or not has_many_repeats)
    if is_coincidental or (np.median(counts) > _MAX_TYPICAL_COPIES and n_continuous_columns < 2):
        return np.zeros(len(counts), bool)
    # A row that is far more frequent than the other repeated ones, such as all zeros, will recur.
    max_copies = _MAX_TYPICAL_COPIES * np.median(counts[counts > 1])
    return np.asarray(counts <= max_copies)
