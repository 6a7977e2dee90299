"""Loss functions: the baseline, derivatives, metric and inverse link of each.

A built-in loss is a subclass of `Loss` and a branch of the kernel `compute_derivatives`.
Raw scores have the shape (n_outputs, n_rows) throughout.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import ClassVar, NamedTuple

import numpy as np
from scipy import special

from harness.boosting.runtime.array_types import FloatArray, KernelFloatArray
from harness.boosting.runtime.jit import kernel
from harness.stats.metrics import compute_log_losses

DerivativeFunction = Callable[[FloatArray, FloatArray], tuple[FloatArray, FloatArray]]

# Branches of `compute_derivatives`. An integer keeps one compiled signature for all losses.
_SQUARED_ERROR_KERNEL, _BINOMIAL_KERNEL, _MULTINOMIAL_KERNEL, NO_KERNEL = range(4)
_ONE = np.float32(1)


class TargetScaling(NamedTuple):
    """The affine map from the engine's units to the user's: `offset + scale * value`."""

    offset: float
    scale: float

    def standardize_values(self, values: FloatArray) -> FloatArray:
        return (values - self.offset) / self.scale

    def restore_values(self, values: FloatArray) -> FloatArray:
        return self.offset + self.scale * values


IDENTITY_SCALING = TargetScaling(0.0, 1.0)


def fit_standard_scaling(y: FloatArray, weights: FloatArray) -> TargetScaling:
    """Return the weighted mean and standard deviation of `y`."""
    magnitude = float(np.abs(y).max()) or 1.0  # divided out, so that squares cannot overflow
    mean = np.average(y / magnitude, weights=weights)
    deviation = np.sqrt(np.average((y / magnitude - mean) ** 2, weights=weights))
    return TargetScaling(float(mean * magnitude), float(deviation * magnitude) or 1.0)


class Loss(ABC):
    """The interface of an objective, for training and prediction."""

    kernel_id: ClassVar[int]
    is_built_in: ClassVar[bool] = True
    clips_newton_steps: ClassVar[bool] = False  # for losses whose Hessian can be near zero

    n_classes: int | None = None  # None in regression
    n_outputs: int = 1

    def fit_target_scaling(self, y: FloatArray, weights: FloatArray) -> TargetScaling:
        """Return the scaling under which the engine trains on `y`."""
        return IDENTITY_SCALING

    @abstractmethod
    def compute_baseline(self, y: FloatArray, weights: FloatArray) -> FloatArray:
        """Return the constant raw scores (n_outputs,) that minimize the loss."""

    @abstractmethod
    def apply_inverse_link(self, scores: FloatArray) -> FloatArray:
        """Return values (n_rows,), or class probabilities (n_rows, n_classes)."""

    @abstractmethod
    def compute_metric(self, scores: FloatArray, y: FloatArray, weights: FloatArray) -> float:
        """Return the weighted mean loss that early stopping minimizes."""


class SquaredError(Loss):
    kernel_id = _SQUARED_ERROR_KERNEL

    def fit_target_scaling(self, y: FloatArray, weights: FloatArray) -> TargetScaling:
        return fit_standard_scaling(y, weights)

    def compute_baseline(self, y: FloatArray, weights: FloatArray) -> FloatArray:
        return np.array([np.average(y, weights=weights)])

    def apply_inverse_link(self, scores: FloatArray) -> FloatArray:
        return np.asarray(scores[0])

    def compute_metric(self, scores: FloatArray, y: FloatArray, weights: FloatArray) -> float:
        return float(np.average((scores[0] - y) ** 2, weights=weights))


class _LogLoss(Loss):
    """`y` holds class indices."""

    clips_newton_steps = True
    n_classes: int

    def compute_metric(self, scores: FloatArray, y: FloatArray, weights: FloatArray) -> float:
        row_losses = compute_log_losses(y.astype(np.intp), self.apply_inverse_link(scores))
        return float(np.average(row_losses, weights=weights))

    def _compute_log_class_weights(self, y: FloatArray, weights: FloatArray) -> FloatArray:
        return np.log(np.bincount(y.astype(np.intp), weights, self.n_classes) + 1e-6)


class BinomialLogLoss(_LogLoss):
    """The one raw score is the log-odds of class 1."""

    kernel_id = _BINOMIAL_KERNEL
    n_classes = 2

    def compute_baseline(self, y: FloatArray, weights: FloatArray) -> FloatArray:
        return np.diff(self._compute_log_class_weights(y, weights))

    def apply_inverse_link(self, scores: FloatArray) -> FloatArray:
        return np.asarray(special.expit(np.concatenate([-scores, scores]))).T


class MultinomialLogLoss(_LogLoss):
    kernel_id = _MULTINOMIAL_KERNEL

    def __init__(self, n_classes: int) -> None:
        self.n_classes = self.n_outputs = n_classes

    def compute_baseline(self, y: FloatArray, weights: FloatArray) -> FloatArray:
        log_weights = self._compute_log_class_weights(y, weights)
        return np.asarray(log_weights - log_weights.mean())

    def apply_inverse_link(self, scores: FloatArray) -> FloatArray:
        return np.asarray(special.softmax(scores, axis=0)).T


def create_default_loss(n_classes: int | None) -> Loss:
    """Return logloss, or squared error if `n_classes` is None."""
    if n_classes is None:
        return SquaredError()
    return BinomialLogLoss() if n_classes == 2 else MultinomialLogLoss(n_classes)


@kernel
def compute_derivatives(
    kernel_id: int,
    y: KernelFloatArray,
    weights: KernelFloatArray,
    scores: KernelFloatArray,
    gradients: KernelFloatArray,
    hessians: KernelFloatArray,
    offset: int,
) -> None:
    """Write the weighted gradients and Hessians of a built-in loss. A custom loss is a no-op.

    y, weights: float32 (n_rows,)
    scores, gradients, hessians: float32 (n_outputs, n_positions); the rows start at `offset`
    """
    rows = slice(offset, offset + len(y))
    score, gradient, hessian = scores[0, rows], gradients[0, rows], hessians[0, rows]
    if kernel_id == _SQUARED_ERROR_KERNEL:
        for i in range(len(y)):
            gradient[i] = weights[i] * (score[i] - y[i])
            hessian[i] = weights[i]
    elif kernel_id == _BINOMIAL_KERNEL:
        for i in range(len(y)):
            probability = _ONE / (_ONE + _approximate_exp(-score[i]))
            gradient[i] = weights[i] * (probability - y[i])
            hessian[i] = weights[i] * probability * (_ONE - probability)
    elif kernel_id == _MULTINOMIAL_KERNEL:
        normalizers = hessian  # scratch space until class 0, which is written last
        for i in range(len(y)):
            normalizers[i] = 0
        for output in range(len(scores)):
            score, exponentials = scores[output, rows], gradients[output, rows]
            for i in range(len(y)):
                exponentials[i] = _approximate_exp(score[i])
                normalizers[i] += exponentials[i]
        for output in range(len(scores) - 1, -1, -1):
            gradient, hessian = gradients[output, rows], hessians[output, rows]
            for i in range(len(y)):
                probability = gradient[i] / normalizers[i]
                gradient[i] = weights[i] * (probability - np.float32(y[i] == np.float32(output)))
                hessian[i] = weights[i] * probability * (_ONE - probability)


@kernel
def _approximate_exp(x: np.float32) -> np.float32:
    """Return exp(x) to six digits, by range reduction and a Taylor series. It vectorizes."""
    x = min(max(x, np.float32(-40)), np.float32(40))
    exponent = np.floor(x * np.float32(1 / np.log(2)) + np.float32(0.5))
    remainder = x - exponent * np.float32(np.log(2))
    series = _ONE + remainder * np.float32(1 / 6)
    series = _ONE + remainder * np.float32(1 / 5) * series
    series = _ONE + remainder * np.float32(1 / 4) * series
    series = _ONE + remainder * np.float32(1 / 3) * series
    series = _ONE + remainder * np.float32(1 / 2) * series
    power_of_two = np.int32((np.int32(exponent) + 127) << 23).view(np.float32)
    return (_ONE + remainder * series) * power_of_two  # type: ignore[no-any-return]
