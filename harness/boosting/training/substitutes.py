"""Choosing, from the training rows, the values that replace unseen ones at prediction."""

import numpy as np

from harness.boosting.features.training_data import WeightedRows
from harness.boosting.model.unseen_values import N_SUBSTITUTES, Substitutes
from harness.boosting.runtime.array_types import CodeArray, FloatArray, IndexArray

_MAX_SAMPLE_ROWS = 4096
# With this many rows in categories of their own, the trees learn how to score a new category.
_MIN_SINGLETON_ROWS = 30
_MIN_MISSING_ROWS = 5  # likewise, to score a missing number; 1% of the rows is also enough


def fit_substitutes(rows: WeightedRows, target: FloatArray) -> Substitutes:
    """Take weighted quantiles of each column. Categories are sorted by their mean `target`."""
    rng, n_rows = np.random.default_rng(0), len(target)
    sample = np.arange(n_rows)
    if n_rows > _MAX_SAMPLE_ROWS or np.ptp(rows.weights) > 0:
        size = min(_MAX_SAMPLE_ROWS, 4 * n_rows)
        sample = rng.choice(n_rows, size, p=rows.weights / rows.weights.sum())
    ranks = ((np.arange(N_SUBSTITUTES) + 0.5) * len(sample) / N_SUBSTITUTES).astype(int)

    def select_codes(codes: CodeArray) -> CodeArray:
        means = np.bincount(codes, target) / np.maximum(np.bincount(codes), 1)
        sampled = codes[sample]
        return sampled[np.lexsort((sampled, means[sampled]))[ranks]]

    numbers, codes = rows.columns
    n_missing = np.count_nonzero(np.isnan(numbers), axis=1)
    numeric_columns = np.flatnonzero(n_missing < min(_MIN_MISSING_ROWS, n_rows / 100))
    n_singletons = np.array([_count_singleton_rows(column, rows.groups) for column in codes])
    categorical_columns = np.flatnonzero(n_singletons < _MIN_SINGLETON_ROWS)
    sorted_numbers = np.sort(numbers[np.ix_(numeric_columns, sample)], axis=1)  # NaN sorts last
    n_present = np.count_nonzero(~np.isnan(sorted_numbers), axis=1, keepdims=True)
    number_quantiles = np.take_along_axis(sorted_numbers, ranks * n_present // len(sample), axis=1)
    code_quantiles = np.array([select_codes(codes[i]) for i in categorical_columns], np.int32)
    # Independent orders make the substitutes of several columns a Latin hypercube sample.
    return Substitutes(
        numeric_columns=numeric_columns,
        numbers=np.ascontiguousarray(rng.permuted(number_quantiles, axis=1)),
        categorical_columns=categorical_columns,
        codes=rng.permuted(code_quantiles.reshape(-1, N_SUBSTITUTES), axis=1),
        expected_unseen_fractions=n_singletons / n_rows,
    )


def _count_singleton_rows(codes: CodeArray, groups: IndexArray | None) -> int:
    """Return the number of rows whose category occurs in no other row, or in no other group."""
    counts = np.bincount(codes)
    if groups is None:
        return int(np.count_nonzero(counts == 1))
    any_group = np.empty(len(counts), groups.dtype)
    any_group[codes] = groups
    return int(counts[np.bincount(codes, groups != any_group[codes]) == 0].sum())
