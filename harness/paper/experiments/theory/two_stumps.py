"""The setting of Theorem 1: y = c1·x1 + c2·x2 on Bernoulli(½) features, fitted by two stumps.

The first stump splits on x1 and the second on x2, with learning rate 1. An empty leaf is 0.

X             bool (n_repeats, n_rows, 2): one sample per repeat
coefficients  float (2,): c1 and c2
model         float (n_repeats, 2, 2): leaf values by repeat, stump and leaf
"""

import numpy as np

STUMP_COUNT = 2


def fit_plain(samples: tuple[np.ndarray, np.ndarray], coefficients: np.ndarray) -> np.ndarray:
    """Return the model of plain boosting, with an X for each stump. Both may be the same array."""
    model = np.zeros((len(samples[0]), STUMP_COUNT, 2))
    for stump, X in enumerate(samples):
        residuals = X @ coefficients - _predict_rows(model[:, None], X)
        model[:, stump] = _compute_prefix_leaf_values(X[..., stump], residuals)[:, -1]
    return model


def fit_algorithm_1(X: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
    """Return the last supporting model of Algorithm 1, where model i is fitted to the first i rows.

    The rows are independent draws, so their given order is a random permutation.
    """
    n_repeats, n_rows, _ = X.shape
    models = np.zeros((n_repeats, n_rows + 1, STUMP_COUNT, 2))
    for stump in range(STUMP_COUNT):
        # Each row is predicted by the model of the rows before it.
        residuals = X @ coefficients - _predict_rows(models[:, :-1], X)
        models[:, 1:, stump] = _compute_prefix_leaf_values(X[..., stump], residuals)
    return models[:, -1]


def compute_shift(model: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
    """Return b per repeat: error(x) = b·(x2 - ½) + terms without x2. Theorem 1 gives its mean."""
    return model[:, 1, 1] - model[:, 1, 0] - coefficients[1]


def compute_offset(model: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
    """Return the error per repeat, averaged over the four values of x."""
    return (model.sum(axis=(1, 2)) - coefficients.sum()) / 2


def _predict_rows(models: np.ndarray, X: np.ndarray) -> np.ndarray:
    """Return (n_repeats, n_rows) predictions of `models`, shaped (n_repeats, n_rows or 1, 2, 2)."""
    return np.where(X, models[..., 1], models[..., 0]).sum(axis=-1)


def _compute_prefix_leaf_values(feature: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    """Return each leaf's mean residual over every prefix of the rows: (n_repeats, n_rows, 2)."""
    is_in_leaf = np.stack([~feature, feature], axis=-1)
    residual_sums = np.cumsum(is_in_leaf * residuals[..., None], axis=1)
    return residual_sums / np.maximum(np.cumsum(is_in_leaf, axis=1), 1)
