"""The split rules: the paper's cosine similarity, and the second-order (Newton) gain.

For each leaf, supporting model and side of a split, Δ = G / (W + λ) is estimated on the model's
training prefix. Both rules are functions of Σ Δ·G and Σ Δ²·W over its evaluation segment.
"""

from typing import NamedTuple

import numpy as np

from harness.boosting.runtime.array_types import KernelFloatArray, PackedSumArray
from harness.boosting.runtime.jit import kernel


class ScoreConstants(NamedTuple):
    gradient_unit: np.float32
    weight_unit: np.float32
    prefix_l2: np.float32
    evaluation_l2: np.float32  # λ for the Newton gain, 0 for the cosine


@kernel
def accumulate_split_scores(
    prefix_histogram: PackedSumArray,
    evaluation_histogram: PackedSumArray,
    total_index: int,
    constants: ScoreConstants,
    sums: KernelFloatArray,
) -> None:
    """Add one leaf's Σ Δ·G and Σ Δ²·W, for the split at every bin.

    prefix_histogram, evaluation_histogram: cumulative int64 (width,); the same in Plain mode
    total_index: a bin that holds the node's total
    sums: float32 (2, width) or wider, updated
    """
    products, squares = sums[0], sums[1]
    prefix_total = prefix_histogram[total_index]
    evaluation_total = evaluation_histogram[total_index]
    for i in range(len(prefix_histogram)):
        prefix, evaluation = prefix_histogram[i], evaluation_histogram[i]
        left_product, left_square = _score_child(prefix, evaluation, constants)
        right_product, right_square = _score_child(
            prefix_total - prefix, evaluation_total - evaluation, constants
        )
        products[i] += left_product + right_product
        squares[i] += left_square + right_square


@kernel
def finalize_split_scores(
    products: KernelFloatArray, squares: KernelFloatArray, uses_hessians: bool
) -> None:
    """Overwrite `products` with the scores. Both arrays are float32 (width,).

    The score is the signed square root of twice the Newton gain, or the cosine times |G|. In Plain
    mode, 2 Σ Δ·G - Σ Δ²·(H + λ) equals G² / (H + λ).
    """
    if uses_hessians:
        for i in range(len(products)):
            twice_gain = np.float32(2) * products[i] - squares[i]
            products[i] = np.copysign(np.sqrt(abs(twice_gain)), twice_gain)
    else:
        for i in range(len(products)):
            products[i] /= np.sqrt(squares[i] + np.float32(1e-30))


@kernel
def _score_child(
    prefix_sum: int, evaluation_sum: int, constants: ScoreConstants
) -> tuple[np.float32, np.float32]:
    prefix_gradient, prefix_weight = _unpack_sum(prefix_sum, constants)
    evaluation_gradient, evaluation_weight = _unpack_sum(evaluation_sum, constants)
    delta = prefix_gradient / (prefix_weight + constants.prefix_l2)
    return delta * evaluation_gradient, delta * delta * (
        evaluation_weight + constants.evaluation_l2
    )


@kernel
def _unpack_sum(packed: int, constants: ScoreConstants) -> tuple[np.float32, np.float32]:
    gradient = np.float32(np.int32(packed >> 32)) * constants.gradient_unit
    return gradient, np.float32(np.int32(packed)) * constants.weight_unit
