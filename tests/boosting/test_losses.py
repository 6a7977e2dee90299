import numba
import numpy as np
import pytest
from scipy.special import expit, softmax

from harness.boosting.losses import compute_derivatives, create_default_loss


@numba.njit
def run_kernel(kernel_id, y, weights, scores):
    gradients, hessians = np.empty_like(scores), np.empty_like(scores)
    compute_derivatives(kernel_id, y, weights, scores, gradients, hessians, 0)
    return gradients, hessians


@pytest.mark.parametrize("n_classes", [2, 4])
def test_logloss_derivatives_match_scipy(n_classes):
    rng, loss = np.random.default_rng(0), create_default_loss(n_classes)
    scores = rng.normal(0, 8, (loss.n_outputs, 500)).astype(np.float32)
    y, weights = rng.integers(n_classes, size=500).astype(np.float32), rng.random(500, np.float32)
    gradients, hessians = run_kernel(loss.kernel_id, y, weights, scores)
    probabilities = softmax(scores, axis=0) if n_classes > 2 else expit(scores)
    indicators = y == np.arange(n_classes)[:, None] if n_classes > 2 else y
    np.testing.assert_allclose(gradients, weights * (probabilities - indicators), atol=2e-6)
    np.testing.assert_allclose(hessians, weights * probabilities * (1 - probabilities), atol=2e-6)


@pytest.mark.parametrize("n_classes", [None, 2, 4])
def test_baseline_minimizes_metric(n_classes):
    rng, loss = np.random.default_rng(0), create_default_loss(n_classes)
    y, weights = rng.integers(n_classes or 50, size=200).astype(float), rng.random(200)
    scores = loss.compute_baseline(y, weights)[:, None].repeat(200, axis=1)
    minimum = loss.compute_metric(scores, y, weights)
    for perturbation in rng.normal(0, 0.05, (10, loss.n_outputs, 1)):
        assert loss.compute_metric(scores + perturbation, y, weights) > minimum
