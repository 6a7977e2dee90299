"""Per-row losses and aggregate metrics.

In classification, `targets` holds (n_rows,) class indices. `probabilities` has shape
(n_rows, n_classes), or (n_rows,) for the positive class of a binary task.
"""

from collections.abc import Callable

import numpy as np

MIN_PROBABILITY = 1e-15  # keeps the logloss finite


def compute_log_losses(targets: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """Return each row's negative log probability of its true class."""
    true_class_probabilities = _to_class_matrix(probabilities)[np.arange(len(targets)), targets]
    return -np.log(np.maximum(true_class_probabilities, MIN_PROBABILITY))


def compute_zero_one_losses(targets: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """Return 1.0 for each row whose most probable class is wrong, and 0.0 for the others."""
    return (_to_class_matrix(probabilities).argmax(axis=1) != targets).astype(np.float64)


ROW_LOSS_FUNCTIONS: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "logloss": compute_log_losses,
    "zero_one": compute_zero_one_losses,
}


def compute_auc(targets: np.ndarray, probabilities: np.ndarray) -> float:
    """Return the one-vs-rest ROC AUC, macro-averaged over the classes that occur in `targets`.

    The result is NaN if fewer than two classes occur.
    """
    from sklearn.metrics import roc_auc_score  # slow to import

    classes = np.unique(targets)
    if len(classes) < 2:
        return np.nan
    if probabilities.ndim == 1:
        return float(roc_auc_score(targets, probabilities))
    # `multi_class="ovr"` would reject targets in which a class is missing.
    class_aucs = [roc_auc_score(targets == label, probabilities[:, label]) for label in classes]
    return float(np.mean(class_aucs))


def compute_regression_metrics(targets: np.ndarray, predictions: np.ndarray) -> dict[str, float]:
    """Return the root mean squared error and the mean absolute error, by metric name."""
    errors = predictions - targets
    return {"rmse": float(np.sqrt(np.mean(errors**2))), "mae": float(np.abs(errors).mean())}


def compute_classification_metrics(
    targets: np.ndarray, probabilities: np.ndarray
) -> dict[str, float]:
    """Return the mean of each loss in `ROW_LOSS_FUNCTIONS` and the AUC, by metric name."""
    mean_losses = {
        name: float(compute_losses(targets, probabilities).mean())
        for name, compute_losses in ROW_LOSS_FUNCTIONS.items()
    }
    return mean_losses | {"auc": compute_auc(targets, probabilities)}


def _to_class_matrix(probabilities: np.ndarray) -> np.ndarray:
    """Return `probabilities` with shape (n_rows, n_classes)."""
    if probabilities.ndim == 1:
        return np.column_stack([1 - probabilities, probabilities])
    return probabilities
