"""The paper's Algorithm 3. Every thread of a parallel region runs it, in lockstep."""

from typing import NamedTuple

import numpy as np

from harness.boosting.features.combination_cache import CombinationCache, request_statistics
from harness.boosting.features.feature_matrix import compute_requested_statistics
from harness.boosting.runtime.array_types import CombinationArray, FloatArray, RecordArray
from harness.boosting.runtime.jit import entry_point, kernel
from harness.boosting.runtime.threads import ThreadContext, wait_at_barrier
from harness.boosting.training.leaf_estimation import add_tree_to_models, write_final_leaf_values
from harness.boosting.training.supporting_models import SupportingModels, update_derivatives
from harness.boosting.tree.grower import TreeGrower, grow_tree
from harness.boosting.tree.grown_trees import NO_SLOT, GrownTrees


class BoostingState(NamedTuple):
    """Everything that persists from one round to the next."""

    grower: TreeGrower
    models: SupportingModels
    learning_rates: FloatArray  # (max_rounds,)
    earlier_rate_sums: FloatArray  # (max_rounds,): the sum of the rates before each round


@entry_point
def run_boosting(
    context: ThreadContext, state: BoostingState, trees: GrownTrees, first_round: int
) -> None:
    """Algorithm 3: fill `trees`, which are the rounds from `first_round` on.

    Barriers: one before each tree, which publishes the derivatives.
    """
    grower, models, features = state.grower, state.models, state.grower.features
    if first_round == 0:
        for block in range(context.thread_index, len(models.blocks), context.n_threads):
            update_derivatives(models, block)

    for tree in range(len(trees.depths)):
        round_index = first_round + tree
        # The score noise decays once the learning rates sum to the logarithm of the row count.
        noise_divisor = 1 + np.exp(state.earlier_rate_sums[round_index]) / features.bins.shape[2]
        wait_at_barrier(context)
        grow_tree(context, grower, trees, tree, round_index, noise_divisor)

        # A row's leaf depends on its target statistics, which differ by permutation.
        splits = trees.splits[tree, : trees.depths[tree]]
        if context.thread_index == 0:
            _register_combinations(features.cache, splits, trees.combination_features[tree])
        compute_requested_statistics(context, features, grower.scratch)

        learning_rate = state.learning_rates[round_index]
        add_tree_to_models(context, models, features.bins, splits, learning_rate)
        if context.thread_index == 0:
            n_leaves = 1 << len(splits)
            write_final_leaf_values(models, n_leaves, learning_rate, trees.leaf_values[tree])


@kernel
def _register_combinations(
    cache: CombinationCache, splits: RecordArray, combination_features: CombinationArray
) -> None:
    """Request each split's statistics for every permutation, and record its combination. Serial.

    splits: (depth,) of GROWN_SPLIT_DTYPE
    combination_features: int32 (max_depth, max_combination_size), output
    """
    for level in range(len(splits)):
        slot = splits[level]["slot"]
        if slot != NO_SLOT:
            for permutation in range(cache.is_requested.shape[1]):
                request_statistics(cache, slot, permutation)
            for index in range(combination_features.shape[1]):
                combination_features[level, index] = cache.combination_features[slot, index]
