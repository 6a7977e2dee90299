"""The adapter for LightGBM."""

import re
from collections.abc import Collection
from functools import cache, partial

import lightgbm
import numpy as np

from harness.config import Settings
from harness.datasets.task import Task
from harness.models.adapters.base import (
    NO_EFFECT_REASON,
    SEED_REASON,
    THREADS_REASON,
    Adapter,
    LabeledData,
    ModelInput,
    ModelSummary,
    Requirement,
    ValidationSet,
    convert_to_losses,
)
from harness.models.columns import kinds
from harness.models.estimator_config import EstimatorConfig
from harness.models.registry import LIGHTGBM, N_ESTIMATORS

OBJECTIVES = {Task.BINARY: "binary", Task.MULTICLASS: "multiclass", Task.REGRESSION: "regression"}
DEFAULT_N_ESTIMATORS = 100
# Parameters of the command-line program, of its file parser, and of other kinds of prediction.
INEFFECTIVE_SETTINGS = (
    *("config", "task", "data", "valid", "input_model", "output_model", "output_result"),
    *("save_binary", "snapshot_freq", "metric_freq", "is_provide_training_metric"),
    *("convert_model", "convert_model_language", "refit_decay_rate"),
    *("header", "label_column", "weight_column", "group_column", "two_round"),
    *("parser_config_file", "precise_float_parser", "saved_feature_importance_type"),
    *("start_iteration_predict", "num_iteration_predict", "predict_disable_shape_check"),
    *("predict_raw_score", "predict_leaf_index", "predict_contrib"),
    *("pred_early_stop", "pred_early_stop_freq", "pred_early_stop_margin"),
)
BAGGING_FRACTIONS = ("bagging_fraction", "pos_bagging_fraction", "neg_bagging_fraction")


class LightGBMAdapter(Adapter):
    column_settings = {
        "monotone_constraints": kinds.MONOTONE,
        "interaction_constraints": kinds.GROUPS,
        "feature_contri": kinds.WEIGHTS,
        "cegb_penalty_feature_lazy": kinds.PENALTIES,
        "cegb_penalty_feature_coupled": kinds.PENALTIES,
        "max_bin_by_feature": kinds.ColumnSetting(kinds.ColumnSettingKind.VALUES, 255, "max_bin"),
        "ignore_column": kinds.IGNORED,
        "categorical_feature": kinds.CATEGORICAL,
        "forcedsplits_filename": kinds.INDEX_FILE,
        "forcedbins_filename": kinds.INDEX_FILE,
    }
    unsupported_settings = {
        "num_threads": THREADS_REASON,
        "seed": SEED_REASON,
        "first_metric_only": "the first metric always selects the tree count",
        **dict.fromkeys(INEFFECTIVE_SETTINGS, NO_EFFECT_REASON),
    }
    setting_requirements = {
        **dict.fromkeys(
            ("drop_rate", "max_drop", "skip_drop", "uniform_drop", "xgboost_dart_mode"),
            Requirement("boosting", ("dart",)),
        ),
        **dict.fromkeys(("top_rate", "other_rate"), Requirement("data_sample_strategy", ("goss",))),
        **dict.fromkeys(
            ("is_unbalance", "scale_pos_weight"),
            Requirement("objective", ("binary", "multiclassova", "multiclass_ova", "ova", "ovr")),
        ),
        **dict.fromkeys(
            ("num_grad_quant_bins", "quant_train_renew_leaf", "stochastic_rounding"),
            Requirement("use_quantized_grad", (True,)),
        ),
        "linear_lambda": Requirement("linear_tree", (True,)),
        "alpha": Requirement("objective", ("quantile", "huber")),
        "fair_c": Requirement("objective", ("fair",)),
        "tweedie_variance_power": Requirement("objective", ("tweedie",)),
        "poisson_max_delta_step": Requirement("objective", ("poisson",)),
    }

    @classmethod
    def get_setting_names(cls, estimator_config: EstimatorConfig) -> Collection[str]:
        names = (*_read_saved_parameter_names(), *INEFFECTIVE_SETTINGS)
        return set(map(LIGHTGBM.get_canonical_name, names))

    @classmethod
    def get_task_settings(cls, task: Task) -> Settings:
        return {"objective": OBJECTIVES[task]}

    @classmethod
    def warm_up(cls, estimator_config: EstimatorConfig) -> None:
        _read_saved_parameter_names()

    def fit(
        self, train: LabeledData, categorical_indices: list[int], validation: ValidationSet | None
    ) -> None:
        settings = self._build_settings()
        n_rounds = settings.pop(N_ESTIMATORS, DEFAULT_N_ESTIMATORS)
        train_set = lightgbm.Dataset(
            train.features, train.target, categorical_feature=categorical_indices
        )
        if validation is None:
            self.model = lightgbm.train(settings, train_set, n_rounds)
            return
        stopping_callback = lightgbm.early_stopping(
            validation.early_stopping_rounds,
            first_metric_only=True,
            verbose=False,
            min_delta=settings.get("early_stopping_min_delta", 0.0),
        )
        self.validation_losses = []
        # LightGBM sets attributes on a callback, which a bound method does not allow.
        self.model = lightgbm.train(
            settings,
            train_set,
            n_rounds,
            valid_sets=[train_set.create_valid(validation.rows.features, validation.rows.target)],
            callbacks=[partial(self._record_loss), stopping_callback],
        )

    def predict(self, features: ModelInput) -> np.ndarray:
        return self.model.predict(features, num_threads=self.threads)

    def build_summary(self) -> ModelSummary:
        return ModelSummary(
            n_trees=self.model.current_iteration(),
            validation_losses=self.validation_losses,
            settings=self.model.params,
            size_bytes=len(self.model.model_to_string()),
        )

    def _build_settings(self) -> Settings:
        given = self.estimator_config.settings
        defaults = self.get_task_settings(self.task) | {
            "num_class": self.n_classes if self.task is Task.MULTICLASS else 1,
            "seed": self.seed,
            "num_threads": self.threads,
            "verbosity": -1,
            # By default LightGBM selects a histogram layout by timing both, which changes results.
            "deterministic": True,
            "force_col_wise": not given.get("force_row_wise"),
        }
        if not given.keys().isdisjoint(BAGGING_FRACTIONS):  # the default, 0, turns bagging off
            defaults["bagging_freq"] = 1
        return defaults | given

    def _record_loss(self, state: lightgbm.callback.CallbackEnv) -> None:
        _, _, value, is_higher_better, *_ = state.evaluation_result_list[0]
        self.validation_losses += convert_to_losses([value], is_higher_better)


@cache
def _read_saved_parameter_names() -> list[str]:
    """Return the parameter names in a model's text format: no public function lists them."""
    train_set = lightgbm.Dataset(np.zeros((2, 1)), np.zeros(2))
    model = lightgbm.train({"verbosity": -1, "num_threads": 1}, train_set, num_boost_round=1)
    return re.findall(r"^\[(\w+):", model.model_to_string(), re.MULTILINE)
