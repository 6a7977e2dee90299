"""The split search of one level: score every candidate's bins, and select the best split."""

from typing import NamedTuple

import numpy as np

from harness.boosting.features.feature_matrix import FeatureMatrix
from harness.boosting.features.training_data import TrainingData
from harness.boosting.resolved_parameters import TrainingParameters
from harness.boosting.runtime.array_types import (
    BinArray,
    KernelFloatArray,
    PackedSumArray,
    RecordArray,
)
from harness.boosting.runtime.jit import kernel
from harness.boosting.runtime.rng import derive_seed
from harness.boosting.runtime.threads import ThreadContext, claim_task, wait_at_barrier
from harness.boosting.tree.candidates import (
    Candidates,
    compute_max_group_width,
    contains_key,
    insert_key,
)
from harness.boosting.tree.grown_trees import NO_SLOT
from harness.boosting.tree.histogram import GROUP_SIZE, compute_histogram
from harness.boosting.tree.sampling import Sample, SampleScales
from harness.boosting.tree.split_scores import (
    ScoreConstants,
    accumulate_split_scores,
    finalize_split_scores,
)

_N_NOISE_OFFSETS = 1 << 14


class SplitSearch(NamedTuple):
    l2_regularization: float
    min_split_gain: float  # in the engine's units
    random_strength: float
    combination_penalty: float
    normals: KernelFloatArray  # precomputed draws; each candidate reads from a random offset
    max_nodes: int
    cached_histograms: PackedSumArray  # kept from level to level, for the groups within the budget
    scratch_histograms: PackedSumArray  # (n_threads, max_nodes * max_width), for the other groups
    score_sums: KernelFloatArray  # (n_threads, 2, max_width)


def allocate_split_search(
    data: TrainingData,
    sample: Sample,
    candidates: Candidates,
    n_threads: int,
    cache_bytes: float,
    parameters: TrainingParameters,
    rng: np.random.Generator,
) -> SplitSearch:
    """Allocate the search's buffers, with at most `cache_bytes` of cached histograms."""
    max_nodes, max_width = len(sample.is_right_larger), compute_max_group_width(data)
    cache_length = min(max_nodes * max_width * len(candidates.groups), int(cache_bytes) // 8)
    target_scale = data.target_scaling.scale
    return SplitSearch(
        l2_regularization=parameters.l2_regularization,
        min_split_gain=parameters.min_split_gain / target_scale / target_scale,
        random_strength=parameters.random_strength,
        combination_penalty=parameters.combination_penalty,
        normals=rng.standard_normal(_N_NOISE_OFFSETS + 256, np.float32),
        max_nodes=max_nodes,
        cached_histograms=np.empty(cache_length, np.int64),
        scratch_histograms=np.empty((n_threads, max_nodes * max_width), np.int64),
        score_sums=np.empty((n_threads, 2, max_width), np.float32),
    )


@kernel
def score_candidates(
    context: ThreadContext,
    search: SplitSearch,
    candidates: Candidates,
    sample: Sample,
    bins: BinArray,
    scales: SampleScales,
    level: int,
    noise_scale: float,
    noise_seed: int,
) -> None:
    """Write each candidate's best bin, score and gain, with one task per group.

    bins: uint8 (n_features, n_rows), in the sample's permutation
    Barriers: the caller needs one immediately before, which resets the task counter. There is one
    on exit.
    """
    n_nodes, sums = sample.n_segments << level, search.score_sums[context.thread_index]
    n_groups = candidates.length[0] // GROUP_SIZE
    constants = ScoreConstants(
        gradient_unit=np.float32(scales.gradient_unit),
        weight_unit=np.float32(scales.weight_unit),
        prefix_l2=np.float32(search.l2_regularization + 1e-9),
        evaluation_l2=np.float32(search.l2_regularization if sample.uses_hessians else 0.0),
    )
    while True:
        # The newest groups have no parent histograms and take longest, so they are claimed first.
        group_index = n_groups - 1 - claim_task(context)
        if group_index < 0:
            break
        group = candidates.records[group_index * GROUP_SIZE : (group_index + 1) * GROUP_SIZE]
        group_layout = candidates.groups[group_index]
        width, offset = group_layout["width"], group_layout["offset"]
        is_cached = (offset + width) * search.max_nodes <= len(search.cached_histograms)
        buffer = search.scratch_histograms[context.thread_index]
        if is_cached:
            buffer = search.cached_histograms[offset * search.max_nodes :]
        histogram = buffer[: n_nodes * width]
        has_parents = is_cached and group_layout["level"] < level
        compute_histogram(histogram, width, bins, group, sample, has_parents)

        for i in range(width):
            sums[0, i] = sums[1, i] = 0
        total_index = group[0]["n_bins"] - 1
        for node in range(0, n_nodes, sample.segments_per_model):
            prefix = histogram[node * width : (node + 1) * width]
            evaluation = histogram[(node + sample.segments_per_model - 1) * width :]
            if prefix[total_index] != 0:
                accumulate_split_scores(prefix, evaluation, total_index, constants, sums)
        finalize_split_scores(sums[0, :width], sums[1, :width], sample.uses_hessians)

        for index in range(GROUP_SIZE):
            candidate = group[index]
            noise_offset = derive_seed(noise_seed, group_index * GROUP_SIZE + index)
            normals = search.normals[noise_offset % _N_NOISE_OFFSETS :]
            first_bin = candidate["bin_offset"]
            scores = sums[0, first_bin : first_bin + candidate["n_bins"]]
            _select_best_bin(candidate, scores, normals, np.float32(noise_scale))
    wait_at_barrier(context)


@kernel
def select_best_split(
    search: SplitSearch,
    candidates: Candidates,
    features: FeatureMatrix,
    n_leaves: int,
    split: RecordArray,
) -> bool:
    """Write the best candidate to the record `split`. Serial.

    Return False if its gain is 0, or does not exceed a positive `min_split_gain` per new leaf.
    """
    records, slots = candidates.records[: candidates.length[0]], features.cache.slots
    max_categories = 1
    for i in range(len(records)):
        if records[i]["slot"] != NO_SLOT:
            max_categories = max(max_categories, slots[records[i]["slot"]]["n_categories"])
    best_index, best_score = -1, -np.inf
    for i in range(len(records)):
        candidate, score, slot = records[i], records[i]["score"], records[i]["slot"]
        if candidate["is_padding"] or score <= best_score:
            continue
        if slot != NO_SLOT and not contains_key(
            candidates.used_keys, _hash_lookup_table(features, candidate)
        ):
            # A new lookup table with many categories costs memory and overfits: penalize it.
            relative_size = slots[slot]["n_categories"] / max_categories
            score -= abs(score) * (1 - (1 + relative_size) ** -search.combination_penalty)
        if score > best_score:
            best_index, best_score = i, score
    if best_index < 0 or records[best_index]["gain"] == 0:
        return False
    best = records[best_index]
    if search.min_split_gain > 0 and best["gain"] <= search.min_split_gain * n_leaves:
        return False
    if best["slot"] != NO_SLOT:
        insert_key(candidates.used_keys, slots[best["slot"]]["key"])
        insert_key(candidates.used_keys, _hash_lookup_table(features, best))
    split["feature"], split["slot"] = best["feature"], best["slot"]
    split["statistic"], split["gain"] = best["statistic"], best["gain"]
    if best["is_one_hot"]:
        split["low"] = split["high"] = best["best_bin"]
    else:
        split["low"], split["high"] = best["best_bin"] + 1, 255
    return True


@kernel
def _hash_lookup_table(features: FeatureMatrix, candidate: RecordArray) -> int:
    """Return one key for all target statistics of a combination, and another for its frequency."""
    is_frequency = np.int64(candidate["statistic"] == features.features_per_slot - 1)
    return derive_seed(features.cache.slots[candidate["slot"]]["key"], is_frequency)  # type: ignore[arg-type]


@kernel
def _select_best_bin(
    candidate: RecordArray,
    scores: KernelFloatArray,
    normals: KernelFloatArray,
    noise_scale: np.float32,
) -> None:
    """Write the candidate's best bin, score and gain.

    Independent noise perturbs the choice among bins and the choice among candidates.

    scores: float32 (n_bins,); the last is the score without a split
    normals: float32 (n_bins,) or longer
    """
    best_bin, best_score = 0, np.float32(-np.inf)
    for bin_index in range(len(scores) - 1):
        noisy_score = scores[bin_index] + noise_scale * normals[bin_index]
        if noisy_score > best_score:
            best_bin, best_score = bin_index, noisy_score
    score, unsplit_score = np.float64(scores[best_bin]), np.float64(scores[-1])
    candidate["best_bin"] = best_bin
    candidate["score"] = score + noise_scale * normals[len(scores) - 1]
    candidate["gain"] = (score * abs(score) - unsplit_score * abs(unsplit_score)) / 2
