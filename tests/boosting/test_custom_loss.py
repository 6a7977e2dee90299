"""Losses that the user defines by their derivatives."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, softmax

from harness.boosting import PAPER_SETTINGS, OrderedBoostingClassifier, OrderedBoostingRegressor
from tests.boosting.samples import make_mixed_table

CATEGORY = np.arange(3000) % 3
X = CATEGORY[:, None]


def compute_binomial_derivatives(y, scores):
    return expit(scores) - y, expit(scores) * (1 - expit(scores))


def compute_multinomial_derivatives(y, scores):
    probabilities = softmax(scores, axis=1)
    return probabilities - np.eye(3)[y.astype(int)], probabilities * (1 - probabilities)


def compute_poisson_derivatives(y, scores):
    return np.exp(scores) - y, np.exp(scores)


def compute_huber_derivatives(y, scores):
    return np.clip(scores - y, -1, 1), (np.abs(scores - y) < 1).astype(float)


def compute_absolute_derivatives(y, scores):
    return np.sign(scores - y), 1 / np.maximum(np.abs(scores - y), 1e-3)


@pytest.mark.parametrize("start_from_mean", [False, True])
@pytest.mark.parametrize("boosting", ["ordered", "plain"])
@pytest.mark.parametrize(
    ("n_classes", "loss"), [(2, compute_binomial_derivatives), (3, compute_multinomial_derivatives)]
)
def test_custom_logloss_matches_built_in(n_classes, loss, boosting, start_from_mean):
    X, y = make_mixed_table(400, n_classes)
    parameters = PAPER_SETTINGS | {"n_estimators": 5, "max_depth": 3, "boosting": boosting}
    parameters["start_from_mean"] = start_from_mean
    custom = OrderedBoostingClassifier(**parameters, loss=loss).fit(X, y)
    built_in = OrderedBoostingClassifier(**parameters).fit(X, y)
    assert_allclose(custom.predict_proba(X), built_in.predict_proba(X), atol=1e-5)


@pytest.mark.parametrize("rates", [[1, 3, 9], [10, 50, 90], [1e4, 5e4, 9e4], [1, 2, 5000]])
def test_poisson_loss_learns_log_rates_at_any_scale(rates):
    y = np.random.default_rng(0).poisson(np.array(rates)[CATEGORY])
    model = OrderedBoostingRegressor(loss=compute_poisson_derivatives).fit(X, y)
    assert_allclose(np.exp(model.predict(X[:3])), rates, rtol=0.1)


def test_rare_large_count_does_not_diverge():
    is_large = np.arange(3000) < 5
    y = np.random.default_rng(0).poisson(np.where(is_large, 1e5, 1))
    model = OrderedBoostingRegressor(loss=compute_poisson_derivatives).fit(is_large[:, None], y)
    assert_allclose(np.exp(model.predict([[False], [True]])), [1, 1e5], rtol=0.1)


def test_early_stopping_follows_custom_loss():
    rates = np.array([10, 50, 90])
    y, y_eval = np.random.default_rng(0).poisson(rates[CATEGORY], (2, 3000))
    model = OrderedBoostingRegressor(loss=compute_poisson_derivatives, early_stopping_rounds=20)
    scores = model.fit(X, y, eval_set=(X, y_eval)).predict(X)
    assert_allclose(np.exp(scores[:3]), rates, rtol=0.03)
    baseline_loss = np.mean(y.mean() - y_eval * np.log(y.mean()))
    expected = np.mean(np.exp(scores) - y_eval * scores) - baseline_loss
    assert model.eval_losses_.min() == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("loss", [compute_huber_derivatives, compute_absolute_derivatives])
def test_loss_with_vanishing_hessian_learns(loss):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1500, 3))
    y = 1000 + 10 * X[:, 0] + rng.normal(size=1500)
    assert (
        OrderedBoostingRegressor(loss=loss).fit(X[:1000], y[:1000]).score(X[1000:], y[1000:]) > 0.95
    )


@pytest.mark.parametrize(
    ("loss", "message"),
    [
        (lambda y, scores: (np.sign(scores - y), np.zeros_like(y)), "Hessian is 0"),
        (lambda y, scores: (y - scores, np.ones_like(y)), "no minimum"),
        (lambda y, scores: (np.full_like(y, np.nan), np.ones_like(y)), "finite"),
    ],
)
def test_unusable_loss_is_rejected(loss, message):
    with pytest.raises(ValueError, match=message):
        OrderedBoostingRegressor(loss=loss).fit(X, CATEGORY + 1.0)
