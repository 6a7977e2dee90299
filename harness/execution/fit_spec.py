"""Immutable descriptions of a fit, and the key under which its result is stored."""

from dataclasses import dataclass, field
from functools import cached_property

from harness.config import EarlyStoppingConfig, FrozenModel
from harness.datasets.dataset import Dataset
from harness.execution.fingerprint import compute_source_fingerprint, get_versions
from harness.execution.keys import compute_store_key
from harness.models.estimator_config import EstimatorConfig
from harness.models.registry import get_library


class FoldSpec(FrozenModel):
    """Validate on fold `index` of `count` folds of the training set, and train on the others."""

    index: int
    count: int
    early_stopping_rounds: int | None  # None disables early stopping


class FitSpec(FrozenModel):
    """Every input of a fit except the dataset, which is sent to each worker only once."""

    estimator_config: EstimatorConfig
    seed: int
    threads: int
    split: int = 0  # index into `Dataset.splits`
    train_rows: int | None = None  # size of a seeded subsample of the training set
    stopping: EarlyStoppingConfig | None = None
    fold: FoldSpec | None = None
    exclusive: bool = False  # a timing measurement: no other fit may run concurrently

    @property
    def effective_stopping(self) -> EarlyStoppingConfig | None:
        """`stopping`, or the early stopping that the setting `early_stopping_rounds` asks for."""
        rounds = self.estimator_config.early_stopping_rounds
        if self.stopping or self.fold or rounds is None:
            return self.stopping
        return EarlyStoppingConfig(early_stopping_rounds=rounds, refit=True)


@dataclass(frozen=True)
class FitJob:
    """A `FitSpec` and its dataset. Jobs with equal keys share one stored result."""

    dataset: Dataset
    spec: FitSpec
    title: str = field(default="", compare=False)  # shown in the progress output

    @cached_property
    def key(self) -> str:
        """A hash of the source code, data, split, specification and library versions."""
        return compute_store_key(
            compute_source_fingerprint(self.spec.estimator_config.library),
            self.dataset.fingerprint,
            self.dataset.split_fingerprints[self.spec.split],
            self.spec.model_dump(exclude={"split"}, exclude_none=True),
            get_versions(self.spec.estimator_config),
            get_library(self.spec.estimator_config.library).automatic_settings,
        )

    @property
    def n_train_rows(self) -> int:
        """The number of training rows after subsampling."""
        row_count = len(self.dataset.splits[self.spec.split].train)
        return min(row_count, self.spec.train_rows or row_count)
