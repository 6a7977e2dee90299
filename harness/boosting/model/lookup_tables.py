"""Prediction-time target statistics: a table from category tuples to bins for each combination."""

from typing import NamedTuple

import numpy as np

from harness.boosting.features.hashing import BUCKETS_PER_KEY, find_bucket, hash_rows
from harness.boosting.runtime.array_types import (
    BinArray,
    CodeArray,
    CombinationArray,
    CountArray,
    HashArray,
    UnsignedIndexArray,
)
from harness.boosting.runtime.jit import entry_point


class LookupTables(NamedTuple):
    """The tables of all combinations, concatenated. Id 0 of each is for unseen tuples."""

    combination_features: CombinationArray  # (n_combinations, max_combination_size)
    n_features: CountArray  # (n_combinations,): how many of its statistics the trees use
    n_keys: CountArray  # (n_combinations,)
    keys: HashArray  # (n_keys.sum(),)
    bins: BinArray  # (n_keys @ n_features,): for each feature, the bin of each id


def build_hash_index(tables: LookupTables) -> UnsignedIndexArray:
    """Return the concatenated hash buckets that map each table's keys to their ids."""
    buckets = np.zeros(BUCKETS_PER_KEY * len(tables.keys), np.uint32)
    stops = np.cumsum(tables.n_keys)
    for start, stop in zip(stops - tables.n_keys, stops, strict=True):
        table_buckets = buckets[BUCKETS_PER_KEY * start : BUCKETS_PER_KEY * stop]
        _insert_keys(tables.keys[start:stop], table_buckets)
    return buckets


@entry_point
def _insert_keys(keys_by_id: HashArray, buckets: UnsignedIndexArray) -> None:
    """Insert uint64 (n_keys,) into the zeroed uint32 (BUCKETS_PER_KEY * n_keys,)."""
    for key_id in range(1, len(keys_by_id)):
        buckets[find_bucket(keys_by_id[key_id], buckets, keys_by_id)] = key_id


@entry_point
def look_up_statistics(
    tables: LookupTables,
    buckets: UnsignedIndexArray,
    codes: CodeArray,
    scratch: HashArray,
    bins: BinArray,
) -> None:
    """Write the bins of every target statistic that the model uses.

    buckets: uint32, from `build_hash_index`
    codes: int32 (n_categorical, n_rows)
    scratch: uint64 (n_rows,); holds each row's key, then its id
    bins: uint8 (tables.n_features.sum(), n_rows), output
    """
    key_offset = bin_offset = feature = 0
    for combination in range(len(tables.combination_features)):
        n_keys = tables.n_keys[combination]
        key_stop = key_offset + n_keys
        keys_by_id = tables.keys[key_offset:key_stop]
        table_buckets = buckets[BUCKETS_PER_KEY * key_offset : BUCKETS_PER_KEY * key_stop]
        hash_rows(codes, tables.combination_features[combination], scratch)
        for row in range(len(scratch)):
            scratch[row] = table_buckets[find_bucket(scratch[row], table_buckets, keys_by_id)]
        for _ in range(tables.n_features[combination]):
            bins_by_id, feature_bins = tables.bins[bin_offset:], bins[feature]
            for row in range(len(scratch)):
                feature_bins[row] = bins_by_id[scratch[row]]
            bin_offset, feature = bin_offset + n_keys, feature + 1
        key_offset = key_stop
