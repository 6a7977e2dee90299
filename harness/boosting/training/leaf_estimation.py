"""Leaf estimation: Newton steps on each supporting model's own training prefix."""

import numpy as np

from harness.boosting.model.oblivious_tree import assign_leaves
from harness.boosting.runtime.array_types import (
    BinArray,
    KernelFloatArray,
    LeafIndexArray,
    RecordArray,
)
from harness.boosting.runtime.jit import kernel
from harness.boosting.runtime.threads import ThreadContext, wait_at_barrier
from harness.boosting.training.supporting_models import (
    N_ACCUMULATORS,
    SupportingModels,
    update_derivatives,
)

# Limits for a loss that clips its Newton steps, in raw score units.
_MAX_SCORE_UPDATE = 3.0  # of a tree with one step, after shrinkage
_MAX_REPEATED_STEP = 1.0  # of each of several steps


@kernel
def add_tree_to_models(
    context: ThreadContext,
    models: SupportingModels,
    bins: BinArray,
    splits: RecordArray,
    learning_rate: float,
) -> None:
    """Fit `models.leaf_values` for the given splits, and update the scores and derivatives.

    bins: uint8 (n_permutations, n_features, n_rows)
    splits: (depth,) records with SPLIT_FIELDS
    Barriers: two per Newton step, after the leaf sums and after the leaf values. A thread keeps
    its blocks from step to step. The caller needs a barrier before the derivatives are read.
    """
    n_leaves, n_outputs = 1 << len(splits), len(models.scores)
    for step in range(models.n_newton_steps):
        for index in range(context.thread_index, len(models.blocks), context.n_threads):
            block = models.blocks[index]
            positions = slice(block["offset"], block["offset"] + block["stop"] - block["start"])
            leaves = models.leaves[positions]
            if step == 0:
                assign_leaves(bins[block["permutation"]], splits, block["start"], leaves)
            if block["is_prefix"]:
                for output in range(n_outputs):
                    _sum_derivatives_by_leaf(
                        leaves,
                        models.gradients[output, positions],
                        models.hessians[output, positions],
                        models.leaf_sums[index, output, : n_leaves * N_ACCUMULATORS * 2],
                    )
        wait_at_barrier(context)
        for model in range(context.thread_index, len(models.final_weights), context.n_threads):
            for output in range(n_outputs):
                _take_newton_step(models, model, output, n_leaves, step, learning_rate)
        wait_at_barrier(context)
        for index in range(context.thread_index, len(models.blocks), context.n_threads):
            block = models.blocks[index]
            positions = slice(block["offset"], block["offset"] + block["stop"] - block["start"])
            leaves = models.leaves[positions]
            for output in range(n_outputs):
                scores = models.scores[output, positions]
                score_updates = models.score_updates[block["model"], output]
                for i in range(len(leaves)):
                    scores[i] += score_updates[leaves[i]]
            update_derivatives(models, index)


@kernel
def write_final_leaf_values(
    models: SupportingModels, n_leaves: int, learning_rate: float, leaf_values: KernelFloatArray
) -> None:
    """Add the models' leaf values, weighted by `final_weights` and shrunk. Serial.

    leaf_values: float32 (n_outputs, max_leaves), zero on entry
    """
    for model in range(len(models.final_weights)):
        factor = models.final_weights[model] * learning_rate
        if factor == 0:
            continue
        for output in range(len(leaf_values)):
            for leaf in range(n_leaves):
                leaf_values[output, leaf] += factor * models.leaf_values[model, output, leaf]


@kernel
def _sum_derivatives_by_leaf(
    leaves: LeafIndexArray,
    gradients: KernelFloatArray,
    hessians: KernelFloatArray,
    sums: KernelFloatArray,
) -> None:
    """Write leaf j's gradient sum to `sums[2j]` and its Hessian sum to `sums[2j + 1]`.

    leaves: uint16 (n_rows,)
    gradients, hessians: float32 (n_rows,)
    sums: float32 (n_leaves * N_ACCUMULATORS * 2,), output and scratch
    """
    for index in range(len(sums)):
        sums[index] = 0
    for i in range(len(leaves)):
        offset = np.uint64(2 * (leaves[i] * N_ACCUMULATORS + (i & (N_ACCUMULATORS - 1))))
        gradient, hessian = sums[offset] + gradients[i], sums[offset + np.uint64(1)] + hessians[i]
        sums[offset], sums[offset + np.uint64(1)] = gradient, hessian
    for index in range(len(sums) // N_ACCUMULATORS):
        total = np.float32(0)
        for accumulator in range(N_ACCUMULATORS):
            total += sums[2 * (index // 2 * N_ACCUMULATORS + accumulator) + index % 2]
        sums[index] = total


@kernel
def _take_newton_step(
    models: SupportingModels,
    model: int,
    output: int,
    n_leaves: int,
    step: int,
    learning_rate: float,
) -> None:
    """Add -G / (H + λ) to each leaf value of one model, and write its score updates."""
    limit = np.inf
    if models.clips_newton_steps:
        is_single_step = models.n_newton_steps == 1
        limit = _MAX_SCORE_UPDATE / learning_rate if is_single_step else _MAX_REPEATED_STEP
    # Earlier steps apply in full; the last one shrinks the total by the learning rate.
    shrinkage = learning_rate if step == models.n_newton_steps - 1 else 1.0
    for leaf in range(n_leaves):
        gradient = hessian = 0.0
        for block in range(models.first_blocks[model], models.first_blocks[model + 1]):
            gradient += models.leaf_sums[block, output, 2 * leaf]  # 0 outside the prefix
            hessian += models.leaf_sums[block, output, 2 * leaf + 1]
        newton_step = -gradient / (hessian + models.l2_regularization + 1e-12)
        previous_value = models.leaf_values[model, output, leaf] if step else 0.0
        value = previous_value + min(max(newton_step, -limit), limit)
        models.leaf_values[model, output, leaf] = value
        models.score_updates[model, output, leaf] = shrinkage * value - previous_value
