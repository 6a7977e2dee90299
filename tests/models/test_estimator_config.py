"""Merging and limiting an estimator's settings."""

import pytest

from harness.models.estimator_config import EstimatorConfig


def test_tree_limit_scales_learning_rate():
    settings = {"n_estimators": 1000, "learning_rate": 0.01}
    config = EstimatorConfig(library="xgboost", settings=settings)
    assert config.with_tree_limit(100).settings == {"n_estimators": 100, "learning_rate": 0.1}
    assert config.with_tree_limit(2000) == config


def test_tree_limit_applies_only_to_boosting_libraries():
    assert EstimatorConfig(library="sklearn").with_tree_limit(100).settings == {}


@pytest.mark.parametrize(
    ("library", "expected"), [("xgboost", {}), ("sklearn", {"max_depth": None})]
)
def test_none_removes_setting_unless_library_accepts_it(library, expected):
    config = EstimatorConfig(library=library, settings={"max_depth": 3})
    assert config.with_settings({"max_depth": None}).settings == expected


@pytest.mark.parametrize(
    ("library", "settings", "expected"),
    [
        ("ours", {}, {"time_ordered": True}),
        ("catboost", {}, {"has_time": True}),
        ("catboost", {"has_time": False}, {"has_time": False}),
        ("lightgbm", {}, {}),
    ],
)
def test_row_order_adds_library_setting_unless_already_set(library, settings, expected):
    config = EstimatorConfig(library=library, settings=settings)
    assert config.with_row_order(True).settings == expected
    assert config.with_row_order(False) == config
