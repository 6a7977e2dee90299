"""A loss that the user defines by its derivatives. Its baseline and metric follow from those."""

import numpy as np

from harness.boosting.losses import NO_KERNEL, DerivativeFunction, Loss
from harness.boosting.runtime.array_types import FloatArray

_MAX_BASELINE_ITERATIONS = 5  # of line searches; one output needs a single one
_MAX_BRACKET_DOUBLINGS = 200
_N_QUADRATURE_NODES = 16


class CustomLoss(Loss):
    """The task's default loss supplies the number of outputs and the inverse link."""

    kernel_id = NO_KERNEL
    is_built_in = False

    def __init__(self, function: DerivativeFunction, default_loss: Loss) -> None:
        self._function, self._default_loss = function, default_loss
        self.n_classes, self.n_outputs = default_loss.n_classes, default_loss.n_outputs
        self._baseline = np.zeros(self.n_outputs)

    def compute_baseline(self, y: FloatArray, weights: FloatArray) -> FloatArray:
        """Find the constant at which the gradients sum to zero, by line searches from 0."""
        baseline = np.zeros(self.n_outputs)
        for _ in range(1 if self.n_outputs == 1 else _MAX_BASELINE_ITERATIONS):
            gradients, hessians = self.compute_derivatives(baseline[:, None].repeat(len(y), 1), y)
            require_finite_derivatives(gradients, hessians)
            direction = -(gradients @ weights) / (hessians @ weights + 1e-12)
            if not direction.any():
                break
            direction /= np.abs(direction).max()
            baseline = baseline + direction * self._search_line(baseline, direction, y, weights)
        self._baseline = baseline
        return baseline

    def apply_inverse_link(self, scores: FloatArray) -> FloatArray:
        return self._default_loss.apply_inverse_link(scores)

    def compute_metric(self, scores: FloatArray, y: FloatArray, weights: FloatArray) -> float:
        """Return the mean loss minus the baseline's: the gradient's integral along the segment."""
        nodes, node_weights = np.polynomial.legendre.leggauss(_N_QUADRATURE_NODES)
        displacements, row_losses = scores - self._baseline[:, None], np.zeros(len(y))
        for node, node_weight in zip((nodes + 1) / 2, node_weights / 2, strict=True):
            gradients, _ = self.compute_derivatives(
                self._baseline[:, None] + node * displacements, y
            )
            row_losses += node_weight * (gradients * displacements).sum(axis=0)
        return float(np.average(row_losses, weights=weights))

    def compute_derivatives(
        self, scores: FloatArray, y: FloatArray
    ) -> tuple[FloatArray, FloatArray]:
        """Return the user's gradients and Hessians in the shape of `scores`. They may overflow."""
        user_scores = scores[0] if self.n_outputs == 1 else scores.T
        with np.errstate(over="ignore", invalid="ignore"):
            gradients, hessians = (np.asarray(a, float) for a in self._function(y, user_scores))
        if not gradients.shape == hessians.shape == user_scores.shape:
            raise ValueError(
                "The loss function must return two arrays of the scores' shape, "
                f"{user_scores.shape}, not {gradients.shape} and {hessians.shape}."
            )
        if (hessians < 0).any():
            raise ValueError("The loss function must return no negative Hessian.")
        return gradients.T.reshape(scores.shape), hessians.T.reshape(scores.shape)

    def _search_line(
        self, origin: FloatArray, direction: FloatArray, y: FloatArray, weights: FloatArray
    ) -> float:
        """Return the distance along the descent `direction` at which the loss stops falling."""
        from scipy.optimize import brentq  # imported here because it adds 0.4 s to start-up

        def compute_slope(distance: float) -> float:
            scores = (origin + distance * direction)[:, None].repeat(len(y), 1)
            slope = direction @ self.compute_derivatives(scores, y)[0] @ weights
            return float(np.nan_to_num(slope, nan=np.finfo(float).max))

        low, high = 0.0, 1.0
        if compute_slope(low) >= 0:  # `origin` is the minimum, up to rounding
            return 0.0
        for _ in range(_MAX_BRACKET_DOUBLINGS):
            if compute_slope(high) >= 0:
                return float(brentq(compute_slope, low, high, xtol=1e-12 * high, disp=False))
            low, high = high, 2 * high
        raise ValueError(
            "The loss function has no minimum: its gradients keep one sign for every constant "
            "score. Return the gradient of the loss with respect to the score, as in `scores - y`."
        )


def require_finite_derivatives(gradients: FloatArray, hessians: FloatArray) -> None:
    if not (np.isfinite(gradients).all() and np.isfinite(hessians).all()):
        raise ValueError("The loss function must return finite gradients and Hessians.")
