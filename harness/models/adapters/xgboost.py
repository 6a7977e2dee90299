"""The adapter for XGBoost."""

import json
from collections.abc import Collection

import numpy as np
import xgboost

from harness.config import Settings
from harness.datasets.task import Task
from harness.models.adapters.base import (
    COLUMN_TYPE_REASON,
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
from harness.models.registry import N_ESTIMATORS
from harness.models.threads import limit_threads

OBJECTIVES = {
    Task.BINARY: "binary:logistic",
    Task.MULTICLASS: "multi:softprob",
    Task.REGRESSION: "reg:squarederror",
}
DEFAULT_N_ESTIMATORS = 100
# Parameters of `xgboost.train` that the scikit-learn wrapper does not list.
NATIVE_SETTINGS = (
    *("rate_drop", "skip_drop", "one_drop", "sample_type", "normalize_type"),
    *("updater", "refresh_leaf", "process_type", "sparse_threshold", "max_cached_hist_node"),
    *("multi_projection_ratio", "boost_from_average", "seed_per_iteration", "num_class"),
    "disable_default_eval_metric",
)


class XGBoostAdapter(Adapter):
    column_settings = {
        "monotone_constraints": kinds.MONOTONE,
        "interaction_constraints": kinds.GROUPS,
        "feature_weights": kinds.WEIGHTS,
        "missing": kinds.MISSING_VALUE,
    }
    unsupported_settings = {
        **dict.fromkeys(("n_jobs", "nthread"), THREADS_REASON),
        **dict.fromkeys(("random_state", "seed"), SEED_REASON),
        **dict.fromkeys(("callbacks", "importance_type"), NO_EFFECT_REASON),
        "feature_types": COLUMN_TYPE_REASON,
    }
    setting_requirements = {
        **dict.fromkeys(("feature_selector", "top_k"), Requirement("booster", ("gblinear",))),
        "tweedie_variance_power": Requirement("objective", ("reg:tweedie",)),
        "huber_slope": Requirement("objective", ("reg:pseudohubererror",)),
        "quantile_alpha": Requirement("objective", ("reg:quantileerror",)),
        "expectile_alpha": Requirement("objective", ("reg:expectileerror",)),
        "scale_pos_weight": Requirement(
            "objective", ("binary:logistic", "reg:logistic", "reg:squarederror")
        ),
    }

    @classmethod
    def get_setting_names(cls, estimator_config: EstimatorConfig) -> Collection[str]:
        return {*xgboost.XGBClassifier().get_params(), *NATIVE_SETTINGS, *cls.setting_requirements}

    @classmethod
    def get_task_settings(cls, task: Task) -> Settings:
        return {"objective": OBJECTIVES[task]}

    @classmethod
    def warm_up(cls, estimator_config: EstimatorConfig) -> None:
        with limit_threads(xgboost.__name__, 1):  # finds the thread pools
            pass

    def fit(
        self, train: LabeledData, categorical_indices: list[int], validation: ValidationSet | None
    ) -> None:
        settings = self.get_task_settings(self.task) | {
            "num_class": self.n_classes if self.task is Task.MULTICLASS else 0,
            "seed": self.seed,
            "nthread": self.threads,
            **self.estimator_config.settings,
        }
        n_rounds = settings.pop(N_ESTIMATORS, DEFAULT_N_ESTIMATORS)
        feature_weights = settings.pop("feature_weights", None)
        is_categorical_enabled = settings.pop("enable_categorical", True)
        self.categorical_indices = categorical_indices if is_categorical_enabled else []
        with limit_threads(xgboost.__name__, self.threads):  # OpenMP's limit caps `nthread`
            train_matrix = self._build_dmatrix(train.features, train.target)
            train_matrix.set_info(feature_weights=feature_weights)
            if validation is None:
                self.model = xgboost.train(settings, train_matrix, n_rounds)
            else:
                self._fit_with_early_stopping(settings, train_matrix, n_rounds, validation)

    def predict(self, features: ModelInput) -> np.ndarray:
        with limit_threads(xgboost.__name__, self.threads):
            return self.model.predict(self._build_dmatrix(features))

    def build_summary(self) -> ModelSummary:
        return ModelSummary(
            n_trees=self.model.num_boosted_rounds(),
            validation_losses=self.validation_losses,
            settings=json.loads(self.model.save_config())["learner"],
            size_bytes=len(self.model.save_raw()),
        )

    def _fit_with_early_stopping(
        self,
        settings: Settings,
        train_matrix: xgboost.DMatrix,
        n_rounds: int,
        validation: ValidationSet,
    ) -> None:
        validation_matrix = self._build_dmatrix(validation.rows.features, validation.rows.target)
        stopping = xgboost.callback.EarlyStopping(rounds=validation.early_stopping_rounds)
        histories: dict[str, dict[str, list[float]]] = {}
        model = xgboost.train(
            settings,
            train_matrix,
            n_rounds,
            evals=[(validation_matrix, "validation")],
            evals_result=histories,
            verbose_eval=False,
            callbacks=[stopping],
        )
        self.model = model[: model.best_iteration + 1]
        *_, metric_values = histories["validation"].values()  # XGBoost stops on the last metric
        self.validation_losses = convert_to_losses(metric_values, stopping.maximize)

    def _build_dmatrix(
        self, features: ModelInput, target: np.ndarray | None = None
    ) -> xgboost.DMatrix:
        feature_types = ["q"] * features.shape[1]  # quantitative
        for index in self.categorical_indices:
            feature_types[index] = "c"
        return xgboost.DMatrix(
            features,
            target,
            feature_types=feature_types,
            enable_categorical=True,
            nthread=self.threads,
        )
