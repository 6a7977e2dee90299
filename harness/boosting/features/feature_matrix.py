"""The binned features that trees split on, stored in each permutation's row order.

The static features come first. Each slot of the combination cache then owns `features_per_slot`
features, which are computed lazily for one permutation at a time.
"""

from typing import NamedTuple

import numpy as np

from harness.boosting.features.combination_cache import (
    CombinationCache,
    allocate_combination_cache,
)
from harness.boosting.features.hashing import (
    BUCKETS_PER_KEY,
    assign_hashed_ids,
    assign_mixed_radix_ids,
    hash_rows,
)
from harness.boosting.features.permutations import Permutations
from harness.boosting.features.target_statistics import (
    StatisticDefinitions,
    accumulate_category_sums,
    accumulate_row_statistics,
    bin_frequency,
    bin_statistic,
    count_nonempty_categories,
    is_first_use_of_target,
)
from harness.boosting.features.training_data import TrainingData
from harness.boosting.parameters import StatisticKind
from harness.boosting.runtime.array_types import (
    BinArray,
    CodeArray,
    CombinationArray,
    CountArray,
    HashArray,
    IndexArray,
    PackedSumArray,
    QuantizedTargetArray,
    QuantizedWeightArray,
    UnsignedIndexArray,
)
from harness.boosting.runtime.jit import kernel
from harness.boosting.runtime.threads import ThreadContext, claim_task, wait_at_barrier

_MAX_CACHED_COMBINATIONS = 4096  # `acquire_slot` is a linear search


class FeatureMatrix(NamedTuple):
    bins: BinArray  # (n_permutations, n_static + n_slots * features_per_slot, n_rows)
    n_static: int
    features_per_slot: int
    codes: CodeArray  # (n_permutations, n_categorical, n_rows)
    n_categories: CountArray  # (n_categorical,)
    targets: QuantizedTargetArray  # (n_permutations, n_targets, n_rows)
    weights: QuantizedWeightArray  # (n_permutations, n_rows), or no columns if unweighted
    groups: IndexArray  # (n_permutations, n_rows), or no columns without groups
    source_ranges: IndexArray  # (n_permutations, 2); see `Permutations`
    statistics: StatisticDefinitions
    cache: CombinationCache


class StatisticScratch(NamedTuple):
    """Per-thread buffers (n_threads, size) for the statistics of one combination."""

    keys: HashArray
    keys_by_id: HashArray
    buckets: UnsignedIndexArray
    ids: UnsignedIndexArray
    category_sums: PackedSumArray
    row_sums: PackedSumArray


def allocate_statistic_scratch(data: TrainingData, n_threads: int) -> StatisticScratch:
    """Allocate for the worst case, in which every row has its own category tuple."""
    n_rows = data.n_rows if len(data.codes) else 0
    shape = (n_threads, n_rows + 2)
    return StatisticScratch(
        keys=np.empty(shape, np.uint64),
        keys_by_id=np.zeros(shape, np.uint64),
        buckets=np.empty((n_threads, BUCKETS_PER_KEY * n_rows), np.uint32),
        ids=np.empty(shape, np.uint32),
        category_sums=np.empty(shape, np.int64),
        row_sums=np.empty(shape, np.int64),
    )


def allocate_feature_matrix(
    data: TrainingData,
    permutations: Permutations,
    max_combination_size: int,
    max_combinations_per_tree: int,
    cache_bytes: float,
) -> FeatureMatrix:
    """Allocate slots within `cache_bytes`, but at least `max_combinations_per_tree` of them."""
    n_permutations, n_rows = permutations.orders.shape
    n_static, n_categorical = len(data.static_bins), len(data.codes)
    per_slot, n_slots = data.statistics.n_features, n_categorical
    if max_combinations_per_tree:
        n_within_budget = int(cache_bytes / (n_permutations * per_slot * n_rows))
        n_slots += max(min(n_within_budget, _MAX_CACHED_COMBINATIONS), max_combinations_per_tree)
    orders = permutations.orders
    features = FeatureMatrix(
        bins=np.empty((n_permutations, n_static + n_slots * per_slot, n_rows), np.uint8),
        n_static=n_static,
        features_per_slot=per_slot,
        codes=np.empty((n_permutations, *data.codes.shape), np.int32),
        n_categories=data.n_categories,
        targets=np.empty((n_permutations, *data.statistic_targets.shape), np.uint8),
        weights=data.statistic_weights[orders[:, : len(data.statistic_weights)]],
        groups=np.empty((n_permutations, 0), np.int64)
        if data.groups is None
        else data.groups[orders],
        source_ranges=permutations.source_ranges,
        statistics=data.statistics,
        cache=allocate_combination_cache(
            n_slots, n_categorical, max_combination_size, n_permutations
        ),
    )
    for index, order in enumerate(permutations.orders):
        data.static_bins.take(order, axis=1, out=features.bins[index, :n_static], mode="clip")
        data.codes.take(order, axis=1, out=features.codes[index], mode="clip")
        data.statistic_targets.take(order, axis=1, out=features.targets[index], mode="clip")
    return features


@kernel
def compute_requested_statistics(
    context: ThreadContext, features: FeatureMatrix, scratch: StatisticScratch
) -> None:
    """Compute the slots in the cache's queue, one task per slot and permutation.

    Barriers: one on entry, which publishes thread 0's requests, and one on exit, which publishes
    the bins.
    """
    wait_at_barrier(context)
    cache, statistics, n_rows = features.cache, features.statistics, features.bins.shape[2]
    thread = context.thread_index
    ids, row_sums = scratch.ids[thread, :n_rows], scratch.row_sums[thread, :n_rows]
    while True:
        task = claim_task(context)
        if task >= cache.queue[0]:
            break
        slot, permutation = divmod(cache.queue[1 + task], len(features.bins))
        combination, targets = cache.combination_features[slot], features.targets[permutation]
        codes, weights = features.codes[permutation], features.weights[permutation]
        groups = features.groups[permutation]
        n_ids = _assign_ids(codes, combination, features.n_categories, scratch, thread)
        category_sums = scratch.category_sums[thread, :n_ids]
        source_range = features.source_ranges[permutation]
        source_rows = slice(source_range[0], source_range[1])
        bins = features.bins[permutation, features.n_static + slot * features.features_per_slot :]
        for statistic in range(len(statistics.formulas)):
            if is_first_use_of_target(statistics, statistic):
                target = targets[statistics.formulas[statistic]["target"]]
                accumulate_row_statistics(
                    statistics.kind,
                    ids,
                    target,
                    weights,
                    groups,
                    source_rows,
                    category_sums,
                    row_sums,
                )
            bin_statistic(row_sums, statistics, statistic, bins[statistic])
        if statistics.kind != StatisticKind.ORDERED or len(weights):
            # A frequency uses no target, so it counts all rows, each once.
            accumulate_category_sums(ids, targets[0], weights[:0], category_sums)
        for row in range(n_rows):
            row_sums[row] = category_sums[ids[row]]
        bin_frequency(row_sums, statistics, 1, bins[len(statistics.formulas)])
        cache.slots[slot]["n_categories"] = count_nonempty_categories(category_sums)
    wait_at_barrier(context)
    if thread == 0:
        cache.queue[0] = 0


@kernel
def _assign_ids(
    codes: CodeArray,
    combination: CombinationArray,
    n_categories: CountArray,
    scratch: StatisticScratch,
    thread: int,
) -> int:
    """Write each row's tuple id to `scratch.ids[thread]`; return an exclusive bound on the ids.

    codes: int32 (n_categorical, n_rows)
    combination: int32 (max_combination_size,)
    n_categories: int32 (n_categorical,)
    """
    n_rows = codes.shape[1]
    ids, keys = scratch.ids[thread, :n_rows], scratch.keys[thread, :n_rows]
    n_possible_tuples = 1.0
    for feature in combination:
        if feature >= 0:
            n_possible_tuples *= n_categories[feature]
    if n_possible_tuples <= n_rows:
        assign_mixed_radix_ids(codes, combination, n_categories, ids)
        return int(n_possible_tuples)
    hash_rows(codes, combination, keys)
    return assign_hashed_ids(keys, scratch.buckets[thread], scratch.keys_by_id[thread], ids)
