from dataclasses import replace
from typing import get_args

import numpy as np
import pytest

from harness.config import DistributionName, load_config
from harness.execution.fit_spec import FitSpec
from harness.execution.fitting import run_fit
from harness.execution.runner import Runner
from harness.models.estimator_config import EstimatorConfig
from harness.tuning.planning import plan_tuning, replay_search, run_tuning
from harness.tuning.sampling import SUGGEST_FUNCTIONS
from harness.tuning.search import HyperparameterSearch, average_loss_curves
from tests.support import load_quick_config, make_toy_dataset

BOOSTING_MODELS = ["ours", "catboost", "lightgbm", "xgboost"]
MODEL_SPECS = load_config().model
DATASET = make_toy_dataset(name="adult")


def run_search(output_directory, model, *overrides, dataset=DATASET):
    """Return the tuning result, and the fits that were executed rather than read from the store."""
    config = load_quick_config(output_directory, "tuning=search", "max_trees=15", *overrides)
    executed_fits = []
    with Runner(config) as runner:
        runner.listeners.append(lambda fit, _: executed_fits.append(fit))
        (result,) = run_tuning([plan_tuning(config, dataset, model)], runner)
    return result, executed_fits


def fit_and_predict(dataset, model, settings):
    estimator_config = EstimatorConfig.from_spec(MODEL_SPECS[model], settings)
    fit_spec = FitSpec(estimator_config=estimator_config, seed=0, threads=1)
    return run_fit(dataset, fit_spec).predictions


def test_every_distribution_has_suggest_function():
    assert set(SUGGEST_FUNCTIONS) == set(get_args(DistributionName))


@pytest.mark.parametrize(
    ("model", "setting"),
    [(model, setting) for model in BOOSTING_MODELS for setting in MODEL_SPECS[model].search],
)
def test_each_searched_setting_affects_predictions(model, setting):
    base_settings = {"n_estimators": 10, "learning_rate": 0.2}
    if model == "lightgbm":
        base_settings |= {"min_data_in_leaf": 10, "min_sum_hessian_in_leaf": 1}
    low, *_, high = MODEL_SPECS[model].search[setting].values
    low_predictions = fit_and_predict(DATASET, model, base_settings | {setting: low})
    high_predictions = fit_and_predict(DATASET, model, base_settings | {setting: high})
    assert np.abs(low_predictions - high_predictions).max() > 1e-3


@pytest.mark.parametrize("model", BOOSTING_MODELS)
def test_settings_and_predictions_are_independent_of_test_labels(tmp_path, model):
    flipped_target = DATASET.target.copy()
    flipped_target[DATASET.splits[0].test] ^= 1
    outputs = []
    for dataset in (DATASET, replace(DATASET, target=flipped_target)):
        result, executed_fits = run_search(tmp_path, model, dataset=dataset)
        assert len(executed_fits) == 4  # the second search must not reuse stored results
        assert set(result.settings) == {"n_estimators", *MODEL_SPECS[model].search}
        predictions = fit_and_predict(dataset, model, result.settings)
        outputs.append((result.settings, result.validation_loss, predictions.tolist()))
    assert outputs[0] == outputs[1]


def test_search_resumes_at_first_missing_trial(tmp_path):
    # TPE samples its first ten trials at random, so the interruption comes after those.
    expected, _ = run_search(tmp_path / "complete", "xgboost", "tuning.trials=14")
    run_search(tmp_path / "resumed", "xgboost", "tuning.trials=12")
    result, executed_fits = run_search(tmp_path / "resumed", "xgboost", "tuning.trials=14")
    trial_titles = [fit.title.split(", ")[1] for fit in executed_fits]
    assert trial_titles == ["trial 13 of 14"] * 2 + ["trial 14 of 14"] * 2
    assert result.settings == expected.settings
    assert result.validation_loss == expected.validation_loss


def test_finished_search_has_no_remaining_time(tmp_path):
    config = load_quick_config(tmp_path, "tuning=search", "max_trees=15")
    with Runner(config) as runner:
        assert replay_search(plan_tuning(config, DATASET, "xgboost"), runner) > 0
        run_search(tmp_path, "xgboost")
        assert replay_search(plan_tuning(config, DATASET, "xgboost"), runner) == 0


def test_exhausted_time_budget_starts_no_new_trial(tmp_path):
    result, _ = run_search(tmp_path, "xgboost", "tuning.trials=5", "tuning.budget_seconds=1e-9")
    assert result.trials == 1


def test_defaults_tune_only_tree_count_and_flag_tree_limit(tmp_path):
    low_rate, _ = run_search(tmp_path, "xgboost", "tuning=defaults", "model.xgboost.eta=0.01")
    high_rate, _ = run_search(tmp_path, "xgboost", "tuning=defaults", "model.xgboost.eta=1")
    assert (low_rate.settings, low_rate.reached_tree_limit) == ({"n_estimators": 15}, True)
    assert list(high_rate.settings) == ["n_estimators"]
    assert not high_rate.reached_tree_limit


def test_overridden_setting_is_not_searched(tmp_path):
    result, executed_fits = run_search(tmp_path, "xgboost", "model.xgboost.max_depth=3")
    assert "max_depth" not in result.settings
    assert {fit.spec.estimator_config.settings["max_depth"] for fit in executed_fits} == {3}


@pytest.mark.parametrize(
    ("model", "setting"), [("lightgbm", "min_sum_hessian_in_leaf"), ("xgboost", "gamma")]
)
def test_trial_without_any_split_has_validation_loss(tmp_path, model, setting):
    result, _ = run_search(tmp_path, model, f"model.{model}.{setting}=1e9")
    assert result.failure is None
    assert result.validation_loss == pytest.approx(np.log(2), abs=0.02)
    assert result.settings["n_estimators"] >= 1


def test_result_is_unusable_if_all_trials_fail(tmp_path):
    result, _ = run_search(tmp_path, "xgboost", "model.xgboost.max_depth=-5")
    assert not result.is_usable
    assert "max_depth" in result.failure


def test_shorter_loss_curve_is_padded_before_averaging():
    curves = [np.array([3.0, 1, 2]), np.array([5.0, 4, 2, 1])]
    assert average_loss_curves(curves).tolist() == [4, 2.5, 2, 1.5]


def test_published_catboost_settings_also_apply_to_our_engine():
    config = load_config()
    catboost_settings = plan_tuning(config, DATASET, "catboost").settings
    engine_settings = plan_tuning(config, DATASET, "ours").settings
    assert catboost_settings["n_estimators"] == engine_settings["n_estimators"] == 3472
    assert catboost_settings["l2_leaf_reg"] == engine_settings["l2_regularization"]


def test_dataset_without_published_settings_is_searched():
    plan = plan_tuning(load_config(), make_toy_dataset(name="click_small"), "ours")
    assert isinstance(plan, HyperparameterSearch)


@pytest.mark.parametrize("model", ["ours_default", "catboost_default"])
def test_folds_and_final_fit_share_automatic_learning_rate_and_time_order(tmp_path, model):
    config = load_quick_config(tmp_path, "tuning=defaults", "max_trees=15")
    search = HyperparameterSearch(config, replace(DATASET, time_ordered=True), model, {})
    fold_fits = search.ask()
    with Runner(config) as runner:
        (result,) = run_tuning([search], runner)
        fold_result = runner.run(fold_fits)[0]
    assert result.settings["learning_rate"] == fold_result.resolved_settings["learning_rate"]
    assert fold_result.settings.get("time_ordered") or fold_result.settings.get("has_time")
