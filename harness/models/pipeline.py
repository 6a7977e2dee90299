"""A preprocessor followed by a library's adapter."""

from dataclasses import asdict
from typing import Any, Self

import numpy as np
import pandas as pd

from harness.datasets.dataset import Dataset
from harness.errors import HarnessError
from harness.models.adapter_loading import load_adapter
from harness.models.adapters.base import LabeledData, ModelInput, ModelSummary, ValidationSet
from harness.models.columns.indexing import index_columns
from harness.models.columns.input_transform import InputTransform
from harness.models.columns.naming import name_columns
from harness.models.estimator_config import EstimatorConfig
from harness.models.preprocessing import PREPROCESSORS, create_preprocessor
from harness.models.registry import EARLY_STOPPING_ROUNDS
from harness.models.setting_checks import check_setting_names


class ModelPipeline:
    """Trains on and predicts from DataFrames that have the columns of `dataset.features`.

    Per-column settings refer to those columns, whatever the library receives.
    """

    def __init__(
        self, estimator_config: EstimatorConfig, dataset: Dataset, seed: int, threads: int
    ) -> None:
        check_setting_names(estimator_config.library, estimator_config, estimator_config.settings)
        adapter_class = load_adapter(estimator_config.library)
        declarations = adapter_class.column_settings
        self._estimator_config = estimator_config
        self._column_settings = name_columns(estimator_config, declarations, dataset.features)
        self._input_transform = InputTransform.from_settings(
            self._column_settings, declarations, dataset.features
        )
        self._adapter = adapter_class(
            estimator_config, dataset.task, dataset.n_classes, seed, threads
        )
        self._preprocessor = create_preprocessor(self._adapter)

    def fit(self, train: LabeledData, validation: ValidationSet | None = None) -> None:
        """Fit the preprocessor and the model on `train`, with early stopping on `validation`."""
        estimator_config = self._estimator_config
        if (rounds := estimator_config.early_stopping_rounds) is not None:
            if validation is None:
                raise HarnessError(
                    f"The setting {EARLY_STOPPING_ROUNDS} needs validation rows, and this fit has "
                    "none. Remove it, and set n_estimators."
                )
            validation = validation._replace(early_stopping_rounds=rounds)
            estimator_config = estimator_config.with_settings({EARLY_STOPPING_ROUNDS: None})

        inputs = self._input_transform.transform(train.features)
        train = self._preprocessor.fit_transform(train._replace(features=inputs), self._adapter)
        categorical_indices = self._preprocessor.categorical_indices
        if self._column_settings:
            settings = index_columns(
                estimator_config.settings | self._column_settings,
                self._adapter.column_settings,
                list(inputs.columns),
                self._preprocessor.list_output_columns(inputs.shape[1]),
                categorical_indices,
            )
            estimator_config = estimator_config.model_copy(update={"settings": settings})
        self._adapter.estimator_config = estimator_config
        if validation:
            features = self._encode_features(validation.rows.features)
            validation = validation._replace(rows=validation.rows._replace(features=features))
        self._adapter.fit(train, categorical_indices, validation)

    def predict(self, features: pd.DataFrame) -> np.ndarray:
        """Return float64 predictions, shaped as `Adapter.predict` describes."""
        return np.asarray(self._adapter.predict(self._encode_features(features)), dtype=np.float64)

    def build_summary(self) -> ModelSummary:
        """Return the fitted model's tree count, validation losses, settings and size."""
        return self._adapter.build_summary()

    def to_state(self) -> dict[str, Any]:
        """Return the fitted pipeline as built-in types, arrays and the libraries' own objects.

        The keys, here and in the nested states, are a stored format: see `harness.compare.refit`.
        """
        return {
            "adapter": self._adapter.to_state(),
            "input_transform": asdict(self._input_transform),
            "preprocessor_name": self._preprocessor.name,
            "preprocessor": self._preprocessor.to_state(),
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        """Restore a fitted pipeline from the result of `to_state`."""
        adapter_class = load_adapter(state["adapter"]["library"])
        preprocessor_class = PREPROCESSORS[state["preprocessor_name"]]
        pipeline = cls.__new__(cls)
        pipeline._adapter = adapter_class.from_state(state["adapter"])
        pipeline._preprocessor = preprocessor_class.from_state(state["preprocessor"])
        pipeline._input_transform = InputTransform(**state.get("input_transform", {}))
        return pipeline

    def _encode_features(self, features: pd.DataFrame) -> ModelInput:
        return self._preprocessor.transform(self._input_transform.transform(features))
