"""An LRU cache that assigns feature combinations to slots of the feature matrix.

The first slots belong permanently to the single categorical features.
"""

from typing import NamedTuple

import numpy as np

from harness.boosting.runtime.array_types import (
    CombinationArray,
    IndexArray,
    MaskArray,
    RecordArray,
)
from harness.boosting.runtime.jit import kernel

# `key` identifies the combination, `last_tree` is the last tree that had it as a candidate, and
# `n_categories` counts its distinct tuples. All are -1 in an unused slot.
_SLOT_DTYPE = np.dtype([("key", "i8"), ("last_tree", "i8"), ("n_categories", "i8")])


class CombinationCache(NamedTuple):
    slots: RecordArray  # (n_slots,)
    combination_features: CombinationArray  # (n_slots, max_combination_size)
    is_requested: MaskArray  # (n_slots, n_permutations): computed already, or in the queue
    queue: IndexArray  # its length, then `slot * n_permutations + permutation` for each request


def allocate_combination_cache(
    n_slots: int, n_categorical: int, max_combination_size: int, n_permutations: int
) -> CombinationCache:
    cache = CombinationCache(
        slots=np.full(n_slots, -1, _SLOT_DTYPE),
        combination_features=np.full((n_slots, max_combination_size), -1, np.int32),
        is_requested=np.zeros((n_slots, n_permutations), np.bool_),
        queue=np.zeros(1 + n_slots * n_permutations, np.int64),
    )
    cache.combination_features[:n_categorical, 0] = np.arange(n_categorical)
    cache.slots["key"][:n_categorical] = np.arange(n_categorical)
    return cache


@kernel
def acquire_slot(
    cache: CombinationCache, n_categorical: int, key: int, parent_slot: int, feature: int
) -> int:
    """Return the slot of the combination `key`: that of `parent_slot` extended by `feature`.

    On a cache miss it evicts the least recently used combination. Serial: call it on one thread.
    """
    evicted = n_categorical
    for slot in range(n_categorical, len(cache.slots)):
        if cache.slots[slot]["key"] == key:
            return slot
        if cache.slots[slot]["last_tree"] < cache.slots[evicted]["last_tree"]:
            evicted = slot
        if cache.slots[slot]["last_tree"] < 0:
            break  # slots fill in order, so the remaining ones are unused too
    cache.slots[evicted]["key"] = key
    for permutation in range(cache.is_requested.shape[1]):
        cache.is_requested[evicted, permutation] = False
    for index in range(cache.combination_features.shape[1]):  # a sorted insertion of `feature`
        next_feature = cache.combination_features[parent_slot, index]
        if feature >= 0 and not 0 <= next_feature < feature:
            next_feature, feature = feature, next_feature
        cache.combination_features[evicted, index] = next_feature
    return evicted


@kernel
def request_statistics(cache: CombinationCache, slot: int, permutation: int) -> None:
    """Queue a slot for `compute_requested_statistics`, unless it is computed already. Serial."""
    if not cache.is_requested[slot, permutation]:
        cache.is_requested[slot, permutation] = True
        cache.queue[0] += 1
        cache.queue[cache.queue[0]] = slot * cache.is_requested.shape[1] + permutation
