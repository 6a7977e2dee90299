"""The paper's supporting models M: their scores and derivatives on the training rows.

A model is fitted on a training prefix of one permutation. In Ordered mode it also predicts an
evaluation segment of equal length, whose targets it has never used; the prefixes double, so there
are O(log n) models. In Plain mode the prefix is all rows. A model's rows are divided into blocks,
the unit of parallel work.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from harness.boosting.features.permutations import Permutations
from harness.boosting.features.training_data import TrainingData
from harness.boosting.losses import compute_derivatives
from harness.boosting.resolved_parameters import TrainingParameters
from harness.boosting.runtime.array_types import (
    FloatArray,
    IndexArray,
    KernelFloatArray,
    LeafIndexArray,
    RecordArray,
)
from harness.boosting.runtime.jit import kernel
from harness.boosting.tree.sampling import MAX_BLOCK_ROWS, GradientSource

N_ACCUMULATORS = 4  # independent sums per leaf, which break the dependency between adjacent rows
NO_SEGMENT = -1  # for a block that takes no part in the split search

_MIN_PREFIX_ROWS = 100
_MAX_SINGLE_BLOCK_ROWS = 512

_BLOCK_DTYPE = np.dtype(
    [
        ("model", "i8"),
        ("permutation", "i8"),
        ("start", "i8"),  # the block's range of positions in the permutation
        ("stop", "i8"),
        ("offset", "i8"),  # its first position in the scores and derivatives
        ("is_prefix", "i8"),
        ("segment", "i8"),  # 0 in Plain mode; 2j and 2j + 1 for model j in Ordered mode
    ]
)


class SupportingModels(NamedTuple):
    """All supporting models of all permutations."""

    loss_kernel_id: int
    l2_regularization: float
    n_newton_steps: int
    clips_newton_steps: bool
    blocks: RecordArray  # (n_blocks,) of _BLOCK_DTYPE, sorted by model
    first_blocks: IndexArray  # (n_models + 1,)
    final_weights: FloatArray  # (n_models,): each model's weight in the final leaf values
    y: KernelFloatArray  # (n_permutations, n_rows)
    weights: KernelFloatArray  # (n_permutations, n_rows)
    scores: KernelFloatArray  # (n_outputs, n_positions): every model's rows, concatenated
    gradients: KernelFloatArray  # (n_outputs, n_positions), times the sample weights
    hessians: KernelFloatArray  # (n_outputs, n_positions), likewise
    leaves: LeafIndexArray  # (n_positions,), in the current tree
    leaf_sums: KernelFloatArray  # (n_blocks, n_outputs, max_leaves * N_ACCUMULATORS * 2)
    leaf_values: KernelFloatArray  # (n_models, n_outputs, max_leaves), before shrinkage
    score_updates: KernelFloatArray  # (n_models, n_outputs, max_leaves), of the current step


class _ModelRows(NamedTuple):
    permutation: int
    n_prefix_rows: int
    n_rows: int
    prefix_segment: int
    evaluation_segment: int


def compute_prefix_lengths(n_rows: int, max_prefixes: int) -> list[int]:
    """Return doubling lengths that end at `n_rows`. Rows before the first enter no split score."""
    min_length = max(1, min(_MIN_PREFIX_ROWS, n_rows // 50))
    lengths = [n_rows, (n_rows + 1) // 2]
    while lengths[-1] // 2 >= min_length and len(lengths) <= max_prefixes:
        lengths.append((lengths[-1] + 1) // 2)
    return lengths[::-1]


def allocate_supporting_models(
    data: TrainingData,
    permutations: Permutations,
    n_validation_rows: int,
    parameters: TrainingParameters,
) -> SupportingModels:
    """Initialize every model to the baseline. The validation rows take the last positions."""
    models = _list_models(permutations, n_validation_rows, parameters)
    blocks = _divide_into_blocks(models)
    n_positions, n_outputs = sum(model.n_rows for model in models), data.loss.n_outputs
    is_final = np.arange(len(models)) == 0
    if parameters.averages_permutations:  # only of the models that are fitted on all rows
        is_final = np.array([m.n_prefix_rows == permutations.n_fitted_rows[0] for m in models])
    max_leaves = 2**parameters.max_depth
    return SupportingModels(
        loss_kernel_id=data.loss.kernel_id,
        l2_regularization=parameters.l2_regularization,
        n_newton_steps=parameters.n_newton_steps,
        clips_newton_steps=data.loss.clips_newton_steps,
        blocks=blocks,
        first_blocks=np.searchsorted(blocks["model"], np.arange(len(models) + 1)),
        final_weights=is_final / is_final.sum(),
        y=data.y.astype(np.float32)[permutations.orders],
        weights=data.weights.astype(np.float32)[permutations.orders],
        scores=data.baseline_prediction.astype(np.float32)[:, None].repeat(n_positions, axis=1),
        gradients=np.zeros((n_outputs, n_positions), np.float32),
        hessians=np.zeros((n_outputs, n_positions), np.float32),
        leaves=np.zeros(n_positions, np.uint16),
        leaf_sums=np.zeros((len(blocks), n_outputs, max_leaves * N_ACCUMULATORS * 2), np.float32),
        leaf_values=np.zeros((len(models), n_outputs, max_leaves), np.float32),
        score_updates=np.zeros((len(models), n_outputs, max_leaves), np.float32),
    )


def create_gradient_source(models: SupportingModels) -> GradientSource:
    """Return the view of `models` that the split search samples from."""
    searched = models.blocks[models.blocks["segment"] != NO_SEGMENT]
    blocks = searched.reshape(len(np.unique(searched["permutation"])), -1)
    # Permutation 0 has no such blocks if there are learning permutations: its row is never read.
    blocks = np.concatenate([blocks[: len(models.y) - len(blocks)], blocks])
    return GradientSource(blocks, models.gradients, models.hessians, models.weights)


def _list_models(
    permutations: Permutations, n_validation_rows: int, parameters: TrainingParameters
) -> list[_ModelRows]:
    models = []
    for permutation, n_rows in enumerate(permutations.n_fitted_rows.tolist()):
        is_learning = permutation >= permutations.first_learning
        is_ordered = is_learning and parameters.is_ordered_boosting
        if is_ordered:
            lengths = compute_prefix_lengths(n_rows, parameters.max_prefixes)
            for j, (n_prefix_rows, n_model_rows) in enumerate(pairwise(lengths)):
                models.append(
                    _ModelRows(permutation, n_prefix_rows, n_model_rows, 2 * j, 2 * j + 1)
                )
        n_predicted = n_validation_rows if permutation == len(permutations.orders) - 1 else 0
        if n_predicted or not is_ordered:
            segment = 0 if is_learning and not is_ordered else NO_SEGMENT
            models.append(
                _ModelRows(permutation, n_rows, n_rows + n_predicted, segment, NO_SEGMENT)
            )
    return models


def _divide_into_blocks(models: list[_ModelRows]) -> RecordArray:
    blocks, offset = [], 0
    for index, model in enumerate(models):
        for low, high, is_prefix, segment in (
            (0, model.n_prefix_rows, True, model.prefix_segment),
            (model.n_prefix_rows, model.n_rows, False, model.evaluation_segment),
        ):
            n_blocks = 1
            if high - low > _MAX_SINGLE_BLOCK_ROWS:  # an even count balances two threads
                n_blocks = 2 * -(-(high - low) // (2 * MAX_BLOCK_ROWS))
            for start, stop in pairwise(
                np.unique(np.linspace(low, high, n_blocks + 1).astype(int))
            ):
                blocks.append(
                    (index, model.permutation, start, stop, offset + start, is_prefix, segment)
                )
        offset += model.n_rows
    return np.array(blocks, _BLOCK_DTYPE)


@kernel
def update_derivatives(models: SupportingModels, block_index: int) -> None:
    """Recompute one block's gradients and Hessians from its scores."""
    block = models.blocks[block_index]
    permutation, rows = block["permutation"], slice(block["start"], block["stop"])
    compute_derivatives(
        models.loss_kernel_id,
        models.y[permutation, rows],
        models.weights[permutation, rows],
        models.scores,
        models.gradients,
        models.hessians,
        block["offset"],
    )
