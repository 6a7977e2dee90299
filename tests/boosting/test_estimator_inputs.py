"""Common input types and edge cases, through the estimators."""

import pickle
import tracemalloc
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline

from harness.boosting import OrderedBoostingClassifier, OrderedBoostingRegressor

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

N_ROWS = 300
RNG = np.random.default_rng(0)
CATEGORY = RNG.integers(3, size=N_ROWS)
AGE = RNG.integers(20, 70, N_ROWS).astype(float)
X = pd.DataFrame({"city": np.array(["berlin", "paris", "rome"])[CATEGORY], "age": AGE})
Y = (RNG.random(N_ROWS) < 0.1 + 0.3 * CATEGORY + 0.2 * (AGE > 45)).astype(int)


def make_classifier(**parameters):
    return OrderedBoostingClassifier(**{"n_estimators": 30, "learning_rate": 0.3} | parameters)


def fit_and_predict(X_train, X_test=None, y=Y, **parameters):
    model = make_classifier(**parameters).fit(X_train, y)
    return model.predict_proba(X_train if X_test is None else X_test)[:, 1]


def make_frame(values, dtype=None):
    """Return a one-column frame that maps CATEGORY to the three `values`."""
    return pd.DataFrame({"c": pd.Series(values, dtype=dtype).take(CATEGORY).reset_index(drop=True)})


@pytest.mark.parametrize(
    "categories",
    [
        ["a", "b", "c"],
        ["a", "nan", None],
        ["москва", "東京", "zürich"],
        [1, "a", 2.5],
        pd.cut([1, 5, 9], [0, 3, 6, 9]),
    ],
)
@pytest.mark.parametrize("category", range(3))
def test_each_category_is_separable(categories, category):
    table, y = make_frame(categories).assign(empty=None), category == CATEGORY
    assert_array_equal(make_classifier().fit(table, y).predict(table), y)


@pytest.mark.parametrize(
    "X_test",
    [
        make_frame([1000.0, 7.0, 30.0]),
        make_frame(["1000", "7", "30"]),
        make_frame([1000, 7, 30], pd.CategoricalDtype([5, 30, 1000, 7], ordered=True)),
    ],
)
def test_categories_are_matched_by_value(X_test):
    table = make_frame([1000, 7, 30], "category")
    assert_array_equal(fit_and_predict(table, X_test), fit_and_predict(table))


def test_unseen_categories_get_equal_predictions():
    X_test = pd.DataFrame({"city": ["aachen", "cairo", "zug"], "age": 30.0})
    assert len(set(fit_and_predict(X, X_test))) == 1


def test_columns_are_matched_by_name():
    model = make_classifier().fit(X, Y)
    shuffled = X.assign(extra=1)[["extra", "age", "city"]]
    assert_array_equal(model.predict_proba(shuffled), model.predict_proba(X))
    for invalid in (X[["city"]], X.rename(columns={"age": "years"}), X[["city", "age", "age"]]):
        with pytest.raises(ValueError, match="'age'"):
            model.predict(invalid)


@pytest.mark.parametrize("names", [["price [EUR], net", '{"a": 1}'], [7, 0]])
def test_column_names_are_preserved(names):
    model = make_classifier().fit(X.set_axis(names, axis="columns"), Y)
    assert list(model.importances_by_name_) == names


NUMPY_TABLE = X.assign(age=X.age.mask(AGE == 33), flag=np.where(AGE == 40, np.nan, AGE > 45))


@pytest.mark.parametrize(
    "convert",
    [
        lambda table: table.astype({"city": "string", "age": "Int64", "flag": "boolean"}),
        lambda table: table.convert_dtypes(dtype_backend="pyarrow"),
        lambda table: table.assign(age=table.age.map(Decimal, na_action="ignore")),
        lambda table: table.assign(flag=table.flag.map({0: False, 1: True})),
        lambda table: pytest.importorskip("polars").from_pandas(table),
    ],
    ids=["nullable", "arrow", "decimal", "booleans with missing values", "polars"],
)
def test_extension_dtypes_match_numpy_dtypes(convert):
    assert_array_equal(fit_and_predict(convert(NUMPY_TABLE)), fit_and_predict(NUMPY_TABLE))


@pytest.mark.parametrize(
    "values",
    [
        pd.to_datetime(["2024-01-01 00:00:00", "2024-01-01 00:00:01", None]),
        [-np.inf, 0.0, np.inf],
        [1_700_000_000, 1_700_000_001, 1_700_000_002],
    ],
)
@pytest.mark.parametrize("category", range(3))
def test_dates_infinities_and_epoch_seconds_keep_precision(values, category):
    table, y = make_frame(values), category == CATEGORY
    assert_array_equal(make_classifier().fit(table, y).predict(table), y)


def test_numeric_text_with_na_values_is_parsed():
    text_table = NUMPY_TABLE.assign(age=NUMPY_TABLE.age.map("{:.0f}".format).replace("nan", "?"))
    with pytest.warns(UserWarning, match="'age'"):
        assert_array_equal(fit_and_predict(text_table), fit_and_predict(NUMPY_TABLE))


def test_text_dates_give_weekly_and_yearly_seasons():
    dates = pd.date_range("2020-01-01", periods=1095)
    noise = np.random.default_rng(4).normal(0, 5, 1095)
    y = 40 * (dates.day_of_week >= 5) + 30 * np.sin(2 * np.pi * dates.day_of_year / 365) + noise
    table, y = pd.DataFrame({"date": dates.astype(str)}), np.asarray(y)
    model = OrderedBoostingRegressor().fit(table[:-100], y[:-100])
    assert np.sqrt(np.mean((model.predict(table[-100:]) - y[-100:]) ** 2)) < 6.5


def test_padded_codes_match_integers():
    table = make_frame(["01067", "04109", "80331"])
    assert_array_equal(fit_and_predict(table, table.astype(int)), fit_and_predict(table))


@pytest.mark.parametrize("labels", [["no", "yes"], [-1, 1], [False, True]])
def test_predict_preserves_label_dtype(labels):
    y = np.array(labels)[(CATEGORY == 1).astype(int)]
    predicted = make_classifier().fit(X, y).predict(X)
    assert predicted.dtype == y.dtype
    assert_array_equal(predicted, y)


@pytest.mark.parametrize(
    ("y", "message"),
    [(np.where(AGE == 33, np.nan, Y), "missing"), (0 * Y, "one class"), (AGE / 7, "continuous")],
)
def test_invalid_label_error_names_cause(y, message):
    with pytest.raises(ValueError, match=message):
        make_classifier().fit(X, y)


def test_mismatched_index_is_paired_by_position():
    with pytest.warns(UserWarning, match="by position"):
        assert_array_equal(fit_and_predict(X, y=pd.Series(Y, X.index[::-1])), fit_and_predict(X))


def test_loss_is_independent_of_label_order():
    rng = np.random.default_rng(1)

    def make_features(y):
        signal = np.where(rng.random(len(y)) < 0.8, y, 1 - y) * 3 + rng.integers(3, size=len(y))
        return pd.DataFrame({"c": pd.Categorical(signal), "noise": rng.random(len(y))})

    y, new_y = np.repeat([0, 1], 100), rng.integers(2, size=3000)
    table, new, order = make_features(y), make_features(new_y), rng.permutation(200)
    losses = [
        log_loss(
            new_y, OrderedBoostingClassifier().fit(table.iloc[rows], y[rows]).predict_proba(new)
        )
        for rows in (np.arange(200), order)
    ]
    assert losses[0] == pytest.approx(losses[1], abs=0.03) and losses[0] < 0.58


@pytest.mark.parametrize("case", ["unique id", "constant", "shuffled labels"])
def test_uninformative_features_predict_base_rate(case):
    rng = np.random.default_rng(2)
    y = rng.random(4000) < 0.3
    table = {
        "unique id": pd.DataFrame({"c": [f"id{row}" for row in range(4000)]}),
        "constant": pd.DataFrame({"c": "same", "n": np.ones(4000)}),
        "shuffled labels": X.sample(4000, replace=True, random_state=0),
    }[case]
    model = OrderedBoostingClassifier().fit(table[:1000], y[:1000])
    prior = log_loss(y[1000:], np.full(3000, y[:1000].mean()))
    assert log_loss(y[1000:], model.predict_proba(table[1000:])) == pytest.approx(prior, abs=0.005)


def test_regression_recovers_category_means():
    table, y = make_frame(["a", "b", "c"]), 10.0 * (CATEGORY + 1)
    assert_allclose(OrderedBoostingRegressor().fit(table, y).predict(table), y, atol=0.3)


def test_clone_pickle_pipeline_and_threads_give_same_model():
    table = X.assign(city=CATEGORY)
    model = make_classifier(categorical_features=["city"], n_jobs=1).fit(table, Y)
    for other in (
        clone(model).fit(table, Y),
        pickle.loads(pickle.dumps(model)),
        make_pipeline("passthrough", clone(model)).fit(table, Y),
        clone(model).set_params(n_jobs=2).fit(table, Y),
    ):
        assert_array_equal(other.predict_proba(table), model.predict_proba(table))


def test_model_selection_accepts_text_columns():
    y = CATEGORY == 1
    assert cross_val_score(make_classifier(), X, y, cv=2).min() == 1
    search = GridSearchCV(make_classifier(), {"learning_rate": [1e-6, 0.3]}, cv=2).fit(X, y)
    assert search.best_params_ == {"learning_rate": 0.3}


def test_high_cardinality_memory_does_not_grow_with_tree_count():
    rng = np.random.default_rng(3)
    table = pd.DataFrame(rng.integers(4000, size=(3000, 2))).astype("category")
    y = rng.integers(2, size=3000)

    def measure_fit(n_trees):
        tracemalloc.start()
        model = make_classifier(n_estimators=n_trees, learning_rate=0.03).fit(table, y)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak, len(pickle.dumps(model))

    make_classifier(n_estimators=2).fit(table, y)  # loads the kernels
    (small_model_peak, _), (peak, size) = measure_fit(50), measure_fit(500)
    assert peak < small_model_peak + 5e6
    assert size < 2e6  # a table for each tree would hold 500 x 3,000 entries
