"""The recommendation for synthetic losses and fit times."""

import numpy as np
import pandas as pd
import pytest

from harness.compare.ranking import _test_against_best, rank_models
from harness.compare.recommendation import format_recommendation
from harness.compare.training import SplitEvaluation
from harness.config import load_config
from harness.datasets.dataset import Dataset, Split
from harness.datasets.task import Task
from harness.execution.result import FitResult
from harness.reporting.document import to_plain_text
from harness.stats.verdicts import Verdict

CONFIG = load_config()
SPLITS = (Split(np.arange(80), np.arange(20)),) * 10
DATASET = Dataset("t", "t", pd.DataFrame(), np.zeros(100), SPLITS, Task.REGRESSION)
NOISE = np.resize([-1, 1], 10)


def make_fit_result(rmse, fit_seconds):
    return FitResult(
        predictions=np.array([rmse]),
        targets=np.zeros(1),
        validation_losses=np.empty(0),
        n_trees=1,
        n_train_rows=80,
        fit_seconds=fit_seconds,
        predict_seconds=0,
        peak_memory_bytes=0,
        model_bytes=0,
        settings={},
        resolved_settings={},
        versions={},
    )


def render_recommendation(n_splits=10, **models):
    """Return the recommendation's text. Each value is (RMSE on the ten splits, fit seconds)."""
    evaluations = [
        SplitEvaluation(model, split, make_fit_result(rmse, fit_seconds), None)
        for model, (losses, fit_seconds) in models.items()
        for split, rmse in enumerate(np.broadcast_to(losses, 10)[:n_splits])
    ]
    config = CONFIG.model_copy(update={"models": tuple(models)})
    rankings = rank_models(evaluations, DATASET, config)
    return " ".join(map(to_plain_text, format_recommendation(rankings, "rmse", config.statistics)))


def test_significantly_better_model_is_recommended():
    text = render_recommendation(
        catboost=(1.0, 9), lightgbm=(1.1 + 0.01 * NOISE, 1), constant=(2.0, 0.1)
    )
    assert text.startswith("Use CatBoost.")
    assert "Worse than CatBoost: LightGBM (+10%) and Constant (+100%)" in text


@pytest.mark.parametrize(("fit_seconds", "expected"), [(1, "LightGBM"), (8.9, "CatBoost")])
def test_equivalent_model_is_recommended_only_if_clearly_faster(fit_seconds, expected):
    text = render_recommendation(catboost=(1.0, 9), lightgbm=(1.002 + 0.0001 * NOISE, fit_seconds))
    assert text.startswith(f"Use {expected}.")
    assert "within 0.5% of its RMSE: LightGBM" in text


def test_high_variance_is_inconclusive_not_equivalent():
    text = render_recommendation(catboost=(1.0, 9), lightgbm=(1.001 + 0.03 * NOISE, 1))
    # The standard error is 1% * sqrt(1 + 10/4); the t(9) quantiles sum to 2.262 + 0.883.
    assert "cannot distinguish LightGBM from CatBoost" in text and "5.9% or more" in text
    assert text.startswith("No clear winner.")
    assert "does not rule out LightGBM" in text and "Equivalent" not in text


def test_difference_is_inconclusive_if_not_significant_after_holm_correction():
    text = render_recommendation(
        catboost=(1.0, 9), lightgbm=(1.015 + 0.01 * NOISE, 9), xgboost=(1.01 + NOISE / 2, 9)
    )
    assert "LightGBM appears worse than CatBoost" in text and "adjusted p = 0.12" in text


def test_no_model_is_recommended_unless_constant_is_worse():
    text = render_recommendation(catboost=(1.0, 9), constant=(1.001 + 0.03 * NOISE, 0.1))
    assert text.startswith("No model clearly beats the constant baseline.")


def test_constant_is_never_recommended():
    assert "no recommendation" in render_recommendation(constant=(1.0, 0.1))


def test_single_model_is_not_recommended():
    assert render_recommendation(catboost=(1.0, 9)).startswith("Only CatBoost has a score.")


def test_large_gain_on_three_splits_is_reported_as_too_few_splits():
    text = render_recommendation(3, catboost=(1.0, 9), constant=(1.2 + 0.05 * NOISE, 0.1))
    assert text.startswith("Too few splits to tell")


def test_family_wise_error_rate_among_six_equal_models_is_about_alpha():
    rng, has_false_alarm = np.random.default_rng(0), []
    for _ in range(600):
        # Splits have the correlation that the correction assumes: the test fraction, 0.2.
        noise = np.sqrt(0.2) * rng.normal(size=(6, 1)) + np.sqrt(0.8) * rng.normal(size=(6, 10))
        ranked_losses = sorted(1 + 0.05 * noise, key=np.mean)
        results = _test_against_best(ranked_losses, DATASET, CONFIG.statistics)
        has_false_alarm.append(any(result.verdict is Verdict.WORSE for result in results))
    assert 0.02 <= np.mean(has_false_alarm) <= 0.06
