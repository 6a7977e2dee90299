import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.boosting.features.binning import bin_numeric_columns, compute_borders, count_bins


def bin_column(values, max_bins):
    borders = compute_borders(*np.unique(values, return_counts=True), max_bins)[None]
    bins = np.empty((1, len(values)), np.uint8)
    bin_numeric_columns(values[None], np.array([0]), 0, borders, bins)
    return borders, bins[0]


@settings(max_examples=50, deadline=None, derandomize=True, database=None)
@given(st.lists(st.floats(), min_size=1, max_size=300), st.integers(2, 255))
def test_bin_is_number_of_borders_at_or_below_value(values, max_bins):
    values = np.array(values)
    borders, bins = bin_column(values, max_bins)
    np.testing.assert_array_equal(bins, (values[:, None] >= borders).sum(axis=1))
    assert bins.max() < count_bins(borders)[0] <= max_bins
    n_distinct = len(np.unique(values))
    if n_distinct <= max_bins:
        assert len(np.unique(bins)) == n_distinct


def test_frequent_value_takes_one_bin():
    values = np.r_[np.zeros(90_000), np.random.default_rng(0).random(10_000)]
    bin_sizes = np.bincount(bin_column(values, 64)[1])
    assert len(bin_sizes) >= 60
    assert bin_sizes[1:].max() < 1.5 * 10_000 / 63
