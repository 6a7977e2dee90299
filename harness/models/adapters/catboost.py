"""The adapter for CatBoost."""

import inspect
import pickle
from collections.abc import Collection

import catboost
import numpy as np
import pandas as pd

from harness.config import Settings
from harness.datasets.task import Task
from harness.models.adapters.base import (
    COLUMN_TYPE_REASON,
    NO_EFFECT_REASON,
    SEED_REASON,
    STOPPING_REASON,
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

LOSS_FUNCTIONS = {Task.BINARY: "Logloss", Task.MULTICLASS: "MultiClass", Task.REGRESSION: "RMSE"}
LOG_LINK_LOSSES = ("Poisson", "Tweedie")
LOGGING_SETTINGS = ("logging_level", "verbose", "silent")


class CatBoostAdapter(Adapter):
    column_settings = {
        "monotone_constraints": kinds.MONOTONE,
        "feature_weights": kinds.WEIGHTS,
        "first_feature_use_penalties": kinds.PENALTIES,
        "per_object_feature_penalties": kinds.PENALTIES,
        "per_float_feature_quantization": kinds.PREFIXED,
        "per_feature_ctr": kinds.PREFIXED,
        "ignored_features": kinds.IGNORED,
        "cat_features": kinds.CATEGORICAL,
        "input_borders": kinds.INDEX_FILE,
    }
    unsupported_settings = {
        "thread_count": THREADS_REASON,
        **dict.fromkeys(("random_seed", "random_state"), SEED_REASON),
        **dict.fromkeys(("od_type", "od_pval", "use_best_model", "eval_fraction"), STOPPING_REASON),
        **dict.fromkeys(("text_features", "embedding_features"), COLUMN_TYPE_REASON),
        **dict.fromkeys(
            (
                *("callback", "fixed_binary_splits"),
                *("text_processing", "tokenizers", "dictionaries", "feature_calcers"),
            ),
            NO_EFFECT_REASON,
        ),
    }
    setting_requirements = {
        "min_data_in_leaf": Requirement("grow_policy", ("Depthwise", "Lossguide")),
        "bagging_temperature": Requirement("bootstrap_type", ("Bayesian", None)),
    }

    @classmethod
    def get_setting_names(cls, estimator_config: EstimatorConfig) -> Collection[str]:
        return {"permutation_count", *inspect.signature(catboost.CatBoostClassifier).parameters}

    @classmethod
    def get_task_settings(cls, task: Task) -> Settings:
        return {"loss_function": LOSS_FUNCTIONS[task]}

    def fit(
        self, train: LabeledData, categorical_indices: list[int], validation: ValidationSet | None
    ) -> None:
        self.categorical_indices = categorical_indices
        self.model = catboost.CatBoost(self._build_settings())
        train_pool = self._build_pool(train.features, train.target)
        if validation is None:
            self.model.fit(train_pool)
            return
        self.model.fit(
            train_pool,
            eval_set=self._build_pool(validation.rows.features, validation.rows.target),
            early_stopping_rounds=validation.early_stopping_rounds,
        )
        metric = self.model.get_all_params()["eval_metric"]
        self.validation_losses = convert_to_losses(
            self.model.get_evals_result()["validation"][metric],
            is_higher_better=catboost.core.is_maximizable_metric(metric),
        )

    def predict(self, features: ModelInput) -> np.ndarray:
        prediction_type = "Probability"
        if self.task is Task.REGRESSION:
            loss_function = self.estimator_config.settings.get("loss_function", "")
            has_log_link = str(loss_function).startswith(LOG_LINK_LOSSES)
            prediction_type = "Exponent" if has_log_link else "RawFormulaVal"
        predictions = self.model.predict(
            self._build_pool(features), prediction_type, thread_count=self.threads
        )
        return predictions[:, 1] if self.task is Task.BINARY else predictions

    def build_summary(self) -> ModelSummary:
        return ModelSummary(
            n_trees=self.model.tree_count_,
            validation_losses=self.validation_losses,
            settings=self.model.get_all_params(),
            size_bytes=len(pickle.dumps(self.model)),
        )

    def _build_settings(self) -> Settings:
        given = {  # CatBoost rejects tuples
            name: list(value) if isinstance(value, tuple) else value
            for name, value in self.estimator_config.settings.items()
        }
        defaults = self.get_task_settings(self.task) | {
            "random_seed": self.seed,
            "thread_count": self.threads,
            "allow_writing_files": False,
        }
        if given.keys().isdisjoint(LOGGING_SETTINGS):  # CatBoost accepts only one of them
            defaults["logging_level"] = "Silent"
        if "bagging_temperature" in given:  # the default bootstrap ignores it
            defaults["bootstrap_type"] = "Bayesian"
        if self.task is Task.MULTICLASS:
            defaults["classes_count"] = self.n_classes
        return defaults | given

    def _build_pool(self, features: ModelInput, target: np.ndarray | None = None) -> catboost.Pool:
        if self.categorical_indices:  # CatBoost rejects category codes of a float dtype
            frame = pd.DataFrame(features)
            codes = frame[self.categorical_indices].fillna(-1).astype(np.int32)
            features = pd.DataFrame(dict(frame.items()) | dict(codes.items()))
        return catboost.Pool(
            features, target, cat_features=self.categorical_indices, thread_count=self.threads
        )
