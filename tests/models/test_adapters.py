"""Each library's adapter, trained through `run_fit`."""

from dataclasses import replace

import lightgbm
import numpy as np
import pandas as pd
import pytest

from harness.config import EarlyStoppingConfig, ModelSpec, load_config
from harness.datasets.task import Task
from harness.errors import HarnessError
from harness.execution.fit_spec import FitSpec
from harness.execution.fitting import run_fit
from harness.models.adapter_loading import load_adapter
from harness.models.estimator_config import EstimatorConfig
from harness.models.registry import LIGHTGBM
from harness.models.setting_checks import check_settings
from tests.support import make_toy_dataset

MODEL_SPECS = load_config().model
PAPER_MODELS = ["ours", "catboost", "lightgbm", "xgboost"]
DEFAULT_BOOSTERS = [f"{name}_default" for name in PAPER_MODELS]
FAST_SETTINGS = {"n_estimators": 25, "learning_rate": 0.2}


def fit_model(dataset, model, settings=FAST_SETTINGS, stopping=None):
    estimator_config = EstimatorConfig.from_spec(MODEL_SPECS[model], settings)
    fit_spec = FitSpec(estimator_config=estimator_config, seed=0, threads=1, stopping=stopping)
    return run_fit(dataset, fit_spec)


def compute_constant_loss(targets, task):
    if task is Task.REGRESSION:
        return targets.std()
    class_fractions = np.bincount(targets) / len(targets)
    return -(class_fractions * np.log(class_fractions)).sum()


@pytest.mark.parametrize("task", Task)
@pytest.mark.parametrize("model", PAPER_MODELS + DEFAULT_BOOSTERS)
def test_model_beats_constant_baseline(model, task):
    result = fit_model(make_toy_dataset(1000, task), model)
    loss = task.compute_metrics(result.targets, result.predictions)[task.loss_name]
    assert loss < 0.92 * compute_constant_loss(result.targets, task)
    assert result.n_trees == 25


@pytest.mark.parametrize("model", PAPER_MODELS)
def test_early_stopping_keeps_best_iteration_and_refit_uses_its_tree_count(model):
    dataset, settings = make_toy_dataset(), {"n_estimators": 300, "learning_rate": 0.5}
    stopping = EarlyStoppingConfig(early_stopping_rounds=5)
    stopped = fit_model(dataset, model, settings, stopping)
    refitted = fit_model(dataset, model, settings, stopping.model_copy(update={"refit": True}))
    assert stopped.n_trees == refitted.n_trees == stopped.validation_losses.argmin() + 1 < 300
    assert not np.array_equal(stopped.predictions, refitted.predictions)


@pytest.mark.parametrize("model", ["lightgbm", *DEFAULT_BOOSTERS])
def test_prediction_is_independent_of_other_test_rows_and_unseen_category_labels(model):
    dataset = make_toy_dataset()

    def predict_with_unseen_category(label):
        column = dataset.features["many"].astype(str)
        column[dataset.splits[0].test[:20]] = label
        features = dataset.features.assign(many=column.astype("category"))
        return fit_model(replace(dataset, features=features), model).predictions

    predictions = predict_with_unseen_category("0 new")  # sorts before every known label
    assert np.array_equal(predictions, predict_with_unseen_category("ü new"))
    assert np.array_equal(predictions[20:], fit_model(dataset, model).predictions[20:])


def test_catboost_uses_paper_settings_with_few_trees():
    settings = fit_model(make_toy_dataset(), "catboost").resolved_settings
    assert (settings["boosting_type"], settings["bootstrap_type"]) == ("Ordered", "Bayesian")
    assert settings["max_ctr_complexity"] == 4


@pytest.mark.parametrize("model", PAPER_MODELS)
def test_misspelled_setting_is_rejected(model):
    spec = MODEL_SPECS[model].model_copy(update={"overrides": {"lerning_rate": 1}})
    with pytest.raises(HarnessError, match="Did you mean 'learning_rate'"):
        check_settings(model, spec)


def test_lightgbm_setting_names_match_its_internal_parameter_table():
    aliases_by_name = lightgbm.basic._ConfigAliases._get_all_param_aliases()
    names = load_adapter("lightgbm").get_setting_names(EstimatorConfig(library="lightgbm"))
    assert set(names) == set(map(LIGHTGBM.get_canonical_name, aliases_by_name))
    for name, aliases in aliases_by_name.items():
        assert set(map(LIGHTGBM.get_canonical_name, aliases)) == {LIGHTGBM.get_canonical_name(name)}


def test_import_error_names_estimator_path():
    spec = ModelSpec(label="Custom", library="sklearn", classifier="sklearn.missing.Model")
    with pytest.raises(
        HarnessError, match=r"Cannot create the estimator 'sklearn\.missing\.Model'"
    ):
        check_settings("custom", spec)


def test_catboost_refit_under_200_trees_keeps_resolved_settings():
    rng = np.random.default_rng(0)
    left, right = rng.integers(12, size=(2, 1500))
    target = (rng.integers(2, size=(12, 12))[left, right] ^ (rng.random(1500) < 0.2)).astype(int)
    features = pd.DataFrame({"left": left, "right": right}).astype(str).astype("category")
    dataset = replace(make_toy_dataset(1500), features=features, target=target)
    settings = {"n_estimators": 1000, "max_ctr_complexity": None}
    stopped, refitted = (
        fit_model(
            dataset,
            "catboost_default",
            settings,
            EarlyStoppingConfig(early_stopping_rounds=5, refit=refit),
        )
        for refit in (False, True)
    )
    assert refitted.n_trees < 200
    expected = stopped.resolved_settings
    changed = {
        name for name, value in refitted.resolved_settings.items() if value != expected[name]
    }
    assert changed == {"iterations", "use_best_model"}
    assert refitted.to_score_row(Task.BINARY)["logloss"] < 0.62


@pytest.mark.parametrize(
    ("model", "settings"),
    [
        ("lightgbm_default", {"metric": "auc"}),
        ("lightgbm_default", {"metrics": ["average_precision", "binary_logloss"]}),
        ("xgboost_default", {"eval_metric": ["logloss", "auc"]}),
        ("xgboost_default", {"eval_metric": ["auc", "logloss"]}),
        ("catboost_default", {"eval_metric": "AUC"}),
    ],
)
def test_lowest_validation_loss_is_at_best_iteration_of_any_metric(model, settings):
    stopping = EarlyStoppingConfig(early_stopping_rounds=25)
    result = fit_model(make_toy_dataset(), model, FAST_SETTINGS | settings, stopping)
    assert result.n_trees == result.validation_losses.argmin() + 1 > 1


@pytest.mark.parametrize(
    ("model", "settings"),
    [
        ("xgboost_default", {"min_split_loss": 5}),
        ("xgboost_default", {"enable_categorical": False}),
        ("xgboost_default", {"rate_drop": 0.5}),
        ("xgboost_default", {"early_stopping_rounds": 1}),
        ("lightgbm_default", {"subsample": 0.5}),
        ("lightgbm_default", {"min_split_gain": 5}),
        ("lightgbm_default", {"n_iter_no_change": 1}),
        ("catboost_default", {"bagging_temperature": 5}),
        ("catboost_default", {"od_wait": 1}),
        ("ours_default", {"early_stopping_rounds": 1}),
    ],
)
def test_accepted_setting_takes_effect(model, settings):
    check_settings(model, MODEL_SPECS[model].model_copy(update={"overrides": settings}))
    dataset, base_settings = make_toy_dataset(), {"n_estimators": 25, "learning_rate": 0.9}
    predictions = fit_model(dataset, model, base_settings | settings).predictions
    assert not np.allclose(predictions, fit_model(dataset, model, base_settings).predictions)


@pytest.mark.parametrize(
    ("model", "settings", "expected"),
    [
        ("lightgbm_default", {"drop_rate": 0.5}, "unless boosting=dart"),
        ("lightgbm_default", {"weight": 0}, "weight_column: it has no effect"),
        ("lightgbm_default", {"scale_pos_weight": 2}, "unless objective=binary"),
        ("xgboost_default", {"nthread": 2}, "threads=N"),
        ("catboost_default", {"min_data_in_leaf": 9}, "unless grow_policy=Depthwise"),
        ("linear", {"l1_ratio": 1}, "Unknown linear regression setting"),
    ],
)
def test_setting_without_effect_is_rejected(model, settings, expected):
    spec = MODEL_SPECS[model].model_copy(update={"overrides": settings})
    with pytest.raises(HarnessError, match=expected):
        check_settings(model, spec, Task.REGRESSION)


def test_catboost_poisson_loss_predicts_on_target_scale():
    dataset = make_toy_dataset(task=Task.REGRESSION)
    dataset = replace(dataset, target=np.abs(dataset.target) + 5)
    settings = {"n_estimators": 60, "learning_rate": 0.1, "objective": "Poisson"}
    result = fit_model(dataset, "catboost_default", settings)
    assert result.predictions.mean() == pytest.approx(result.targets.mean(), rel=0.1)


@pytest.mark.filterwarnings("ignore:.*logitraw")
def test_raw_scores_are_not_scored_as_probabilities():
    settings = FAST_SETTINGS | {"objective": "binary:logitraw"}
    with pytest.raises(HarnessError, match="does not predict class probabilities"):
        fit_model(make_toy_dataset(), "xgboost_default", settings)
