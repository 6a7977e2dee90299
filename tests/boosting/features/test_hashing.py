import numba
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.boosting.features.hashing import assign_hashed_ids, hash_rows


@numba.njit
def compute_ids(codes, combination):
    n_rows = codes.shape[1]
    keys, ids = np.empty(n_rows, np.uint64), np.empty(n_rows, np.uint32)
    hash_rows(codes, combination, keys)
    assign_hashed_ids(keys, np.empty(3 * n_rows, np.uint32), np.zeros(n_rows + 2, np.uint64), ids)
    return ids


@settings(max_examples=50, deadline=None, derandomize=True, database=None)
@given(st.integers(0, 999), st.integers(1, 400), st.sets(st.integers(0, 4), min_size=1))
def test_ids_are_equal_exactly_when_codes_are_equal(seed, n_rows, features):
    codes = np.random.default_rng(seed).integers(1 + seed % 9, size=(5, n_rows), dtype=np.int32)
    ids = compute_ids(codes, np.array([*sorted(features), -1], np.int32))
    selected = codes[sorted(features)]
    expected = (selected[:, :, None] == selected[:, None, :]).all(axis=0)
    np.testing.assert_array_equal(ids[:, None] == ids, expected)
