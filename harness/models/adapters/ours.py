"""The adapter for `harness.boosting`. The setting `algorithm: paper` applies `PAPER_SETTINGS`."""

import tempfile
from collections.abc import Collection
from pathlib import Path

import numpy as np

from harness import boosting
from harness.datasets.task import Task
from harness.errors import HarnessError
from harness.models.adapters.base import (
    SEED_REASON,
    THREADS_REASON,
    Adapter,
    LabeledData,
    ModelInput,
    ModelSummary,
    ValidationSet,
)
from harness.models.columns import kinds
from harness.models.estimator_config import EstimatorConfig
from harness.models.registry import LEARNING_RATE


class OursAdapter(Adapter):
    accepts_dataframe = True
    column_settings = {"categorical_features": kinds.CATEGORICAL}
    unsupported_settings = {"n_jobs": THREADS_REASON, "random_state": SEED_REASON}

    @classmethod
    def get_setting_names(cls, estimator_config: EstimatorConfig) -> Collection[str]:
        return {"algorithm", *boosting.OrderedBoostingClassifier().get_params()}

    @classmethod
    def warm_up(cls, estimator_config: EstimatorConfig) -> None:
        boosting.compile_kernels()

    def fit(
        self, train: LabeledData, categorical_indices: list[int], validation: ValidationSet | None
    ) -> None:
        settings = dict(self.estimator_config.settings)
        algorithm = settings.pop("algorithm", None)
        if algorithm == "paper":
            settings = boosting.PAPER_SETTINGS | settings
        elif algorithm is not None:
            raise HarnessError(f"The setting algorithm must be paper or null, not {algorithm!r}.")
        if validation:
            settings["early_stopping_rounds"] = validation.early_stopping_rounds
        estimator_class = (
            boosting.OrderedBoostingRegressor
            if self.task is Task.REGRESSION
            else boosting.OrderedBoostingClassifier
        )
        self.model = estimator_class(**settings, n_jobs=self.threads, random_state=self.seed)
        eval_set = (validation.rows.features, validation.rows.target) if validation else None
        self.model.fit(train.features, train.target, eval_set=eval_set, groups=train.groups)
        self.validation_losses = list(self.model.eval_losses_) if validation else []

    def predict(self, features: ModelInput) -> np.ndarray:
        return self.predict_with_sklearn_api(features)

    def build_summary(self) -> ModelSummary:
        with tempfile.TemporaryDirectory() as directory:
            path = Path(directory) / "model"
            self.model.save(path)
            size_bytes = path.stat().st_size
        return ModelSummary(
            n_trees=self.model.n_estimators_,
            validation_losses=self.validation_losses,
            settings=self.model.get_params() | {LEARNING_RATE: self.model.learning_rate_},
            size_bytes=size_bytes,
        )
