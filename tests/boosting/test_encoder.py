import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.utils.estimator_checks import check_estimator

from harness.boosting.encoder import OrderedTargetEncoder

RNG = np.random.default_rng(0)
X = pd.DataFrame({"city": RNG.choice(["a", "b", None], 60), "age": RNG.random(60)})
Y = RNG.integers(2, size=60)


def test_fit_transform_uses_only_preceding_rows():
    encoder = OrderedTargetEncoder(prior=0.5)
    encoded = encoder.fit_transform(X, Y)
    preceding_labels = {}
    for row in encoder.permutation_:
        earlier = preceding_labels.setdefault(str(X.city[row]), [])
        assert encoded[row, 0] == (sum(earlier) + 1) / (len(earlier) + 2)
        earlier.append(Y[row])
    assert_array_equal(encoded[:, 1], X.age)


def test_transform_uses_all_training_rows_and_prior_for_unseen_category():
    encoded = OrderedTargetEncoder().fit(X, Y).transform(X[:2].assign(city=["a", "zug"]))
    labels = Y[X.city == "a"]
    assert_allclose(encoded[:, 0], [(labels.sum() + 2 * Y.mean()) / (len(labels) + 2), Y.mean()])


def test_multiclass_gives_one_named_probability_per_class():
    encoder = OrderedTargetEncoder().set_output(transform="pandas")
    encoded = encoder.fit_transform(X, np.resize(["x", "y", "z"], 60))
    assert list(encoded) == ["city_x", "city_y", "city_z", "age"]
    assert_allclose(encoded.iloc[:, :3].sum(axis=1), 1)


def test_continuous_target_is_shrunk_to_global_mean():
    y = np.where(X.city == "a", 10.5, 20.5)
    encoded = OrderedTargetEncoder().fit(X, y).transform(X[:2].assign(city=["a", "zug"]))
    assert encoded[0, 0] == pytest.approx(10.5, abs=1)
    assert encoded[1, 0] == pytest.approx(y.mean())


@pytest.mark.parametrize(
    ("y", "expected"),
    [([1] + [0] * 59, [1 / 60]), ([0] * 6 + [1] * 12 + [2] * 42, [0.1, 0.2, 0.7])],
)
def test_unseen_category_gets_base_rate(y, expected):
    encoded = OrderedTargetEncoder().fit(X, y).transform(X[:1].assign(city="zug"))
    assert_allclose(encoded[0, :-1], expected)


@pytest.mark.parametrize("y", [Y, RNG.random(60)])
def test_own_target_does_not_enter_encoding(y):
    encoded = OrderedTargetEncoder().fit_transform(X, y)
    for row in (*range(10), OrderedTargetEncoder().fit(X, y).permutation_[0]):
        changed = np.where(np.arange(60) == row, 1 - y, y)
        assert_array_equal(OrderedTargetEncoder().fit_transform(X, changed)[row], encoded[row])


def test_weights_equal_repeated_rows():
    counts = np.arange(60) % 4 + 1
    weighted = OrderedTargetEncoder().fit(X, Y, sample_weight=counts)
    repeated = OrderedTargetEncoder().fit(X.loc[X.index.repeat(counts)], Y.repeat(counts))
    assert_allclose(weighted.transform(X), repeated.transform(X))
    encoder = OrderedTargetEncoder(prior=0.5)
    encoded = encoder.fit_transform(X.assign(city="a"), Y, sample_weight=counts)
    *earlier, last = encoder.permutation_
    assert encoded[last, 0] == (counts[earlier] @ Y[earlier] + 1) / (counts[earlier].sum() + 2)


def test_copies_of_row_do_not_leak_its_target():
    rng = np.random.default_rng(1)
    table = pd.DataFrame({"c": rng.integers(300, size=600), "x": rng.random(600)})
    y, rows = rng.integers(2, size=600), np.tile(np.arange(600), 3)
    encoded = OrderedTargetEncoder(["c"]).fit_transform(table.iloc[rows], y[rows])
    assert abs(np.corrcoef(encoded[:, 0], y[rows])[0, 1]) < 0.12


def test_category_that_determines_target_is_not_treated_as_copies():
    encoder, y = OrderedTargetEncoder(), X.city == "a"
    encoded = encoder.fit_transform(X[["city"]], y)
    last_rows = encoder.permutation_[-20:]
    assert_allclose(encoded[last_rows, 0], y[last_rows], atol=0.15)


@pytest.mark.parametrize(
    ("calendar_features", "extra_names"),
    [(False, []), (True, ["day_weekday", "day_day_of_month"])],
)
def test_date_passes_through_in_place(calendar_features, extra_names):
    table = X.assign(day=pd.date_range("1970-01-01", periods=60).astype(str))[["day", "city"]]
    encoder = OrderedTargetEncoder(calendar_features=calendar_features)
    encoded = encoder.set_output(transform="pandas").fit_transform(table, Y)
    assert list(encoded) == list(encoder.transform(table)) == ["day", "city", *extra_names]
    assert_array_equal(encoded.day, 86_400 * np.arange(60))


@pytest.mark.filterwarnings("ignore")
def test_passes_sklearn_checks():
    results = check_estimator(OrderedTargetEncoder(), on_fail=None)
    assert len(results) > 40
    assert [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"] == []
