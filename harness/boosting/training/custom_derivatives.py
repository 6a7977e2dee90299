"""The steps of a custom loss that run in Python, between trees: derivatives and backtracking."""

import numpy as np

from harness.boosting.custom_loss import CustomLoss, require_finite_derivatives
from harness.boosting.features.training_data import TrainingData
from harness.boosting.runtime.array_types import FloatArray, IndexArray, KernelFloatArray
from harness.boosting.training.supporting_models import SupportingModels

_MAX_HALVINGS = 60


class CustomDerivativeUpdater:
    """Keeps the supporting models' derivatives current for a custom loss."""

    def __init__(
        self, loss: CustomLoss, data: TrainingData, models: SupportingModels, orders: IndexArray
    ) -> None:
        blocks = models.blocks
        rows = np.concatenate([orders[b["permutation"], b["start"] : b["stop"]] for b in blocks])
        block_lengths = blocks["stop"] - blocks["start"]
        self._loss, self._models = loss, models
        self._y, self._weights = data.y[rows], data.weights[rows]
        self._position_models = np.repeat(blocks["model"], block_lengths)
        self._is_prefix = np.repeat(blocks["is_prefix"], block_lengths).astype(bool)
        # The kernels' float32 scores would lose small updates to a target far from 0.
        self._scores = data.baseline_prediction[:, None].repeat(len(rows), axis=1)
        gradients, hessians = loss.compute_derivatives(self._scores, self._y)
        if not hessians.any():
            raise ValueError(
                "The loss function's Hessian is 0 on every row, so a Newton step is undefined. "
                "Return a positive Hessian: for absolute error, 1 / max(|scores - y|, epsilon)."
            )
        self._store_derivatives(gradients, hessians)

    def finish_tree(self, leaf_values: KernelFloatArray) -> None:
        """Halve each leaf's update until it does not overshoot, then update the derivatives.

        A Newton step is unbounded where the Hessian is small, as under a Poisson or Huber loss.
        `leaf_values` (n_outputs, max_leaves) are those of the new tree, and are corrected in place.
        """
        models = self._models
        n_models, n_outputs, max_leaves = models.score_updates.shape
        updates = models.score_updates.transpose(1, 0, 2).reshape(n_outputs, -1).astype(float)
        model_leaves = self._position_models * max_leaves + models.leaves

        def compute_slopes(weighted_gradients: np.ndarray, row_updates: FloatArray) -> FloatArray:
            """Return each model's and leaf's directional derivative along its update."""
            with np.errstate(over="ignore", invalid="ignore"):
                products = np.where(self._is_prefix, (weighted_gradients * row_updates).sum(0), 0)
            return np.bincount(model_leaves, products, n_models * max_leaves)

        for _ in range(_MAX_HALVINGS):
            row_updates = updates[:, model_leaves]
            gradients, hessians = self._loss.compute_derivatives(
                self._scores + row_updates, self._y
            )
            old_slopes = compute_slopes(models.gradients, row_updates)
            new_slopes = compute_slopes(gradients * self._weights, row_updates)
            overshoots = ~(new_slopes <= np.abs(old_slopes) / 2)  # also where it overflowed
            if not overshoots.any():
                break
            updates[:, overshoots] /= 2
        self._scores += row_updates
        self._store_derivatives(gradients, hessians)
        is_used = np.bincount(model_leaves, minlength=n_models * max_leaves) > 0
        leaf_values[:] = models.final_weights @ (updates * is_used).reshape(n_outputs, n_models, -1)

    def _store_derivatives(self, gradients: FloatArray, hessians: FloatArray) -> None:
        require_finite_derivatives(gradients, hessians)
        self._models.gradients[:] = gradients * self._weights
        self._models.hessians[:] = hessians * self._weights
