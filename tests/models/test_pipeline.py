"""Per-column settings reach the user's columns, in every library and encoding."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from harness.datasets.task import Task
from harness.errors import HarnessError
from harness.models.adapters.base import LabeledData
from harness.models.estimator_config import EstimatorConfig
from harness.models.pipeline import ModelPipeline
from tests.support import make_toy_dataset

RNG = np.random.default_rng(0)
FEATURES = pd.DataFrame(
    {
        "city": pd.Categorical(RNG.choice(list("abc"), 400)),
        "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(RNG.integers(900, size=400), "D"),
        "x": RNG.normal(size=400),
        "z": RNG.integers(4, size=400).astype(float),
    }
)
TARGET = (
    FEATURES.x + FEATURES.z + (FEATURES.city == "a") + 2 * (FEATURES.day.dt.day_of_week > 4)
).to_numpy()
DATASET = replace(make_toy_dataset(400, Task.REGRESSION), features=FEATURES, target=TARGET)
LIBRARY_NAMES = ["lightgbm", "xgboost", "catboost", "sklearn"]


def fit_pipeline(library, settings, categoricals="native", features=FEATURES):
    """Return a fitted pipeline, after a round trip through its stored state."""
    is_sklearn = library == "sklearn"
    estimator_config = EstimatorConfig(
        library=library,
        settings={"max_iter" if is_sklearn else "n_estimators": 20, "learning_rate": 0.3}
        | settings,
        categoricals=categoricals,
        regressor="sklearn.ensemble.HistGradientBoostingRegressor" if is_sklearn else None,
    )
    pipeline = ModelPipeline(estimator_config, replace(DATASET, features=features), 0, 1)
    pipeline.fit(LabeledData(features, TARGET))
    return ModelPipeline.from_state(pickle.loads(pickle.dumps(pipeline.to_state())))


def compute_effects(pipeline, column, step):
    shifted = FEATURES.assign(**{column: FEATURES[column] + step})
    return pipeline.predict(shifted) - pipeline.predict(FEATURES)


@pytest.mark.parametrize("categoricals", ["native", "one_hot", "ordered_statistic"])
@pytest.mark.parametrize("library", LIBRARY_NAMES)
def test_monotone_constraints_follow_file_order(library, categoricals):
    name = "monotonic_cst" if library == "sklearn" else "monotone_constraints"
    pipeline = fit_pipeline(library, {name: [0, 1, -1, 0]}, categoricals)
    assert compute_effects(pipeline, "x", 1).max() <= 1e-9
    assert compute_effects(pipeline, "day", pd.Timedelta(days=1)).min() >= -1e-9
    assert compute_effects(pipeline, "z", 1).mean() > 0.4


@pytest.mark.parametrize("value", [{"X": -1}, {2: -1}, "(0,0,-1,0)", "0,0,-1,0", "x:-1", "2:-1"])
def test_notations_for_columns_are_equivalent(value):
    pipeline = fit_pipeline("lightgbm", {"monotone_constraints": value})
    assert pipeline.build_summary().settings["monotone_constraints"][:3] == (0, -1, 0)


@pytest.mark.parametrize(
    ("library", "settings"),
    [
        ("lightgbm", {"interaction_constraints": [["city", "day"], [3]]}),
        ("lightgbm", {"feature_contri": {"x": 0}}),
        ("lightgbm", {"cegb_penalty_feature_coupled": [0, 0, 1e9, 0]}),
        ("lightgbm", {"ignore_column": "name:x"}),
        ("xgboost", {"feature_weights": {"x": 0}, "colsample_bynode": 0.5}),
        ("catboost", {"ignored_features": [2]}),
        ("catboost", {"feature_weights": {"x": 0}, "random_strength": 0}),
        ("catboost", {"first_feature_use_penalties": "x:1000000"}),
    ],
)
def test_setting_excludes_only_its_column(library, settings):
    pipeline = fit_pipeline(library, settings)
    assert not compute_effects(pipeline, "x", 1).any()
    assert compute_effects(pipeline, "z", 1).mean() > 0.4


@pytest.mark.parametrize("library", ["xgboost", "sklearn"])
def test_interaction_constraints_make_column_additive(library):
    name = "interaction_cst" if library == "sklearn" else "interaction_constraints"
    pipeline = fit_pipeline(library, {name: [[0, 1, 2], [3]]})
    effects = pipeline.predict(FEATURES.assign(z=3.0)) - pipeline.predict(FEATURES.assign(z=0.0))
    assert np.ptp(effects) < 1e-4 < effects.mean()


@pytest.mark.parametrize(
    ("library", "settings"),
    [
        ("catboost", {"per_float_feature_quantization": ["2:border_count=1"]}),
        ("lightgbm", {"max_bin_by_feature": {"x": 3}}),
    ],
)
def test_bin_count_applies_to_its_column(library, settings):
    rows = FEATURES.iloc[[0] * 50].assign(x=np.linspace(-2, 2, 50))
    assert len(np.unique(fit_pipeline(library, settings).predict(rows))) <= 3


def test_sklearn_categorical_features_follow_file_order():
    pipeline = fit_pipeline("sklearn", {"categorical_features": [0, "z"]})
    is_categorical = pipeline.to_state()["adapter"]["model"].is_categorical_
    assert is_categorical[-2:].all() and is_categorical.sum() == 2


def test_xgboost_missing_value_applies_to_numbers_but_not_to_category_codes():
    masked = FEATURES.assign(z=FEATURES.z.replace(0, np.nan))
    predictions = fit_pipeline("xgboost", {"missing": 0}).predict(FEATURES)
    assert np.array_equal(predictions, fit_pipeline("xgboost", {}, features=masked).predict(masked))
    assert np.array_equal(predictions, fit_pipeline("xgboost", {"missing": 0}).predict(masked))


@pytest.mark.parametrize("categoricals", ["native", "one_hot", "ordered_statistic"])
def test_every_encoding_has_calendar_parts(categoricals):
    errors = fit_pipeline("xgboost", {}, categoricals).predict(FEATURES) - TARGET
    assert errors.std() < 0.15


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"monotone_constraints": [1, 0, 0, 0]}, "'city' is categorical"),
        ({"monotone_constraints": [1, 0]}, "each of the 4 features"),
        ({"monotone_constraints": {"days": 1}}, "Did you mean 'day'"),
        ({"forcedsplits_filename": "splits.json"}, "holds column indices"),
        ({"num_leafs": 3}, "num_leaves"),
    ],
)
def test_inapplicable_setting_is_rejected_by_name(settings, expected):
    with pytest.raises(HarnessError, match=expected):
        fit_pipeline("lightgbm", settings)
