"""Every file that release 0.1.0 (commit aca4b17) stored opens, and gives the same values.

The files in format_1/ are never rewritten. The commit that added them has their generator.
"""

import pickle
import shutil

import joblib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from harness.boosting import OrderedBoostingClassifier, OrderedBoostingRegressor
from harness.cli import main
from tests.released import cases
from tests.released.cases import SAMPLES

# The samples hold objects of the scikit-learn and XGBoost versions that 0.1.0 pinned.
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")

EXPECTED = np.load(SAMPLES / "expected.npz")
NEWER_PARAMETERS = ("calendar_features", "merge_duplicates", "marginalize_unseen")
X_TEST = cases.select_features(cases.read_table()[1])


def load_pickle(name):
    return pickle.loads((SAMPLES / f"{name}.pkl").read_bytes())


def round_trip_pickle(model):
    return pickle.loads(pickle.dumps(model))


@pytest.mark.parametrize("name", cases.STORED_ESTIMATORS)
def test_saved_model_and_pickle_keep_predictions_and_attributes(name, tmp_path):
    target, parameters, _ = cases.ESTIMATOR_CASES[name]
    is_regression = target == "regression"
    estimator_class = OrderedBoostingRegressor if is_regression else OrderedBoostingClassifier
    unpickled = load_pickle(name)
    unpickled.save(tmp_path / "saved_again")
    saved = [estimator_class.load(p) for p in (SAMPLES / f"{name}.model", tmp_path / "saved_again")]
    for model in (*saved, unpickled, round_trip_pickle(unpickled)):
        assert_allclose(cases.predict_values(model, X_TEST, target), EXPECTED[name], rtol=1e-12)
        assert_array_equal(model.feature_importances_, EXPECTED[f"{name}.importances"])
        assert_array_equal(model.eval_losses_, EXPECTED[f"{name}.eval_losses"])
        assert list(model.feature_names_in_) == list(X_TEST)
    released = {key: value for key, value in parameters.items() if key not in NEWER_PARAMETERS}
    assert released.items() <= round_trip_pickle(unpickled).get_params().items()


def test_unfitted_pickle_keeps_parameters():
    assert (
        load_pickle("unfitted").get_params() == OrderedBoostingClassifier(max_depth=3).get_params()
    )


def test_encoder_pickle_keeps_encodings():
    encoder = load_pickle("encoder")
    for model in (encoder, round_trip_pickle(encoder)):
        assert_array_equal(model.transform(X_TEST), EXPECTED["encoder"])


@pytest.mark.parametrize("name", ["encoder_pipeline", "estimator_pipeline"])
def test_joblib_pipeline_keeps_predictions(name):
    pipeline = joblib.load(SAMPLES / f"{name}.joblib")
    probabilities = pipeline.predict_proba(X_TEST[["city", "zip", "store"]])
    assert_allclose(probabilities, EXPECTED[name], rtol=1e-12)


@pytest.mark.parametrize("name", cases.REFIT_CASES)
def test_refit_pickle_keeps_predictions(name):
    unpickled, target = load_pickle(f"refit_{name}"), cases.REFIT_CASES[name][2]
    for model in (unpickled, round_trip_pickle(unpickled)):
        predictions = cases.predict_values(model, SAMPLES / "test.csv", target)
        assert_allclose(predictions, EXPECTED[f"refit_{name}"], rtol=1e-6)


def test_report_is_rebuilt_from_stored_run(tmp_path):
    shutil.unpack_archive(SAMPLES / "run.zip", tmp_path)
    paths = [tmp_path / "results/sample/scores.csv", *tmp_path.glob("reports/sample/tables/*.csv")]
    expected_tables = {path: pd.read_csv(path) for path in paths}
    for path in paths:
        path.unlink()
    assert main(["report", "name=sample", f"out_dir={tmp_path}"]) == 0
    assert len(paths) > 15
    for path, expected in expected_tables.items():
        numbers = (table.select_dtypes("number") for table in (pd.read_csv(path), expected))
        assert_allclose(*numbers, rtol=1e-9, atol=1e-12, err_msg=path.name)
