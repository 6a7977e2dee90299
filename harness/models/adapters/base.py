"""The interface that each library's adapter implements."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd

from harness.config import Settings
from harness.datasets.task import Task
from harness.models.columns.kinds import ColumnSettings
from harness.models.estimator_config import EstimatorConfig

type ModelInput = pd.DataFrame | np.ndarray

# Reasons for `Adapter.unsupported_settings`.
THREADS_REASON = "threads=N sets the thread count of every model"
SEED_REASON = "each fit's seed is that of its repetition or split"
STOPPING_REASON = "set early_stopping_rounds, or the model's `stopping`"
COLUMN_TYPE_REASON = "the columns' types come from the table"
NO_EFFECT_REASON = "it has no effect on the training or the predictions here"


class LabeledData(NamedTuple):
    features: ModelInput  # (n_rows, n_columns)
    target: np.ndarray  # (n_rows,) class codes or real values
    groups: np.ndarray | None = None  # (n_rows,) group codes, for a model's internal folds


class ValidationSet(NamedTuple):
    """The rows for early stopping. The model is truncated to its best iteration on them."""

    rows: LabeledData
    early_stopping_rounds: int


class Requirement(NamedTuple):
    """The condition under which a library uses a setting: `setting` has one of `values`."""

    setting: str
    values: tuple[Any, ...]


class ModelSummary(NamedTuple):
    """The metadata of a fitted model."""

    n_trees: int | None  # None if the library is not a boosting library
    validation_losses: list[float]  # per round, negated if higher is better; or empty
    settings: Settings  # as the library resolved them
    size_bytes: int  # serialized


@dataclass
class Adapter(ABC):
    """Trains one model with one library.

    `fit` stores its results in the last three fields, which `to_state` and `from_state` preserve.
    """

    estimator_config: EstimatorConfig
    task: Task
    n_classes: int  # 0 for regression
    seed: int
    threads: int

    model: Any = field(default=None, init=False)  # the library's own fitted, picklable object
    categorical_indices: list[int] = field(default_factory=list, init=False)  # if predict uses them
    validation_losses: list[float] = field(default_factory=list, init=False)

    # If False, `categoricals: native` passes a matrix with category codes.
    accepts_dataframe: ClassVar[bool] = False
    # `fit` receives these in terms of the columns of its `train` argument.
    column_settings: ClassVar[ColumnSettings] = {}
    unsupported_settings: ClassVar[Mapping[str, str]] = {}  # name -> the reason for rejecting it
    setting_requirements: ClassVar[Mapping[str, Requirement]] = {}

    @classmethod
    @abstractmethod
    def get_setting_names(cls, estimator_config: EstimatorConfig) -> Collection[str]:
        """Return the names of the settings that the library has."""

    @classmethod
    def get_task_settings(cls, task: Task) -> Settings:
        """Return the settings that select the library's objective for `task`."""
        return {}

    @classmethod  # noqa: B027 (an optional hook)
    def warm_up(cls, estimator_config: EstimatorConfig) -> None:
        """Do one-time initialization, such as compilation, that fit times must exclude."""

    def accepts_sparse(self) -> bool:
        """Return whether `fit` and `predict` accept a SciPy sparse matrix."""
        return False

    @abstractmethod
    def fit(
        self, train: LabeledData, categorical_indices: list[int], validation: ValidationSet | None
    ) -> None:
        """Train `self.model`. The columns at `categorical_indices` hold category codes."""

    @abstractmethod
    def predict(self, features: ModelInput) -> np.ndarray:
        """Return the predictions for `features`.

        Binary: (n_rows,) probabilities of the positive class. Multiclass: (n_rows, n_classes)
        probabilities. Regression: (n_rows,) values.
        """

    @abstractmethod
    def build_summary(self) -> ModelSummary:
        """Return the metadata of the fitted model."""

    def to_state(self) -> dict[str, Any]:
        """Return the fitted adapter as built-in types and the library's own model."""
        return {
            "library": self.estimator_config.library,
            "settings": self.estimator_config.settings,
            "categoricals": self.estimator_config.categoricals,
            "classifier": self.estimator_config.classifier,
            "regressor": self.estimator_config.regressor,
            "task": self.task.value,
            "n_classes": self.n_classes,
            "seed": self.seed,
            "threads": self.threads,
            "model": self.model,
            "categorical_indices": self.categorical_indices,
            "validation_losses": self.validation_losses,
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        """Restore a fitted adapter from the result of `to_state`."""
        estimator_config = EstimatorConfig(
            library=state["library"],
            settings=state["settings"],
            categoricals=state["categoricals"],
            classifier=state["classifier"],
            regressor=state["regressor"],
        )
        task = Task(state["task"])
        adapter = cls(estimator_config, task, state["n_classes"], state["seed"], state["threads"])
        adapter.model = state["model"]
        adapter.categorical_indices = state["categorical_indices"]
        adapter.validation_losses = state["validation_losses"]
        return adapter

    def predict_with_sklearn_api(self, features: ModelInput) -> np.ndarray:
        """Implement `predict` for a `model` that has scikit-learn's interface.

        A class that is absent from the training rows gets probability 0.
        """
        if self.task is Task.REGRESSION:
            return self.model.predict(features)
        probabilities = np.zeros((features.shape[0], self.n_classes))
        probabilities[:, self.model.classes_] = self.model.predict_proba(features)
        return probabilities[:, 1] if self.task is Task.BINARY else probabilities


def convert_to_losses(metric_values: list[float], is_higher_better: bool) -> list[float]:
    """Return `metric_values` with the sign that makes the lowest one the best."""
    return [-value for value in metric_values] if is_higher_better else list(metric_values)
