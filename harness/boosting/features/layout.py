"""Which input columns become numeric, one-hot and target-encoded features.

Numeric and one-hot features are static: their bins do not depend on a permutation.
"""

from typing import NamedTuple

import numpy as np

from harness.boosting.features.binning import MAX_BORDERS, bin_numeric_columns, compute_borders
from harness.boosting.resolved_parameters import TrainingParameters
from harness.boosting.runtime.array_types import (
    BinArray,
    CodeArray,
    CountArray,
    FloatArray,
    IndexArray,
)
from harness.boosting.runtime.thread_pool import map_in_threads, split_range
from harness.tabular import ColumnArrays

_MAX_BORDER_SAMPLE_ROWS = 100_000
_MIN_TARGET_ENCODED_VALUES = 16  # threshold splits can isolate fewer values than this
_NONSMOOTHNESS_Z_SCORE = 4.0
_MIN_VALUES_PER_THREAD = 200_000


class FeatureLayout(NamedTuple):
    """The input column of each feature. A constant column yields no feature."""

    numeric_columns: IndexArray  # into `ColumnArrays.numbers`
    borders: FloatArray  # (n_numeric, MAX_BORDERS)
    one_hot_columns: IndexArray  # into `ColumnArrays.codes`
    # The categorical features, which get target statistics, are these two lists concatenated.
    categorical_columns: IndexArray  # into `ColumnArrays.codes`
    target_encoded_numeric_columns: IndexArray  # into `ColumnArrays.numbers`
    target_encoded_values: FloatArray  # each such column's sorted distinct values, concatenated
    target_encoded_offsets: IndexArray  # (n_target_encoded + 1,), into `target_encoded_values`

    @property
    def n_static_features(self) -> int:
        return len(self.numeric_columns) + len(self.one_hot_columns)

    @property
    def n_categorical_features(self) -> int:
        return len(self.categorical_columns) + len(self.target_encoded_numeric_columns)


def fit_layout(
    columns: ColumnArrays, n_categories: CountArray, y: FloatArray, parameters: TrainingParameters
) -> FeatureLayout:
    """Choose each column's features and borders from the training rows."""
    rows = _sample_rows(len(y))
    sampled_y = y[rows]

    def analyze_column(column: FloatArray) -> tuple[FloatArray, FloatArray | None]:
        """Return the borders, and the distinct values if the column is to be target-encoded."""
        sampled = column[rows]
        values, counts = np.unique(sampled, return_counts=True)
        if len(values) == 1:  # the sample may have missed a rare value
            values, counts = np.unique(column, return_counts=True)
            return compute_borders(values, counts, parameters.max_bins), None
        is_target_encoded = (
            parameters.target_encodes_numeric
            and _MIN_TARGET_ENCODED_VALUES <= len(values) <= 0.8 * len(sampled)
            and _has_nonsmooth_target_mean(sampled, counts, sampled_y)
        )
        borders = compute_borders(values, counts, parameters.max_bins)
        return borders, np.unique(column) if is_target_encoded else None

    n_threads = _limit_thread_count(columns, parameters.n_threads)
    analyses = map_in_threads(analyze_column, columns.numbers, n_threads)
    borders = np.array([borders for borders, _ in analyses]).reshape(-1, MAX_BORDERS)
    numeric_columns = np.flatnonzero(~np.isnan(borders[:, 0]))
    encoded = {index: values for index, (_, values) in enumerate(analyses) if values is not None}
    is_one_hot = (n_categories > 1) & (n_categories <= parameters.max_one_hot_categories)
    return FeatureLayout(
        numeric_columns=numeric_columns,
        borders=borders[numeric_columns],
        one_hot_columns=np.flatnonzero(is_one_hot),
        categorical_columns=np.flatnonzero(n_categories >= parameters.min_statistic_categories),
        target_encoded_numeric_columns=np.array(list(encoded), np.int64),
        target_encoded_values=np.concatenate([np.empty(0), *encoded.values()]),
        target_encoded_offsets=np.cumsum([0, *map(len, encoded.values())]),
    )


def bin_static_features(
    layout: FeatureLayout, columns: ColumnArrays, rows: slice, bins: BinArray, n_threads: int
) -> None:
    """Write the numeric, then the one-hot features of `rows` to the first rows of `bins`."""

    def bin_features(features: slice) -> None:
        indices, borders = layout.numeric_columns[features], layout.borders[features]
        bin_numeric_columns(columns.numbers, indices, rows.start, borders, bins[features])

    n_numeric, n_threads = len(layout.numeric_columns), _limit_thread_count(columns, n_threads)
    map_in_threads(bin_features, split_range(n_numeric, n_threads), n_threads)
    # The code -1 of an unseen category wraps to bin 255, which no one-hot split selects.
    bins[n_numeric : layout.n_static_features] = columns.codes[layout.one_hot_columns, rows]


def encode_categorical_features(layout: FeatureLayout, columns: ColumnArrays) -> CodeArray:
    """Return codes (n_categorical_features, n_rows); -1 for a value that training did not have."""
    numeric_codes, offsets = [], layout.target_encoded_offsets
    for index, column_index in enumerate(layout.target_encoded_numeric_columns):
        known_values = layout.target_encoded_values[offsets[index] : offsets[index + 1]]
        values = columns.numbers[column_index]
        codes = np.searchsorted(known_values[:-1], values)
        nearest = known_values[codes]
        is_known = (nearest == values) | (np.isnan(nearest) & np.isnan(values))
        numeric_codes.append(np.where(is_known, codes, -1))
    return np.vstack([columns.codes[layout.categorical_columns], *numeric_codes], dtype=np.int32)


def _sample_rows(n_rows: int) -> slice | IndexArray:
    """Select at most _MAX_BORDER_SAMPLE_ROWS rows, at random: a stride could alias with a cycle."""
    if n_rows <= _MAX_BORDER_SAMPLE_ROWS:
        return slice(None)
    return np.sort(np.random.default_rng(0).choice(n_rows, _MAX_BORDER_SAMPLE_ROWS, replace=False))


def _limit_thread_count(columns: ColumnArrays, n_threads: int) -> int:
    return min(n_threads, 1 + columns.numbers.size // _MIN_VALUES_PER_THREAD)


def _has_nonsmooth_target_mean(column: FloatArray, counts: CountArray, y: FloatArray) -> bool:
    """Test whether the mean of `y` jumps between adjacent values, as for codes and price points.

    The statistic sums the squared second differences of the per-value means, each divided by its
    variance under a smooth curve.
    """
    means = np.add.reduceat(y[np.argsort(column)], np.cumsum(counts) - counts) / counts
    differences = means[1:-1] - (means[:-2] + means[2:]) / 2
    variances = (1 / counts[1:-1] + (1 / counts[:-2] + 1 / counts[2:]) / 4) * (y.var() + 1e-300)
    excess = np.minimum(differences**2 / variances, 16) - 1  # capped, so one step does not count
    return bool(excess.sum() > _NONSMOOTHNESS_Z_SCORE * np.sqrt(4 * len(excess)))
