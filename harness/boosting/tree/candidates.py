"""The candidate features of one tree, with the paper's greedy feature combinations.

The root's candidates are single features. Each split on a target statistic adds its combination
extended by every other categorical feature. Candidates stay until the tree is complete, in groups
of GROUP_SIZE that share one histogram. All kernels here are serial: call them on one thread.
"""

import math
from typing import NamedTuple

import numpy as np

from harness.boosting.features.combination_cache import acquire_slot, request_statistics
from harness.boosting.features.feature_matrix import FeatureMatrix
from harness.boosting.features.training_data import TrainingData
from harness.boosting.resolved_parameters import TrainingParameters
from harness.boosting.runtime.array_types import (
    CombinationArray,
    CountArray,
    IndexArray,
    MaskArray,
    RecordArray,
)
from harness.boosting.runtime.jit import kernel
from harness.boosting.runtime.rng import (
    COMBINATION_SAMPLE_STREAM,
    FEATURE_SAMPLE_STREAM,
    derive_seed,
    draw_uniform,
)
from harness.boosting.tree.grown_trees import NO_SLOT
from harness.boosting.tree.histogram import GROUP_SIZE

_SIMD_WIDTH = 16

_CANDIDATE_DTYPE = np.dtype(
    [
        ("feature", "i8"),  # these three as in GROWN_SPLIT_DTYPE
        ("slot", "i8"),
        ("statistic", "i8"),
        ("n_bins", "i8"),
        ("is_one_hot", "i8"),
        ("bin_offset", "i8"),  # within a node's row of the group's histogram
        ("is_padding", "i8"),  # a copy that only completes its group
        ("best_bin", "i8"),
        ("score", "f8"),
        ("gain", "f8"),
    ]
)
_GROUP_DTYPE = np.dtype(
    [
        ("width", "i8"),  # bins per node
        ("offset", "i8"),  # the sum of the earlier groups' widths
        ("level", "i8"),  # at which the group was added
    ]
)


class Candidates(NamedTuple):
    records: RecordArray  # (max_groups * GROUP_SIZE,) of _CANDIDATE_DTYPE
    groups: RecordArray  # (max_groups,) of _GROUP_DTYPE
    length: CountArray  # (1,): the number of records in use
    n_bins: CountArray  # (n_static,)
    is_one_hot: MaskArray  # (n_static,)
    feature_fraction: float
    max_new_combinations: int
    max_reused_combinations: int
    used_keys: IndexArray  # a hash set of the combinations and lookup tables in the model


def count_max_combinations(data: TrainingData, parameters: TrainingParameters) -> int:
    """Return an upper bound on the combinations that are candidates in one tree."""
    if parameters.max_combination_size == 1 or len(data.codes) == 0:
        return 0
    max_per_split = parameters.max_new_combinations + parameters.max_reused_combinations
    return min(len(data.codes) - 1, max_per_split) * (parameters.max_depth - 1)


def compute_max_group_width(data: TrainingData) -> int:
    """Return an upper bound on the bins per node of one group."""
    max_bins = max(
        int(data.n_bins.max(initial=0)), int(data.statistics.formulas["max_bin"].max()) + 1
    )
    return GROUP_SIZE * max_bins + _SIMD_WIDTH


def allocate_candidates(data: TrainingData, parameters: TrainingParameters) -> Candidates:
    n_slots = len(data.codes) + count_max_combinations(data, parameters)
    max_candidates = len(data.static_bins) + n_slots * data.statistics.n_features
    max_groups = max_candidates // GROUP_SIZE + parameters.max_depth + 1
    return Candidates(
        records=np.zeros(max_groups * GROUP_SIZE, _CANDIDATE_DTYPE),
        groups=np.zeros(max_groups, _GROUP_DTYPE),
        length=np.zeros(1, np.int64),
        n_bins=data.n_bins,
        is_one_hot=data.is_one_hot,
        feature_fraction=parameters.feature_fraction,
        max_new_combinations=parameters.max_new_combinations,
        max_reused_combinations=parameters.max_reused_combinations,
        used_keys=np.zeros(3 * parameters.max_rounds * parameters.max_depth + 1, np.int64),
    )


@kernel
def reset_root_candidates(
    candidates: Candidates, features: FeatureMatrix, permutation: int, round_index: int, seed: int
) -> None:
    """Replace the candidates by `feature_fraction` of the single features (selection sampling)."""
    candidates.length[0] = 0
    n_features = features.n_static + len(features.n_categories)
    n_remaining = int(np.ceil(candidates.feature_fraction * n_features))
    seed = derive_seed(seed, FEATURE_SAMPLE_STREAM)
    for feature in range(n_features):
        if draw_uniform(seed, feature) * (n_features - feature) >= n_remaining:
            continue
        n_remaining -= 1
        if feature < features.n_static:
            candidate = _append_candidate(candidates, feature, NO_SLOT, 0)
            candidate["n_bins"] = candidates.n_bins[feature]
            candidate["is_one_hot"] = candidates.is_one_hot[feature]
        else:
            slot = feature - features.n_static
            _append_slot_candidates(candidates, features, slot, permutation, round_index)
    _finalize_groups(candidates, 0, 0)


@kernel
def add_combination_candidates(
    candidates: Candidates,
    features: FeatureMatrix,
    splits: RecordArray,
    permutation: int,
    round_index: int,
    seed: int,
) -> None:
    """Extend the combination of `splits[-1]` by each other categorical feature, within limits.

    splits: (level,) of GROWN_SPLIT_DTYPE, the tree so far
    """
    cache, parent_slot, level = features.cache, splits[-1]["slot"], len(splits)
    if parent_slot == NO_SLOT or cache.combination_features[parent_slot, -1] >= 0:
        return
    first_new_index, n_categorical = candidates.length[0], len(features.n_categories)
    n_new, n_reused = candidates.max_new_combinations, candidates.max_reused_combinations
    seed = derive_seed(derive_seed(seed, COMBINATION_SAMPLE_STREAM), level)
    start, stride = 0, 1
    if n_new < n_categorical:  # only some are taken, so visit them in a random order
        start = seed % n_categorical
        stride = _draw_coprime_stride(n_categorical, derive_seed(seed, 0))
    for step in range(n_categorical):
        feature = (start + step * stride) % n_categorical
        key = _hash_extended_combination(cache.combination_features[parent_slot], feature)
        if key == 0:
            continue
        if contains_key(candidates.used_keys, key) and n_reused > 0:
            n_reused -= 1
        elif n_new > 0:
            n_new -= 1
        else:
            continue
        slot = acquire_slot(cache, n_categorical, key, parent_slot, feature)
        if cache.slots[slot]["last_tree"] != round_index:  # otherwise it is a candidate already
            _append_slot_candidates(candidates, features, slot, permutation, round_index)
    _finalize_groups(candidates, first_new_index, level)


@kernel
def contains_key(hash_set: IndexArray, key: int) -> bool:
    """Return whether the int64 open-addressing `hash_set` holds the non-negative `key`."""
    return hash_set[_probe_key(hash_set, key)] != 0  # type: ignore[no-any-return]


@kernel
def insert_key(hash_set: IndexArray, key: int) -> None:
    """Add `key` to int64 (n_buckets,). It is stored as `key + 1`; 0 marks an empty bucket."""
    hash_set[_probe_key(hash_set, key)] = key + 1


@kernel
def _probe_key(hash_set: IndexArray, key: int) -> int:
    """Return the bucket of `key` in int64 (n_buckets,), or the first empty one."""
    bucket = key % len(hash_set)
    while hash_set[bucket] != 0 and hash_set[bucket] != key + 1:
        bucket = (bucket + 1) % len(hash_set)
    return bucket


@kernel
def _hash_extended_combination(combination: CombinationArray, new_feature: int) -> int:
    """Return an order-independent hash of both; 0 if `combination` contains `new_feature`.

    combination: int32 (max_combination_size,)
    """
    key = derive_seed(1, new_feature)
    for feature in combination:
        if feature == new_feature:
            return 0
        if feature >= 0:
            key ^= derive_seed(1, int(feature))
    return key


@kernel
def _draw_coprime_stride(length: int, seed: int) -> int:
    """Return a random stride that visits each index modulo `length` exactly once."""
    stride = 1 + seed % length
    while math.gcd(stride, length) != 1:
        stride += 1
    return stride


@kernel
def _append_candidate(
    candidates: Candidates, feature: int, slot: int, statistic: int
) -> RecordArray:
    candidate = candidates.records[candidates.length[0]]
    candidates.length[0] += 1
    candidate["feature"], candidate["slot"], candidate["statistic"] = feature, slot, statistic
    candidate["is_one_hot"] = candidate["is_padding"] = False
    return candidate  # type: ignore[no-any-return]


@kernel
def _append_slot_candidates(
    candidates: Candidates, features: FeatureMatrix, slot: int, permutation: int, round_index: int
) -> None:
    features.cache.slots[slot]["last_tree"] = round_index
    request_statistics(features.cache, slot, permutation)
    for statistic in range(features.features_per_slot):
        feature = features.n_static + slot * features.features_per_slot + statistic
        candidate = _append_candidate(candidates, feature, slot, statistic)
        candidate["n_bins"] = features.statistics.max_frequency_bin + 1
        if statistic < len(features.statistics.formulas):
            candidate["n_bins"] = features.statistics.formulas[statistic]["max_bin"] + 1


@kernel
def _finalize_groups(candidates: Candidates, first_index: int, level: int) -> None:
    """Pad the candidates from `first_index` on to whole groups, and set the histogram offsets."""
    records, groups = candidates.records, candidates.groups
    while candidates.length[0] % GROUP_SIZE:
        records[candidates.length[0]] = records[candidates.length[0] - 1]
        records[candidates.length[0]]["is_padding"] = True
        candidates.length[0] += 1
    for group in range(first_index // GROUP_SIZE, candidates.length[0] // GROUP_SIZE):
        width = 0
        for i in range(group * GROUP_SIZE, (group + 1) * GROUP_SIZE):
            records[i]["bin_offset"] = width
            width += records[i]["n_bins"]
        groups[group]["width"] = width + -width % _SIMD_WIDTH
        groups[group]["level"] = level
        groups[group]["offset"] = 0
        if group > 0:
            groups[group]["offset"] = groups[group - 1]["offset"] + groups[group - 1]["width"]
