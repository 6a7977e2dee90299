"""The inputs and parameters behind the files in format_1/. Only documented names are used."""

from pathlib import Path

import numpy as np
import pandas as pd

from harness.boosting import PAPER_SETTINGS, OrderedBoostingClassifier, OrderedBoostingRegressor

SAMPLES = Path(__file__).parent / "format_1"
TRAIN_ROW_COUNT = 600
TARGETS = ["binary", "multiclass", "regression"]

PAPER_PARAMETERS = PAPER_SETTINGS | {"n_estimators": 12, "learning_rate": 0.3, "max_depth": 4}
FAST_STOPPING_PARAMETERS = {
    "learning_rate": 0.8,
    "max_depth": 3,
}  # early stopping ends these after a few rounds


def compute_squared_error_derivatives(y, scores):
    return scores - y, np.ones_like(scores)


# Name -> (target, constructor parameters, optional arguments of `fit`).
PAPER_CASES = {
    "paper_binary": ("binary", PAPER_PARAMETERS, []),
    "paper_multiclass": ("multiclass", PAPER_PARAMETERS, []),
    "paper_regression": ("regression", PAPER_PARAMETERS, []),
    "paper_plain": ("binary", PAPER_PARAMETERS | {"boosting": "plain"}, []),
    "paper_leaf_steps": ("binary", PAPER_PARAMETERS | {"leaf_steps": 10, "max_bins": 129}, []),
    "paper_greedy": ("binary", PAPER_PARAMETERS | {"target_statistic": "greedy"}, []),
    "paper_holdout": ("binary", PAPER_PARAMETERS | {"target_statistic": "holdout"}, []),
    "paper_leave_one_out": ("binary", PAPER_PARAMETERS | {"target_statistic": "leave_one_out"}, []),
    "paper_time_ordered": ("binary", PAPER_PARAMETERS | {"time_ordered": True}, []),
    "paper_one_hot": (
        "binary",
        PAPER_PARAMETERS | {"one_hot_max_size": 25, "n_permutations": 1},
        [],
    ),
    "paper_newton": (
        "regression",
        PAPER_PARAMETERS | {"split_score": "newton", "min_split_gain": 3},
        [],
    ),
    "paper_early_stopping": (
        "binary",
        PAPER_PARAMETERS | {"n_estimators": 200, "early_stopping_rounds": 5},
        ["eval_set"],
    ),
}
DEFAULT_CASES = {
    "default_binary": ("binary", {}, []),
    "default_multiclass": ("multiclass", {"max_depth": 3}, ["eval_set"]),
    "default_regression": ("regression", {"max_depth": 3}, []),
    "short_binary": ("binary", FAST_STOPPING_PARAMETERS, []),
    "short_multiclass": ("multiclass", FAST_STOPPING_PARAMETERS, ["eval_set"]),
    "short_regression": ("regression", FAST_STOPPING_PARAMETERS, []),
    "default_ordered": ("binary", {"boosting": "ordered"}, []),
    "default_holdout": ("binary", {"target_statistic": "holdout"}, []),
    "default_time_ordered": ("regression", {"time_ordered": True}, []),
    "fixed_count": ("binary", {"n_estimators": 30, "categorical_features": ["store"]}, []),
    "fixed_count_members": ("multiclass", {"n_estimators": 9, "n_members": 3}, []),
    "deep_trees": ("regression", {"n_estimators": 6, "max_depth": 9}, []),
    "sample_weight": ("regression", {"n_estimators": 30}, ["sample_weight"]),
    "class_weight": ("binary", {"n_estimators": 30, "class_weight": {"no": 1, "да": 3}}, []),
    "custom_loss": (
        "regression",
        {"n_estimators": 10, "loss": compute_squared_error_derivatives},
        [],
    ),
}
ESTIMATOR_CASES = PAPER_CASES | DEFAULT_CASES
STORED_ESTIMATORS = [
    *("short_binary", "short_multiclass", "short_regression"),
    *("paper_holdout", "class_weight", "custom_loss"),
]

# Name -> the arguments of `refit` after the file.
SMALL_MODEL_SETTINGS = {"n_estimators": 8}
REFIT_CASES = {
    "ours_binary": ("ours_default", SMALL_MODEL_SETTINGS, "binary"),
    "ours_regression": ("ours_default", SMALL_MODEL_SETTINGS, "regression"),
    "catboost_multiclass": ("catboost_default", SMALL_MODEL_SETTINGS, "multiclass"),
    "lightgbm_binary": ("lightgbm_default", SMALL_MODEL_SETTINGS, "binary"),
    "lightgbm_target_statistics": ("lightgbm", SMALL_MODEL_SETTINGS, "multiclass"),
    "xgboost_regression": ("xgboost_default", SMALL_MODEL_SETTINGS, "regression"),
    "linear_binary": ("linear", None, "binary"),
    "constant_multiclass": ("constant", None, "multiclass"),
}


def read_table():
    """The training rows, and test rows that include unseen categories."""
    table = pd.read_parquet(SAMPLES / "table.parquet")
    return table[:TRAIN_ROW_COUNT], table[TRAIN_ROW_COUNT:]


def select_features(table):
    return table.drop(columns=TARGETS)


def fit_case(name, **overrides):
    target, parameters, argument_names = ESTIMATOR_CASES[name]
    train, test = read_table()
    arguments = {
        "eval_set": (select_features(test), test[target]),
        "sample_weight": np.arange(len(train)) % 4,
    }
    is_regression = target == "regression"
    estimator_class = OrderedBoostingRegressor if is_regression else OrderedBoostingClassifier
    return estimator_class(**parameters | overrides).fit(
        select_features(train), train[target], **{key: arguments[key] for key in argument_names}
    )


def predict_values(model, rows, target):
    """Regression values, or class probabilities."""
    return np.asarray(model.predict(rows) if target == "regression" else model.predict_proba(rows))
