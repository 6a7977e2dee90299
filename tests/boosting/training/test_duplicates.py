"""Copies, frequency tables and weights."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy.special import expit
from sklearn.metrics import log_loss

from harness.boosting import OrderedBoostingClassifier, OrderedBoostingRegressor


def make_noisy_table(n_rows, seed):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(n_rows, 3)), columns=["a", "b", "c"])
    X["shop"] = [f"s{code}" for code in rng.integers(200, size=n_rows)]
    return X, (rng.random(n_rows) < expit(1.3 * X["a"] - 1)).to_numpy(int)


def make_discrete_table(n_rows, seed):
    rng = np.random.default_rng(seed)
    shop, size = rng.integers(40, size=n_rows), rng.integers(3, size=n_rows)
    logits = np.random.default_rng(0).normal(0, 0.8, 40)[shop] + 0.3 * (size - 1)
    X = pd.DataFrame({"shop": [f"s{code}" for code in shop], "size": size})
    return X, (rng.random(n_rows) < expit(logits)).astype(int)


def compute_test_loss(make_table, X, y, **arguments):
    X_test, y_test = make_table(5000, 99)
    model = OrderedBoostingClassifier().fit(X, y, **arguments)
    return log_loss(y_test, model.predict_proba(X_test))


@pytest.mark.parametrize("n_copies", [2, 3, 20])
def test_uniform_copies_give_same_model_as_original_rows(n_copies):
    X, y = make_noisy_table(600, 1)
    rows = np.tile(np.arange(600), n_copies)
    original = OrderedBoostingClassifier().fit(X, y)
    copied = OrderedBoostingClassifier().fit(X.iloc[rows], y[rows])
    assert_array_equal(copied.predict_proba(X), original.predict_proba(X))


@pytest.mark.parametrize("variant", ["one column", "integers", "row number"])
def test_copies_do_not_overfit_other_column_types(variant):
    def convert_columns(X):
        if variant == "row number":
            return X.assign(row=np.random.default_rng(0).permutation(len(X)))
        return X[["a"]] if variant == "one column" else (X[["a", "b", "c"]] * 4).round()

    (X, y), (X_test, y_test) = make_noisy_table(600, 1), make_noisy_table(1800, 2)
    rows = np.tile(np.arange(600), 3)
    model = OrderedBoostingClassifier().fit(convert_columns(X.iloc[rows]), y[rows])
    assert log_loss(y_test, model.predict_proba(convert_columns(X_test))) < 0.54


@pytest.mark.parametrize("resampling", ["bootstrap", "oversampling"])
def test_resampled_rows_give_same_model_as_weights(resampling):
    X, y = make_noisy_table(600, 1)
    counts = 1 + (
        np.random.default_rng(0).poisson(1.5, 600) if resampling == "bootstrap" else 4 * y
    )
    rows = np.repeat(np.arange(600), counts)
    weighted = OrderedBoostingClassifier().fit(X, y, sample_weight=counts)
    copied = OrderedBoostingClassifier().fit(X.iloc[rows], y[rows])
    assert_array_equal(copied.predict_proba(X), weighted.predict_proba(X))


def test_oversampled_rare_class_gives_same_model_as_weights():
    X, _ = make_noisy_table(1000, 1)
    y = (np.arange(1000) < 20).astype(int)
    rows = np.repeat(np.arange(1000), 1 + 2 * y)
    weighted = OrderedBoostingClassifier().fit(X, y, sample_weight=1 + 2 * y)
    copied = OrderedBoostingClassifier().fit(X.iloc[rows], y[rows])
    assert_array_equal(copied.predict_proba(X), weighted.predict_proba(X))


@pytest.mark.parametrize("weight_scale", [1, 1 / 6000])
def test_frequency_table_matches_expanded_rows(weight_scale):
    X, y = make_discrete_table(6000, 1)
    table = X.assign(y=y).value_counts().reset_index()
    weights = table["count"] * weight_scale
    loss = compute_test_loss(make_discrete_table, table[list(X)], table["y"], sample_weight=weights)
    assert loss == pytest.approx(compute_test_loss(make_discrete_table, X, y), abs=0.004)
    assert loss < 0.66


@pytest.mark.parametrize("rows_per_product", [6, 40])
def test_target_determined_by_repeated_entity_is_learned(rows_per_product):
    rng = np.random.default_rng(0)
    product = np.repeat(np.arange(100), rows_per_product)
    X = pd.DataFrame({"name": [f"n{i}" for i in product], "code": [f"c{i}" for i in product]})
    y = rng.integers(2, size=100)[product]
    assert OrderedBoostingClassifier().fit(X, y).score(X, y) > 0.98


def test_target_statistics_use_sample_weights():
    """In every category, half of the rows have negligible weight and the opposite target."""
    rng = np.random.default_rng(0)
    category, has_full_weight = rng.integers(40, size=3000), rng.random(3000) < 0.5
    X = pd.DataFrame({"category": [f"c{i}" for i in category], "noise": rng.random(3000)})
    effect = rng.normal(size=40)[category]
    y = np.where(has_full_weight, effect, -effect) + rng.normal(0, 0.1, 3000)
    model = OrderedBoostingRegressor().fit(X, y, sample_weight=np.where(has_full_weight, 1, 0.001))
    assert model.score(X, effect) > 0.97
