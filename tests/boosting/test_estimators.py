"""The estimators' parameters, attributes and scikit-learn interface."""

import _thread
import doctest
import re
import signal
import threading
import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss
from sklearn.utils.estimator_checks import check_estimator

from harness.boosting import (
    PAPER_SETTINGS,
    OrderedBoostingClassifier,
    OrderedBoostingRegressor,
    OrderedTargetEncoder,
)
from tests.boosting.samples import make_mixed_table

EXPECTED_FAILED_CHECKS = {
    "check_sample_weight_equivalence_on_dense_data": (
        "A repeated row has two positions in a permutation or a sample; a weighted row has one."
    )
}


@pytest.mark.parametrize("estimator", [OrderedBoostingClassifier, OrderedBoostingRegressor])
def test_passes_sklearn_checks(estimator):
    with warnings.catch_warnings(action="ignore"):
        results = check_estimator(estimator(), expected_failed_checks=EXPECTED_FAILED_CHECKS)
    assert {r["check_name"] for r in results if r["status"] == "xfail"} == set(
        EXPECTED_FAILED_CHECKS
    )


@pytest.mark.parametrize(
    "parameters", [{}, {"n_estimators": 30}, {"n_estimators": 9, "n_members": 3}]
)
def test_staged_predictions_match_eval_losses_and_final_prediction(parameters):
    X_new, y_new = make_mixed_table(200, 3, seed=1)
    model = OrderedBoostingClassifier(**parameters).fit(
        *make_mixed_table(500, 3), eval_set=(X_new, y_new)
    )
    stages = list(model.staged_predict_proba(X_new))
    assert len(stages) == model.n_estimators_
    np.testing.assert_allclose(model.eval_losses_[::7], [log_loss(y_new, p) for p in stages[::7]])
    np.testing.assert_array_equal(stages[-1], model.predict_proba(X_new))
    np.testing.assert_array_equal(list(model.staged_predict(X_new))[-1], model.predict(X_new))


def test_early_stopping_keeps_best_round():
    training, eval_set = make_mixed_table(200, 0), make_mixed_table(200, 0, seed=1)
    parameters = {"n_estimators": 2000, "learning_rate": 0.3}
    model = OrderedBoostingRegressor(early_stopping_rounds=15, **parameters)
    model.fit(*training, eval_set=[eval_set])
    assert model.n_estimators_ == model.eval_losses_.argmin() + 1 == len(model.eval_losses_) - 15
    error = np.mean((model.predict(eval_set[0]) - eval_set[1]) ** 2)
    assert error == pytest.approx(model.eval_losses_.min())


def test_shuffled_labels_select_fewer_rounds():
    X, y = make_mixed_table(2000)
    shuffled = np.random.default_rng(0).permutation(y)
    informative, uninformative = (
        OrderedBoostingClassifier().fit(X, labels) for labels in (y, shuffled)
    )
    assert informative.n_estimators_ > 3 * uninformative.n_estimators_


def test_newton_step_does_not_overshoot_on_concentrated_rare_class():
    """At the base rate the Hessian is tiny, so a full Newton step overshoots probability 0.5."""
    rows = np.arange(200_000)
    X, y = (rows < 400)[:, None], (rows < 400) & (rows % 2 == 0)
    model = OrderedBoostingClassifier(n_estimators=20, learning_rate=0.3).fit(X, y)
    assert model.predict_proba([[True]])[0, 1] == pytest.approx(0.5, abs=0.02)


def test_indicator_missing_from_border_sample_is_kept():
    X = np.eye(150_000, 12, dtype=bool)  # each column marks one row
    model = OrderedBoostingRegressor(n_estimators=1).fit(X, X.sum(axis=1))
    assert len(model._predictor.ensemble.layout.numeric_columns) == 12


@pytest.mark.parametrize("scale", [1e-170, 1e160])
def test_regression_is_invariant_to_target_scale(scale):
    X, y = make_mixed_table(200, 0)
    unscaled, scaled = (OrderedBoostingRegressor(n_estimators=5).fit(X, y * u) for u in (1, scale))
    np.testing.assert_allclose(scaled.predict(X) / scale, unscaled.predict(X), rtol=1e-5)


def test_deep_tree_prediction_equals_last_stage():
    X, y = make_mixed_table(2000, 0)
    deep = OrderedBoostingRegressor(n_estimators=30, max_depth=10).fit(X, y)
    np.testing.assert_array_equal(list(deep.staged_predict(X))[-1], deep.predict(X))
    assert deep.score(X, y) > 0.7


def test_sample_and_class_weights_shift_probabilities_equally():
    X, y = pd.DataFrame({"x": np.arange(1000) % 2}), (np.arange(1000) // 2) % 2
    by_row = OrderedBoostingClassifier().fit(X, y, sample_weight=1 + 3 * y)
    by_class = OrderedBoostingClassifier(class_weight={0: 1, 1: 4}).fit(X, y)
    np.testing.assert_allclose(by_row.predict_proba(X)[:, 1], 0.8, atol=0.01)
    np.testing.assert_array_equal(by_row.predict_proba(X), by_class.predict_proba(X))


def test_zero_weight_equals_dropping_row():
    X, y = make_mixed_table(400)
    weights = np.arange(400) < 300
    weighted = OrderedBoostingClassifier().fit(X, y, sample_weight=weights)
    dropped = OrderedBoostingClassifier().fit(X[:300], y[:300])
    np.testing.assert_array_equal(weighted.predict_proba(X), dropped.predict_proba(X))


def test_importances_rank_columns_by_name():
    model = OrderedBoostingRegressor().fit(*make_mixed_table(3000, 0))
    ranking = list(model.importances_by_name_)
    assert set(ranking[:2]) == {"a", "b"}
    assert set(ranking[-2:]) == {"noise", "c"}
    assert model.feature_importances_.sum() == pytest.approx(1)


def test_split_is_rejected_below_min_split_gain():
    X, y = np.repeat([[0.0], [1.0]], 50, axis=0), np.repeat([-2.0, 2.0], 50)
    gain = 2 * 100**2 / (50 + 3) / 2  # ½ Σ G² / (H + λ), and the root's G is 0
    parameters = PAPER_SETTINGS | {"n_estimators": 1, "learning_rate": 1, "boosting": "plain"}
    parameters |= {"split_score": "newton", "bagging_temperature": 0, "random_strength": 0}
    for min_split_gain, expected in ((0.99 * gain, 100 / 53), (1.01 * gain, 0)):
        model = OrderedBoostingRegressor(**parameters, min_split_gain=min_split_gain).fit(X, y)
        assert model.predict([[1.0]])[0] == pytest.approx(expected, abs=1e-5)


def test_time_ordered_fit_ignores_permutation_seed():
    X, y = make_mixed_table(300)
    parameters = PAPER_SETTINGS | {
        "n_estimators": 5,
        "random_strength": 0,
        "bagging_temperature": 0,
    }

    def fit_and_predict(seed, **overrides):
        return (
            OrderedBoostingClassifier(**parameters, **overrides, random_state=seed)
            .fit(X, y)
            .predict_proba(X)
        )

    np.testing.assert_array_equal(
        fit_and_predict(0, time_ordered=True), fit_and_predict(1, time_ordered=True)
    )
    assert not np.array_equal(fit_and_predict(0), fit_and_predict(1))
    assert OrderedBoostingClassifier(time_ordered=True).fit(X, y).score(X, y) > 0.8


def test_verbose_shows_progress_bar(capsys):
    OrderedBoostingClassifier(n_estimators=7, verbose=True).fit(*make_mixed_table(100))
    assert "7 rounds" in capsys.readouterr().err


def test_negative_verbose_and_small_integer_types_are_accepted(capsys):
    parameters = {"n_estimators": np.int8(2), "max_depth": np.int16(16), "verbose": -1}
    X = np.arange(40)[:, None] % 2
    assert OrderedBoostingClassifier(**parameters).fit(X, X[:, 0]).score(X, X[:, 0]) == 1
    assert "rounds" not in capsys.readouterr().err


@pytest.fixture
def default_sigint_handler():
    """A shell starts its background jobs with SIGINT ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def test_sigint_stops_fit_and_joins_threads(default_sigint_handler):
    X, y = make_mixed_table(20_000)
    model = OrderedBoostingClassifier(n_estimators=2, n_jobs=2).fit(X, y)
    before, threads = model.predict_proba(X), set(threading.enumerate())
    timer = threading.Timer(0.5, _thread.interrupt_main)
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        model.set_params(n_estimators=1_000_000, leaf_steps=20).fit(X, y)
    timer.join()
    assert set(threading.enumerate()) <= threads
    np.testing.assert_array_equal(model.predict_proba(X), before)


@pytest.mark.parametrize("n_rows", [2, 3, 10, 60])
@pytest.mark.parametrize("statistic", ["ordered", "greedy", "holdout", "leave_one_out"])
@pytest.mark.parametrize("boosting", ["ordered", "plain"])
def test_tiny_table_gives_valid_probabilities(n_rows, statistic, boosting):
    X = pd.DataFrame({"constant": 1.0, "id": [f"row {i}" for i in range(n_rows)]})
    model = OrderedBoostingClassifier(boosting=boosting, target_statistic=statistic)
    probabilities = model.fit(X, np.arange(n_rows) % 2).predict_proba(X)
    assert ((probabilities > 0) & (probabilities < 1)).all()


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"boosting": "Ordered"}, "boosting must be one of"),
        ({"max_depth": 17}, "max_depth must be an integer from 1 to 16"),
        ({"n_estimators": 2.5}, "n_estimators must be an integer"),
        ({"learning_rate": float("nan")}, "learning_rate must be a number"),
        ({"early_stopping_rounds": 5}, "needs an eval_set"),
        ({"loss": "huber"}, "loss must be"),
        ({"loss": lambda y, s: (s, s[:1])}, "two arrays of the scores' shape"),
        ({"loss": lambda y, s: (s, s - 9)}, "no negative Hessian"),
        ({"min_split_gain": 1, "split_score": "cosine"}, "split_score"),
    ],
)
def test_invalid_parameter_error_names_cause(parameters, message):
    with pytest.raises(ValueError, match=message):
        OrderedBoostingClassifier(**parameters).fit(*make_mixed_table(100))


def test_oversized_histograms_are_rejected():
    X, y = np.arange(3000.0)[:, None], np.arange(3000) % 1000
    with pytest.raises(ValueError, match="Lower max_depth"):
        OrderedBoostingClassifier(max_depth=16).fit(X, y)


@pytest.mark.parametrize(
    "estimator_class", [OrderedBoostingClassifier, OrderedBoostingRegressor, OrderedTargetEncoder]
)
def test_docstring_lists_every_parameter_and_attribute(estimator_class):
    model = estimator_class().fit(*make_mixed_table(30))
    attributes = {name for name in dir(model) if re.fullmatch(r"[a-z]\w+_", name)}
    documented = set(re.findall(r"^ *(\w+) : ", estimator_class.__doc__, re.MULTILINE))
    assert documented == attributes | set(model.get_params())


@pytest.mark.parametrize("estimator_class", [OrderedBoostingClassifier, OrderedBoostingRegressor])
def test_docstring_example_runs(estimator_class):
    namespace = {estimator_class.__name__: estimator_class}
    example = doctest.DocTestParser().get_doctest(estimator_class.__doc__, namespace, "", "", 0)
    assert doctest.DocTestRunner().run(example) == (0, 2)
