"""The stored format of a pickled `Refitted`."""

import pickle
import pickletools

import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from harness import boosting
from harness.compare.refit import FORMAT_VERSION, Refitted, refit
from harness.errors import HarnessError
from tests.released.cases import REFIT_CASES, SAMPLES, TARGETS, predict_values

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")

PUBLIC_CLASSES = [
    boosting.OrderedBoostingClassifier,
    boosting.OrderedBoostingRegressor,
    boosting.OrderedTargetEncoder,
]
ALLOWED_GLOBALS = {
    "harness.compare.refit Refitted",
    *(f"{cls.__module__} {cls.__name__}" for cls in PUBLIC_CLASSES),
}


def refit_case(name):
    model, settings, target = REFIT_CASES[name]
    other_targets = [column for column in TARGETS if column != target]
    return refit(
        SAMPLES / "train.csv", model, settings, ["threads=1"], target=target, ignore=other_targets
    )


def find_harness_globals(model):
    """Return "module name" for each class or function of ours that a pickle of `model` names."""
    # Protocol 3 is the last in which the GLOBAL opcode carries the name as its argument.
    opcodes = pickletools.genops(pickle.dumps(model, protocol=3))
    names = {argument for opcode, argument, _ in opcodes if opcode.name == "GLOBAL"}
    return {name for name in names if name.startswith("harness")}


@pytest.mark.parametrize("name", REFIT_CASES)
def test_pickle_names_only_public_classes_and_preserves_predictions(name):
    model, target = refit_case(name), REFIT_CASES[name][2]
    assert {"harness.compare.refit Refitted"} <= find_harness_globals(model) <= ALLOWED_GLOBALS
    unpickled = pickle.loads(pickle.dumps(model))
    assert_array_equal(
        predict_values(unpickled, SAMPLES / "test.csv", target),
        predict_values(model, SAMPLES / "test.csv", target),
    )
    assert vars(unpickled) | {"pipeline": model.pipeline} == vars(model)


@pytest.mark.parametrize("name", REFIT_CASES)
def test_format_1_pickle_is_rewritten_without_placeholders(name):
    model = pickle.loads((SAMPLES / f"refit_{name}.pkl").read_bytes())
    assert find_harness_globals(model) <= ALLOWED_GLOBALS


def test_format_1_pickle_keeps_numeric_codes():
    model = pickle.loads((SAMPLES / "refit_linear_binary.pkl").read_bytes())
    expected = refit_case("linear_binary")
    assert model.parsers["zip"].categories
    for name in ("zip", "price", "since"):
        assert model.parsers[name] == expected.parsers[name]
    assert (model.task, model.classes) == (expected.task, expected.classes)


def test_pickle_keeps_leading_zeros_of_codes(tmp_path):
    frame = pd.DataFrame({"zip": ["01067", "80331"] * 50, "y": ["yes", "no"] * 50})
    frame.to_csv(tmp_path / "table.csv", index=False)
    model = refit(tmp_path / "table.csv", "linear", target="y", category=["zip"])
    predictions = pickle.loads(pickle.dumps(model)).predict(frame.astype({"zip": int}))
    assert (predictions == frame.y).all()


def test_newer_format_version_is_rejected(monkeypatch):
    model = refit_case("constant_multiclass")
    assert model.__getstate__()["format_version"] == FORMAT_VERSION == 2
    monkeypatch.setattr(Refitted, "__getstate__", lambda self: {"format_version": 3})
    with pytest.raises(HarnessError, match=r"format version 3.* up to 2\. Upgrade"):
        pickle.loads(pickle.dumps(model))
