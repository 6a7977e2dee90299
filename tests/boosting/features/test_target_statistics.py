"""Target statistics with many classes, skewed targets, weights and groups."""

import numba
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lightgbm import LGBMRegressor
from sklearn.metrics import root_mean_squared_error

from harness.boosting import OrderedBoostingClassifier, OrderedBoostingRegressor
from harness.boosting.features.target_statistics import accumulate_row_statistics


@numba.njit
def compute_ordered_sums(ids, target, weights, groups):
    row_sums = np.empty(len(ids), np.int64)
    accumulate_row_statistics(
        0, ids, target, weights, groups, slice(0, 0), np.empty(5, np.int64), row_sums
    )
    return row_sums >> 36, row_sums & (2**36 - 1)


@settings(max_examples=30, deadline=None, derandomize=True, database=None)
@given(st.integers(0, 999), st.integers(1, 40))
def test_ordered_sums_are_weighted_and_exclude_own_group(seed, n_rows):
    rng = np.random.default_rng(seed)
    ids, target = rng.integers(5, size=n_rows, dtype=np.uint32), rng.integers(256, size=n_rows)
    weights, groups = rng.integers(1, 99, n_rows, np.int32), np.sort(rng.integers(9, size=n_rows))
    counts, sums = compute_ordered_sums(ids, target.astype(np.uint8), weights, groups)
    is_source = (ids[:, None] == ids) & (groups[:, None] > groups)
    np.testing.assert_array_equal(counts, is_source @ weights)
    np.testing.assert_array_equal(sums, is_source @ (weights * target))


def test_category_determines_each_of_30_classes():
    rng = np.random.default_rng(0)
    category = rng.integers(60, size=2000)
    X = pd.DataFrame({"category": [f"c{i}" for i in category], "noise": rng.integers(9, size=2000)})
    model = OrderedBoostingClassifier(n_estimators=60).fit(X[:1500], category[:1500] % 30)
    assert model.score(X[1500:], category[1500:] % 30) == 1


@pytest.mark.parametrize("sigma", [1, 2])
def test_skewed_category_means_are_as_accurate_as_lightgbm(sigma):
    rng = np.random.default_rng(0)
    product = rng.integers(100, size=8000)
    y = rng.lognormal(3, sigma, 100)[product] * rng.normal(1, 0.05, 8000)
    X = pd.DataFrame({"product": pd.Categorical([f"p{i}" for i in product])})
    ours, lightgbm = (
        root_mean_squared_error(y[5000:], model.fit(X[:5000], y[:5000]).predict(X[5000:]))
        for model in (OrderedBoostingRegressor(), LGBMRegressor(verbose=-1))
    )
    assert ours <= 1.01 * lightgbm
