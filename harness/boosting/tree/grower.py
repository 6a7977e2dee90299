"""The paper's Algorithm 2: choose the splits of one oblivious tree, level by level."""

from typing import NamedTuple

from harness.boosting.features.feature_matrix import (
    FeatureMatrix,
    StatisticScratch,
    compute_requested_statistics,
)
from harness.boosting.runtime.jit import kernel
from harness.boosting.runtime.rng import PERMUTATION_STREAM, SCORE_NOISE_STREAM, derive_seed
from harness.boosting.runtime.threads import ThreadContext, wait_at_barrier
from harness.boosting.tree.candidates import (
    Candidates,
    add_combination_candidates,
    reset_root_candidates,
)
from harness.boosting.tree.grown_trees import GrownTrees
from harness.boosting.tree.partition import partition_rows, select_smaller_children
from harness.boosting.tree.sampling import Sample, draw_sample
from harness.boosting.tree.splitting import SplitSearch, score_candidates, select_best_split


class TreeGrower(NamedTuple):
    """The buffers and parameters that persist from tree to tree."""

    features: FeatureMatrix
    scratch: StatisticScratch
    sample: Sample
    candidates: Candidates
    search: SplitSearch
    first_learning_permutation: int
    seed: int


@kernel
def grow_tree(
    context: ThreadContext,
    grower: TreeGrower,
    trees: GrownTrees,
    tree: int,
    round_index: int,
    noise_divisor: float,
) -> None:
    """Algorithm 2: write `trees.splits[tree]` and `trees.depths[tree]`.

    Barriers: the caller needs one after the last update of the derivatives. Every return follows
    a barrier, so all threads see the finished splits.
    """
    features, sample, candidates = grower.features, grower.sample, grower.candidates
    seed, splits = derive_seed(grower.seed, round_index), trees.splits[tree]
    # One random permutation orders both the target statistics and the supporting models.
    first = grower.first_learning_permutation
    permutation = first + derive_seed(seed, PERMUTATION_STREAM) % (len(features.bins) - first)
    bins = features.bins[permutation]
    scales = draw_sample(context, sample, permutation, seed)
    noise_scale = grower.search.random_strength * scales.gradient_rms / noise_divisor
    is_main_thread = context.thread_index == 0

    for level in range(len(splits)):
        if is_main_thread and level == 0:
            reset_root_candidates(candidates, features, permutation, round_index, seed)
        elif is_main_thread:
            add_combination_candidates(
                candidates, features, splits[:level], permutation, round_index, seed
            )
        compute_requested_statistics(context, features, grower.scratch)
        noise_seed = derive_seed(derive_seed(seed, SCORE_NOISE_STREAM), level)
        score_candidates(
            context, grower.search, candidates, sample, bins, scales, level, noise_scale, noise_seed
        )

        split, n_leaves, is_last_level = splits[level], 1 << level, level == len(splits) - 1
        if is_main_thread and select_best_split(
            grower.search, candidates, features, n_leaves, split
        ):
            trees.depths[tree] += 1
            if not is_last_level:
                select_smaller_children(sample, bins[split["feature"]], split, n_leaves)
        wait_at_barrier(context)
        if trees.depths[tree] == level or is_last_level:
            return
        partition_rows(context, sample, bins[split["feature"]], split, n_leaves)
