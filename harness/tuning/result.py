"""The result of tuning, and its entry in the result store.

The JSON keys in this module are the stored format (see docs/long-runs.md).
"""

from typing import Annotated

from pydantic import Field

from harness.config import FrozenModel, Settings
from harness.execution.store import ResultStore


class TuningResult(FrozenModel):
    """The settings that tuning selected for a model on a dataset, and the cost of the search."""

    dataset: str
    model: str
    method: str  # "none", or a value of `tuning.method`
    settings: Settings
    split: int = 0  # index into `Dataset.splits`
    trials: int = 0  # number of completed trials
    seconds: float = 0.0  # total training time of all trials
    validation_loss: float | None = None  # of the best trial
    reached_tree_limit: Annotated[bool, Field(alias="hit_cap")] = False
    failure: str | None = None  # the reason of the last failed trial

    @property
    def is_usable(self) -> bool:
        """False if every trial failed."""
        return self.failure is None or self.validation_loss is not None


def save_tuning_result(store: ResultStore, key: str, result: TuningResult) -> None:
    """Store `result` under `key`."""
    metadata = {
        "dataset": result.dataset,
        "model": result.model,
        "method": result.method,
        "settings": result.settings,
        "split": result.split,
        "trials": result.trials,
        "seconds": result.seconds,
        "validation_loss": result.validation_loss,
        "hit_cap": result.reached_tree_limit,
        "failure": result.failure,
    }
    store.write(key, metadata)


def load_tuning_result(store: ResultStore, key: str) -> TuningResult | None:
    """Return the result under `key`, or None if its entry is missing or corrupt."""
    entry = store.read(key)
    if entry is None:
        return None
    return TuningResult(
        dataset=entry["dataset"],
        model=entry["model"],
        method=entry["method"],
        settings=entry["settings"],
        split=entry["split"],
        trials=entry["trials"],
        seconds=entry["seconds"],
        validation_loss=entry["validation_loss"],
        reached_tree_limit=entry["hit_cap"],
        failure=entry["failure"],
    )
