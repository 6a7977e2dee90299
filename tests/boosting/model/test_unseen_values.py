"""Categories and missing values that occur first at prediction."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import mean_squared_error

from harness.boosting import OrderedBoostingClassifier, OrderedBoostingRegressor
from tests.support import SHARED_DATA, needs_shared_data

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

RNG = np.random.default_rng(0)
CITY = RNG.choice(4, 1500, p=[0.45, 0.3, 0.23, 0.02])
X = pd.DataFrame({"area": RNG.uniform(30, 170, 1500), "city": np.array(list("abcd"))[CITY]})
CITY_EFFECTS = np.array([0, 100, 50, 1000])[CITY]
Y = 3 * X["area"] + CITY_EFFECTS


@pytest.fixture(scope="module")
def model():
    return OrderedBoostingRegressor(n_estimators=150).fit(X, Y)


@pytest.mark.parametrize("n_missing", [0, 1])
def test_nan_without_training_evidence_scores_near_mean(n_missing):
    table = X.assign(area=X["area"].mask(X.index < n_missing))
    model = OrderedBoostingRegressor(n_estimators=150).fit(table, Y)
    assert model.predict(pd.DataFrame({"area": [np.nan], "city": "a"})) == pytest.approx(
        300, abs=10
    )


@pytest.mark.parametrize("city", ["new", None])
def test_unseen_category_scores_near_mean(model, city):
    prediction = model.predict(pd.DataFrame({"area": [100.0], "city": [city]}))
    assert prediction == pytest.approx(300 + CITY_EFFECTS.mean(), abs=25)


def test_unseen_value_changes_no_other_prediction_and_round_trips(model, tmp_path):
    rows = X[:40].copy()
    rows.loc[[1, 3], "area"], rows.loc[[3, 5], "city"] = np.nan, "new"
    predictions = model.predict(rows)
    assert_array_equal(predictions, [model.predict(rows[i : i + 1])[0] for i in range(40)])
    assert_array_equal(list(model.staged_predict(rows))[-1], predictions)
    model.save(tmp_path / "model")
    assert_array_equal(OrderedBoostingRegressor.load(tmp_path / "model").predict(rows), predictions)


def test_eval_loss_marginalizes_as_predict_does():
    rows = X[:9].assign(city="new")
    model = OrderedBoostingRegressor(n_estimators=20).fit(X, Y, eval_set=(rows, Y[:9]))
    assert_allclose(model.eval_losses_[-1], mean_squared_error(Y[:9], model.predict(rows)))


@pytest.mark.parametrize(("column", "value"), [("city", "new"), ("area", np.nan)])
def test_many_unseen_values_warn_by_column_name(model, column, value):
    with pytest.warns(UserWarning, match=f"'{column}'.* 100% of the rows"):
        model.predict(X[:50].assign(**{column: value}))


def test_expected_new_ids_do_not_warn():
    table = X.assign(customer=[f"c{i}" for i in RNG.integers(5000, size=1500)])
    model = OrderedBoostingRegressor(n_estimators=50).fit(table[:1000], Y[:1000])
    assert model.score(table[1000:], Y[1000:]) > 0.9


@needs_shared_data
def test_unseen_job_in_hmeq_has_typical_risk():
    table = pd.read_parquet(SHARED_DATA / "suite" / "hmeq.parquet").sample(frac=1, random_state=0)
    y = table.pop("BAD")
    model = OrderedBoostingClassifier().fit(table[:4800], y[:4800])
    known_risk = model.predict_proba(table[4800:].dropna(subset="JOB"))[:, 1].mean()
    with pytest.warns(UserWarning, match="'JOB'"):
        risk = model.predict_proba(table[4800:].dropna(subset="JOB").assign(JOB="Nurse"))[
            :, 1
        ].mean()
    assert risk == pytest.approx(known_risk, abs=0.03)
