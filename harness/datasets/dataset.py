"""A dataset that is ready for training, and the metadata that reports use."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, NamedTuple

import numpy as np
import pandas as pd
from pydantic import Field

from harness.config import FrozenModel
from harness.datasets.task import Task

MAX_RARE_CATEGORY_ROWS = 5
CAVEAT_MARKER = "†"


class Split(NamedTuple):
    """The row indices of a training set and of its test or validation set."""

    train: np.ndarray
    test: np.ndarray


class DatasetInfo(FrozenModel):
    """The metadata of a dataset that a run stores. It contains no row data."""

    name: str
    label: str
    task: Task
    source: str
    split_label: str
    caveat: str
    fingerprint: str
    n_train: int
    n_test: int
    n_columns: int
    n_categorical: int
    # The fraction of training rows in rare categories: the maximum over the categorical columns.
    rare_fraction: Annotated[float, Field(alias="rare_share")]

    @property
    def display_label(self) -> str:
        """The label for tables and figures, with `CAVEAT_MARKER` if there is a caveat."""
        return self.label + CAVEAT_MARKER if self.caveat else self.label


@dataclass(frozen=True, eq=False)
class Dataset:
    """Features, target and train/test splits."""

    name: str
    label: str
    features: pd.DataFrame  # categorical columns have the dtype `category`
    target: np.ndarray  # class codes from 0 (1 is the positive class), or regression targets
    splits: tuple[Split, ...]
    task: Task = Task.BINARY
    source: str = ""
    split_label: str = ""
    caveat: str = ""  # if set, reports show `CAVEAT_MARKER` on every result of the dataset
    groups: np.ndarray | None = None  # each row's group code; validation splits never divide one
    time_ordered: bool = False  # whether each `Split.train` is sorted by time

    @cached_property
    def n_classes(self) -> int:
        """The number of classes, or 0 for regression."""
        return 0 if self.task is Task.REGRESSION else int(self.target.max()) + 1

    @cached_property
    def categorical_columns(self) -> list[str]:
        """The names of the categorical features."""
        return list(self.features.select_dtypes("category"))

    @cached_property
    def category_counts(self) -> list[int]:
        """The number of categories in each of `categorical_columns`."""
        return [len(self.features[name].cat.categories) for name in self.categorical_columns]

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the task, time ordering, features, target and groups, but not the splits."""
        digest = hashlib.sha256(f"{self.task} {self.time_ordered}".encode())
        for name, column in self.features.items():
            digest.update(f"{name} {column.dtype}".encode())
            digest.update(pd.util.hash_pandas_object(column, index=False).to_numpy().tobytes())
        for values in (self.target, self.groups):
            if values is not None:
                digest.update(pd.util.hash_array(values).tobytes())
        return digest.hexdigest()[:32]

    @cached_property
    def split_fingerprints(self) -> list[str]:
        """A hash of the row indices of each split."""
        return [hash_integers(split.train) + hash_integers(split.test) for split in self.splits]

    @cached_property
    def info(self) -> DatasetInfo:
        """The dataset's metadata. Row counts and `rare_fraction` are those of the first split."""
        split = self.splits[0]
        rare_fractions = [
            _compute_rare_fraction(self.features[name].iloc[split.train])
            for name in self.categorical_columns
        ]
        return DatasetInfo(
            name=self.name,
            label=self.label,
            task=self.task,
            source=self.source,
            split_label=self.split_label,
            caveat=self.caveat,
            fingerprint=self.fingerprint,
            n_train=len(split.train),
            n_test=len(split.test),
            n_columns=self.features.shape[1],
            n_categorical=len(self.categorical_columns),
            rare_fraction=max(rare_fractions, default=0.0),
        )


def hash_integers(values: np.ndarray) -> str:
    """Return a platform-independent 16-digit hexadecimal hash of labels or row indices."""
    return hashlib.sha256(values.astype("<i8").tobytes()).hexdigest()[:16]


def _compute_rare_fraction(column: pd.Series) -> float:
    """Return the fraction of rows whose category has at most `MAX_RARE_CATEGORY_ROWS` rows."""
    counts = column.value_counts(dropna=False)
    return float(counts[counts <= MAX_RARE_CATEGORY_ROWS].sum() / len(column))
