"""The adapter for any scikit-learn estimator that a model's YAML file names by import path."""

import pickle
import pkgutil
from collections.abc import Collection
from typing import Any

import numpy as np
from sklearn.utils import get_tags

from harness.datasets.task import Task
from harness.errors import HarnessError
from harness.models.adapters.base import (
    Adapter,
    LabeledData,
    ModelInput,
    ModelSummary,
    ValidationSet,
)
from harness.models.columns import kinds
from harness.models.estimator_config import EstimatorConfig
from harness.models.threads import limit_threads


class ScikitLearnAdapter(Adapter):
    column_settings = {
        "monotonic_cst": kinds.MONOTONE,
        "interaction_cst": kinds.GROUPS,
        "categorical_features": kinds.CATEGORICAL_INDICES,
        # Of the boosting libraries' estimators.
        "monotone_constraints": kinds.MONOTONE,
        "interaction_constraints": kinds.GROUPS,
        "feature_weights": kinds.WEIGHTS,
        "missing": kinds.MISSING_VALUE,
    }

    @classmethod
    def get_setting_names(cls, estimator_config: EstimatorConfig) -> Collection[str]:
        estimators = _create_configured_estimators(estimator_config)
        return {name for estimator in estimators for name in estimator.get_params()}

    @classmethod
    def warm_up(cls, estimator_config: EstimatorConfig) -> None:
        for estimator in _create_configured_estimators(estimator_config):
            with limit_threads(estimator.__module__, 1):  # finds the thread pools
                pass

    def accepts_sparse(self) -> bool:
        return get_tags(self._create_task_estimator()).input_tags.sparse

    def fit(
        self, train: LabeledData, categorical_indices: list[int], validation: ValidationSet | None
    ) -> None:
        self.model = self._create_task_estimator()
        # A YAML file's settings cover its classifier and its regressor: each gets its own subset.
        valid_names = self.model.get_params()
        defaults = {"random_state": self.seed, "n_jobs": self.threads}
        settings = defaults | self.estimator_config.settings
        self.model.set_params(**{name: settings[name] for name in settings if name in valid_names})
        with limit_threads(self.model.__module__, self.threads):
            self.model.fit(train.features, train.target)
        if validation:  # there is no early stopping, but a search needs the validation loss
            predictions = self.predict(validation.rows.features)
            metrics = self.task.compute_metrics(validation.rows.target, predictions)
            self.validation_losses = [metrics[self.task.loss_name]]

    def predict(self, features: ModelInput) -> np.ndarray:
        with limit_threads(self.model.__module__, self.threads):
            return self.predict_with_sklearn_api(features)

    def build_summary(self) -> ModelSummary:
        return ModelSummary(
            n_trees=None,
            validation_losses=self.validation_losses,
            settings=self.model.get_params(),
            size_bytes=len(pickle.dumps(self.model)),
        )

    def _create_task_estimator(self) -> Any:
        if self.task is Task.REGRESSION:
            key, import_path = "regressor", self.estimator_config.regressor
        else:
            key, import_path = "classifier", self.estimator_config.classifier
        if import_path is None:
            raise HarnessError(f"The model's YAML file names no `{key}`, which this task needs.")
        return _create_estimator(import_path)


def _create_configured_estimators(estimator_config: EstimatorConfig) -> list[Any]:
    import_paths = (estimator_config.classifier, estimator_config.regressor)
    return [_create_estimator(import_path) for import_path in import_paths if import_path]


def _create_estimator(import_path: str) -> Any:
    try:
        return pkgutil.resolve_name(import_path)()
    except (ImportError, AttributeError, ValueError, TypeError) as error:
        raise HarnessError(
            f"Cannot create the estimator '{import_path}': {error}. "
            "Give an import path such as sklearn.ensemble.RandomForestClassifier."
        ) from error
