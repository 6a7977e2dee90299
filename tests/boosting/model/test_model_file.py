"""`save`, `load` and pickles."""

import json
import pickle
import re

import numpy as np
import pandas as pd
import pytest

from harness.boosting import OrderedBoostingClassifier, OrderedBoostingRegressor
from harness.boosting.model import serialization
from tests.boosting.samples import make_mixed_table
from tests.released.cases import SAMPLES


@pytest.fixture(scope="module")
def model():
    X, y = make_mixed_table(300)
    parameters = {"class_weight": {"no": 1, "да": 2}, "categorical_features": ["noise"]}
    return OrderedBoostingClassifier(n_estimators=8, **parameters).fit(X, np.array(["no", "да"])[y])


def test_classifier_round_trips(model, tmp_path):
    model.save(tmp_path / "model")
    loaded, X = OrderedBoostingClassifier.load(tmp_path / "model"), make_mixed_table(100, seed=1)[0]
    np.testing.assert_array_equal(loaded.predict_proba(X), model.predict_proba(X))
    np.testing.assert_array_equal(loaded.predict(X), model.predict(X), strict=True)
    assert loaded.get_params() == model.get_params()
    assert loaded.importances_by_name_ == model.importances_by_name_
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


@pytest.mark.parametrize(
    "labels",
    [[False, True], [-1, 1], [1.0, 2.0], pd.to_datetime(["2020-01-01", "2021-01-01"]).to_numpy()],
)
def test_label_dtype_round_trips(labels, tmp_path):
    X, y = make_mixed_table(100)
    model = OrderedBoostingClassifier(n_estimators=3).fit(X, np.array(labels)[y])
    model.save(tmp_path / "model")
    loaded = OrderedBoostingClassifier.load(tmp_path / "model")
    np.testing.assert_array_equal(loaded.predict(X), model.predict(X), strict=True)


def test_regressor_round_trips_without_loss_function(tmp_path):
    X, y = make_mixed_table(200, 0)
    model = OrderedBoostingRegressor(n_estimators=5, loss=lambda y, s: (s - y, np.ones_like(s)))
    model.fit(X, y).save(tmp_path / "model")
    loaded = OrderedBoostingRegressor.load(tmp_path / "model")
    np.testing.assert_array_equal(loaded.predict(X), model.predict(X))
    with pytest.raises(ValueError, match=r"use OrderedBoostingRegressor\.load"):
        OrderedBoostingClassifier.load(tmp_path / "model")


def test_corrupt_file_is_rejected_or_predicts_identically(model, tmp_path):
    path, X = tmp_path / "model", make_mixed_table(20)[0]
    model.save(path)
    original, rng, n_rejected = path.read_bytes(), np.random.default_rng(0), 0
    for index in rng.integers(len(original), size=100):
        flipped = (
            original[:index] + bytes([original[index] ^ 1 << index % 8]) + original[index + 1 :]
        )
        for corrupt in (original[:index], flipped):
            path.write_bytes(corrupt)
            try:
                loaded = OrderedBoostingClassifier.load(path)
            except ValueError as error:
                n_rejected += "is corrupt" in str(error)
            else:  # the zip format has bytes that no checksum covers, such as timestamps
                np.testing.assert_array_equal(loaded.predict_proba(X), model.predict_proba(X))
    assert n_rejected > 170


def test_load_does_not_unpickle(model, tmp_path):
    (tmp_path / "pickle").write_bytes(pickle.dumps(model))
    np.savez(tmp_path / "inside.npz", header=np.array([model], object))
    for name in ("pickle", "inside.npz"):
        with pytest.raises(ValueError, match="not a saved model"):
            OrderedBoostingClassifier.load(tmp_path / name)


def test_newer_format_is_rejected(model, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(serialization, "FORMAT_VERSION", serialization.FORMAT_VERSION + 1)
        model.save(tmp_path / "model")
        pickled = pickle.dumps(model)
    with pytest.raises(ValueError, match="Upgrade"):
        OrderedBoostingClassifier.load(tmp_path / "model")
    with pytest.raises(ValueError, match="Upgrade"):
        pickle.loads(pickled)


def test_pickle_names_only_public_class(model):
    assert re.findall(rb"harness[a-z_.]*", pickle.dumps(model)) == [b"harness.boosting.estimators"]


def test_format_1_model_keeps_predictions():
    """These two files are never rewritten: every later release must read them."""
    expected = json.loads((SAMPLES / "classifier.json").read_text(encoding="utf-8"))
    model = OrderedBoostingClassifier.load(SAMPLES / "classifier.model")
    probabilities = model.predict_proba(pd.DataFrame(expected["rows"]))
    np.testing.assert_allclose(probabilities, expected["probabilities"], rtol=1e-12)
