"""Marginalization of values that training gives no evidence for.

Such a value is a missing number in a column that had almost none, or a new category in a column
that had few rare ones. The trees would route it like an extreme value. Instead, the row's raw
score is the mean over N_SUBSTITUTES evenly spaced quantiles of the column's training values.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from harness.boosting.runtime.array_types import CodeArray, FloatArray, IndexArray
from harness.tabular import ColumnArrays

N_SUBSTITUTES = 16

_MIN_WARNING_ROWS = 10
_MIN_WARNING_EXCESS = 0.2  # over the expected fraction of rows


class Substitutes(NamedTuple):
    """The columns in which unseen values are marginalized, and the values that replace them."""

    numeric_columns: IndexArray  # into `ColumnArrays.numbers`
    numbers: FloatArray  # (len(numeric_columns), N_SUBSTITUTES)
    categorical_columns: IndexArray  # into `ColumnArrays.codes`
    codes: CodeArray  # (len(categorical_columns), N_SUBSTITUTES)
    # The Good-Turing estimate for each row of `ColumnArrays.codes`; empty if it is not known.
    expected_unseen_fractions: FloatArray


NO_SUBSTITUTES = Substitutes(
    numeric_columns=np.empty(0, np.int64),
    numbers=np.empty((0, N_SUBSTITUTES)),
    categorical_columns=np.empty(0, np.int64),
    codes=np.empty((0, N_SUBSTITUTES), np.int32),
    expected_unseen_fractions=np.empty(0),
)


def find_rows_to_marginalize(substitutes: Substitutes, columns: ColumnArrays) -> IndexArray:
    is_missing = np.isnan(columns.numbers)[substitutes.numeric_columns].any(axis=0)
    is_unseen = (columns.codes < 0)[substitutes.categorical_columns].any(axis=0)
    return np.flatnonzero(is_missing | is_unseen)


def substitute_unseen_values(
    substitutes: Substitutes, columns: ColumnArrays, rows: IndexArray
) -> Iterator[ColumnArrays]:
    """Yield N_SUBSTITUTES imputations of `rows`. Each overwrites the previous one's arrays."""
    numbers, codes = columns.numbers.take(rows, axis=1), columns.codes.take(rows, axis=1)
    missing_columns, missing_rows = np.nonzero(np.isnan(numbers)[substitutes.numeric_columns])
    unseen_columns, unseen_rows = np.nonzero((codes < 0)[substitutes.categorical_columns])
    missing = substitutes.numeric_columns[missing_columns], missing_rows
    unseen = substitutes.categorical_columns[unseen_columns], unseen_rows
    for index in range(N_SUBSTITUTES):
        numbers[missing] = substitutes.numbers[missing_columns, index]
        codes[unseen] = substitutes.codes[unseen_columns, index]
        yield ColumnArrays(numbers, codes)


def find_drifted_columns(
    substitutes: Substitutes, columns: ColumnArrays
) -> tuple[dict[int, float], dict[int, float]]:
    """Return the numeric and the categorical columns with far more unseen values than expected.

    Each dictionary maps an index into `columns` to the fraction of rows.
    """
    n_rows, expected = columns.codes.shape[1], substitutes.expected_unseen_fractions
    if n_rows < _MIN_WARNING_ROWS:
        return {}, {}
    min_excess = max(_MIN_WARNING_EXCESS, _MIN_WARNING_ROWS / n_rows)
    missing = np.count_nonzero(np.isnan(columns.numbers), axis=1) / n_rows
    unseen = np.count_nonzero(columns.codes[: len(expected)] < 0, axis=1) / n_rows
    return (
        {i: missing[i] for i in substitutes.numeric_columns.tolist() if missing[i] >= min_excess},
        {i: unseen[i] for i in np.flatnonzero(unseen - expected >= min_excess).tolist()},
    )
