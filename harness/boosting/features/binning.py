"""Quantile binning of numeric columns."""

import numpy as np

from harness.boosting.runtime.array_types import BinArray, CountArray, FloatArray, IndexArray
from harness.boosting.runtime.jit import entry_point, kernel

MAX_BORDERS = 255
_MAX_LINEAR_SEARCH_BORDERS = 12


def compute_borders(values: FloatArray, counts: CountArray, max_bins: int) -> FloatArray:
    """Return ascending quantile borders, padded with NaN to MAX_BORDERS.

    `values` are sorted and distinct, and occur `counts` times. A value's bin is the number of
    borders at or below it. NaN compares false with all of them, so a first border at minus
    infinity gives missing values a bin of their own.
    """
    is_present = ~np.isnan(values)
    missing_border = [-np.inf] if is_present.any() and not is_present.all() else []
    values, counts = values[is_present], counts[is_present]
    n_bins = max_bins - len(missing_border)
    bin_starts = np.arange(1, len(values))  # the first value of every bin but the lowest
    if len(values) > n_bins:
        # A frequent value needs only one bin, so its count is capped at the mean bin size.
        for _ in range(4):
            counts = np.minimum(counts, -(-counts.sum() // n_bins))
        bins = (np.cumsum(counts) - counts / 2) * n_bins // counts.sum()
        bin_starts = np.flatnonzero(np.diff(bins)) + 1
    lower, upper = values[bin_starts - 1], values[bin_starts]
    with np.errstate(invalid="ignore"):
        midpoints = lower / 2 + upper / 2
    borders = np.concatenate([missing_border, np.where(midpoints > lower, midpoints, upper)])
    return np.concatenate([borders, np.full(MAX_BORDERS - len(borders), np.nan)])


def count_bins(borders: FloatArray) -> CountArray:
    """Return the number of bins of each row of `borders` (n_features, MAX_BORDERS)."""
    return np.asarray(1 + np.count_nonzero(~np.isnan(borders), axis=1))


@entry_point
def bin_numeric_columns(
    numeric_values: FloatArray,
    column_indices: IndexArray,
    first_row: int,
    borders: FloatArray,
    bins: BinArray,
) -> None:
    """Write the bins of the selected columns, for the rows from `first_row` on.

    numeric_values: float64 (n_columns, n_all_rows)
    column_indices: int64 (n_features,)
    borders: float64 (n_features, MAX_BORDERS)
    bins: uint8 (n_features, n_rows), output
    """
    for feature in range(len(column_indices)):
        values = numeric_values[column_indices[feature], first_row:]
        feature_borders, feature_bins = borders[feature], bins[feature]
        if np.isnan(feature_borders[_MAX_LINEAR_SEARCH_BORDERS]):  # a linear search vectorizes
            for row in range(len(feature_bins)):
                bin_index = 0
                for border in range(_MAX_LINEAR_SEARCH_BORDERS):
                    bin_index += values[row] >= feature_borders[border]
                feature_bins[row] = bin_index
        else:
            for row in range(len(feature_bins)):
                feature_bins[row] = _search_bin(values[row], feature_borders)


@kernel
def _search_bin(value: float, borders: FloatArray) -> np.uint64:
    """Return the bin of `value` by a branchless binary search of float64 (MAX_BORDERS,)."""
    bin_index = np.uint64(0)
    for iteration in range(8):
        step = np.uint64(128 >> iteration)
        bin_index += step * np.uint64(value >= borders[bin_index + step - np.uint64(1)])
    return bin_index
