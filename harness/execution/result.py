"""The outcome of a fit: a result or a failure."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from harness.config import Settings
from harness.datasets.task import Task
from harness.errors import HarnessError


@dataclass(frozen=True, eq=False)
class FitResult:
    """The test predictions and resource measurements of a successful fit."""

    predictions: np.ndarray  # shaped as by `Adapter.predict`; empty for a cross-validation fold
    targets: np.ndarray  # (n_test_rows,); empty for a cross-validation fold
    validation_losses: np.ndarray  # as in `ModelSummary`
    n_trees: int | None  # None for a model that is not boosted
    n_train_rows: int
    fit_seconds: float  # includes encoding and early stopping, excludes compilation
    predict_seconds: float
    peak_memory_bytes: int  # peak increase of the resident set size during training
    model_bytes: int
    settings: Settings  # as configured
    resolved_settings: Settings  # as reported by the library
    versions: dict[str, str]  # by package
    # Of the process that ran the fit. It is not stored, because the store's key includes it.
    source_fingerprint: str | None = None

    def to_score_row(self, task: Task) -> dict[str, Any]:
        """Return the measured columns of this fit's row in scores.csv."""
        return task.compute_metrics(self.targets, self.predictions) | {
            "fit_seconds": self.fit_seconds,
            "predict_seconds": self.predict_seconds,
            "n_trees": self.n_trees,
            "n_train_rows": self.n_train_rows,
            "peak_memory_bytes": self.peak_memory_bytes,
            "model_bytes": self.model_bytes,
        }


@dataclass(frozen=True)
class FitFailure:
    """A fit that produced no result. Failures are never stored, so the next run retries them."""

    reason: str

    @classmethod
    def from_exception(cls, error: Exception) -> FitFailure:
        """Return a failure with the error's message and, unless a `HarnessError`, its type."""
        if isinstance(error, HarnessError):
            return cls(str(error))
        return cls(f"{type(error).__name__}: {error}")


FitOutcome = FitResult | FitFailure
