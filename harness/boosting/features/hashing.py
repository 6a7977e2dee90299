"""Dense ids for the category tuples of a combination of categorical features.

A combination is a sorted array of feature indices, padded with -1. A single feature is a
combination of size 1. Each row's tuple is hashed to a 64-bit key, and an open-addressing hash
table (`buckets`, with `keys_by_id`) maps keys to ids.
"""

import numpy as np

from harness.boosting.runtime.array_types import (
    CodeArray,
    CombinationArray,
    CountArray,
    HashArray,
    UnsignedIndexArray,
)
from harness.boosting.runtime.intrinsics import prefetch
from harness.boosting.runtime.jit import kernel
from harness.boosting.runtime.rng import derive_seed

BUCKETS_PER_KEY = 3
UNSEEN_ID = 0  # ids start at 1, so an empty bucket reads as the id of an unseen tuple
_MAX_BUCKETS_WITHOUT_PREFETCH = 200_000
_PREFETCH_DISTANCE = 16


@kernel
def hash_rows(codes: CodeArray, combination: CombinationArray, keys: HashArray) -> None:
    """Write each row's key: the sum of its codes, each times a random odd factor per feature.

    codes: int32 (n_categorical, n_rows)
    combination: int32 (max_combination_size,)
    keys: uint64 (n_rows,), output
    """
    for row in range(len(keys)):
        keys[row] = 0
    for feature in combination:
        if feature >= 0:
            feature_codes, factor = codes[feature], np.uint64(derive_seed(0, int(feature)) | 1)
            for row in range(len(keys)):
                keys[row] += np.uint64(feature_codes[row] + 1) * factor


@kernel
def find_bucket(key: np.uint64, buckets: UnsignedIndexArray, keys_by_id: HashArray) -> np.uint64:
    """Return the bucket that holds the id of `key`, or the first empty one (linear probing).

    buckets: uint32 (n_buckets,)
    keys_by_id: uint64 (n_ids,)
    """
    bucket, n_buckets = _get_home_bucket(key, buckets), np.uint64(len(buckets))
    while (buckets[bucket] != UNSEEN_ID) & (keys_by_id[buckets[bucket]] != key):
        bucket += np.uint64(1)
        if bucket == n_buckets:
            bucket = np.uint64(0)
    return bucket


@kernel
def assign_hashed_ids(
    keys: HashArray, buckets: UnsignedIndexArray, keys_by_id: HashArray, ids: UnsignedIndexArray
) -> int:
    """Give the distinct keys ids from 1 in order of appearance; return the highest id plus 1.

    keys: uint64 (n_rows,)
    buckets: uint32 (n_buckets,), output; more buckets than distinct keys
    keys_by_id: uint64 (n_distinct + 2,) or longer, output
    ids: uint32 (n_rows,), output
    """
    for index in range(len(buckets)):
        buckets[index] = UNSEEN_ID
    next_id = np.uint64(1)
    uses_prefetch = len(buckets) > _MAX_BUCKETS_WITHOUT_PREFETCH
    for row in range(len(keys)):
        if uses_prefetch and row + 2 * _PREFETCH_DISTANCE < len(keys):
            prefetch(buckets, _get_home_bucket(keys[row + 2 * _PREFETCH_DISTANCE], buckets))
            prefetch(keys_by_id, buckets[_get_home_bucket(keys[row + _PREFETCH_DISTANCE], buckets)])
        bucket = find_bucket(keys[row], buckets, keys_by_id)
        is_new = np.uint64(buckets[bucket] == UNSEEN_ID)
        keys_by_id[next_id] = keys[row]  # an unconditional store avoids a mispredicted branch
        ids[row] = buckets[bucket] = buckets[bucket] + is_new * next_id
        next_id += is_new
    return np.int64(next_id)  # type: ignore[return-value]


@kernel
def assign_mixed_radix_ids(
    codes: CodeArray,
    combination: CombinationArray,
    n_categories: CountArray,
    ids: UnsignedIndexArray,
) -> None:
    """Write each row's codes as one mixed-radix number. The product of the radices must be small.

    codes: int32 (n_categorical, n_rows)
    combination: int32 (max_combination_size,)
    n_categories: int32 (n_categorical,)
    ids: uint32 (n_rows,), output
    """
    for row in range(len(ids)):
        ids[row] = 0
    for feature in combination:
        if feature >= 0:
            feature_codes, radix = codes[feature], n_categories[feature]
            for row in range(len(ids)):
                ids[row] = ids[row] * radix + feature_codes[row]


@kernel
def _get_home_bucket(key: np.uint64, buckets: UnsignedIndexArray) -> np.uint64:
    """Fibonacci hashing, then a multiply-shift reduction to the length of uint32 `buckets`."""
    shift = np.uint64(32)
    mixed = (key ^ (key >> shift)) * np.uint64(0x9E3779B97F4A7C15)
    return ((mixed >> shift) * np.uint64(len(buckets))) >> shift
