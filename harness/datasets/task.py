"""The prediction tasks and their metrics."""

from enum import StrEnum

import numpy as np

from harness.stats.metrics import compute_classification_metrics, compute_regression_metrics


class Task(StrEnum):
    """The type of a dataset's target."""

    BINARY = "binary"
    MULTICLASS = "multiclass"
    REGRESSION = "regression"

    @property
    def loss_name(self) -> str:
        """The key, in `compute_metrics`, of the loss that ranks models."""
        return "rmse" if self is Task.REGRESSION else "logloss"

    def compute_metrics(self, targets: np.ndarray, predictions: np.ndarray) -> dict[str, float]:
        """Return this task's metrics of `predictions` against `targets`, by metric name."""
        if self is Task.REGRESSION:
            return compute_regression_metrics(targets, predictions)
        return compute_classification_metrics(targets, predictions)
