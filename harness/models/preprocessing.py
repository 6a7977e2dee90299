"""Preprocessors that convert a DataFrame to a library's input. They fit on training rows only."""

import re
from abc import ABC, abstractmethod
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from harness.boosting.encoder import OrderedTargetEncoder
from harness.datasets.task import Task
from harness.models.adapters.base import Adapter, LabeledData, ModelInput
from harness.models.columns.indexing import OutputColumn
from harness.tabular import ColumnArrays, Schema

MAX_ONE_HOT_CATEGORIES = 100
MAX_DENSE_CELLS = 10_000_000
MAX_FLOAT32 = np.finfo(np.float32).max
MAX_EXACT_FLOAT32_INTEGER = 2**24
# Above this ratio of a column's median to its spread, float32 has under 2**14 steps for the spread.
MAX_MEDIAN_TO_SPREAD_RATIO = 2**10
OFFSET_SAMPLE_ROWS = 1000


class Preprocessor(ABC):
    """One encoding of a table's columns."""

    name: ClassVar[str]  # the key in `PREPROCESSORS`, and in stored states

    @property
    def categorical_indices(self) -> list[int]:
        """The indices of the output columns that hold category codes."""
        return []

    @abstractmethod
    def fit_transform(self, train: LabeledData, adapter: Adapter) -> LabeledData:
        """Fit on `train`, and return it encoded for `adapter`. The rows may be reordered."""

    @abstractmethod
    def transform(self, features: pd.DataFrame) -> ModelInput:
        """Encode validation or test rows, preserving their order."""

    @abstractmethod
    def list_output_columns(self, n_inputs: int) -> list[OutputColumn]:
        """Return the origin of each output column, after a fit on `n_inputs` columns."""

    @abstractmethod
    def to_state(self) -> dict[str, Any]:
        """Return the fitted state, which references no internal class or function."""

    @classmethod
    @abstractmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        """Restore a fitted preprocessor from the result of `to_state`."""


class PassthroughPreprocessor(Preprocessor):
    """No encoding, for a library that accepts DataFrames."""

    name = "passthrough"

    def fit_transform(self, train: LabeledData, adapter: Adapter) -> LabeledData:
        return train

    def transform(self, features: pd.DataFrame) -> ModelInput:
        return features

    def list_output_columns(self, n_inputs: int) -> list[OutputColumn]:
        return [OutputColumn(index) for index in range(n_inputs)]

    def to_state(self) -> dict[str, Any]:
        return {}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        return cls()


class OrdinalPreprocessor(Preprocessor):
    """A float64 matrix: numbers and calendar parts, then category codes (NaN if unseen)."""

    name = "ordinal"

    _schema: Schema
    _offsets: np.ndarray  # (n_numeric,), subtracted from the numeric columns

    @property
    def categorical_indices(self) -> list[int]:
        n_numeric = len(self._offsets)
        return list(range(n_numeric, n_numeric + len(self._schema.categorical_indices)))

    def fit_transform(self, train: LabeledData, adapter: Adapter) -> LabeledData:
        self._schema, columns = Schema.fit_transform(train.features)
        self._offsets = _compute_offsets(columns.numbers)
        return train._replace(features=self._build_matrix(columns))

    def transform(self, features: pd.DataFrame) -> np.ndarray:
        return self._build_matrix(self._schema.transform(features))

    def list_output_columns(self, n_inputs: int) -> list[OutputColumn]:
        indices = (*self._schema.numeric_indices, *self._schema.categorical_indices)
        return [OutputColumn(index) for index in indices]

    def to_state(self) -> dict[str, Any]:
        return {"schema": self._schema.to_json(), "offsets": self._offsets}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        preprocessor = cls()
        preprocessor._schema = Schema.from_json(state["schema"])
        preprocessor._offsets = state["offsets"]
        return preprocessor

    def _build_matrix(self, columns: ColumnArrays) -> np.ndarray:
        """Return an (n_rows, n_columns) matrix. Overwrites `columns.numbers`."""
        numbers = _shift_into_float32_range(columns.numbers, self._offsets)
        return np.vstack([numbers, np.where(columns.codes < 0, np.nan, columns.codes)]).T


class OneHotPreprocessor(Preprocessor):
    """One-hot categories, then median-imputed and standardized numbers, for linear models."""

    name = "one_hot"

    _ordinal: OrdinalPreprocessor
    _column_transformer: Any

    def fit_transform(self, train: LabeledData, adapter: Adapter) -> LabeledData:
        self._ordinal = OrdinalPreprocessor()
        matrix = self._ordinal.fit_transform(train, adapter).features
        categorical_indices = self._ordinal.categorical_indices
        max_cell_count = len(matrix) * len(categorical_indices) * MAX_ONE_HOT_CATEGORIES
        one_hot_encoder = OneHotEncoder(
            handle_unknown="infrequent_if_exist",
            max_categories=MAX_ONE_HOT_CATEGORIES,
            sparse_output=max_cell_count > MAX_DENSE_CELLS and adapter.accepts_sparse(),
        )
        numeric_pipeline = make_pipeline(
            SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True),
            StandardScaler(),
        )
        self._column_transformer = make_column_transformer(
            (one_hot_encoder, categorical_indices), remainder=numeric_pipeline
        )
        features = self._column_transformer.fit_transform(_mask_clipped_values(matrix))
        return train._replace(features=features)

    def transform(self, features: pd.DataFrame) -> ModelInput:
        matrix = self._ordinal.transform(features)
        return self._column_transformer.transform(_mask_clipped_values(matrix))

    def list_output_columns(self, n_inputs: int) -> list[OutputColumn]:
        ordinal_outputs = self._ordinal.list_output_columns(n_inputs)
        return [
            OutputColumn(
                ordinal_outputs[_parse_column_index(name)].source_index,
                is_indicator=not name.startswith("remainder__x"),
            )
            for name in self._column_transformer.get_feature_names_out()
        ]

    def to_state(self) -> dict[str, Any]:
        return {"ordinal": self._ordinal.to_state(), "column_transformer": self._column_transformer}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        preprocessor = cls()
        preprocessor._ordinal = OrdinalPreprocessor.from_state(state["ordinal"])
        preprocessor._column_transformer = state["column_transformer"]
        return preprocessor


class OrderedStatisticPreprocessor(Preprocessor):
    """Ordered target statistics, as the paper computes them for its baselines.

    The training rows are shuffled independently of the statistics' permutation.
    """

    name = "ordered_statistic"

    _encoder: OrderedTargetEncoder
    _offsets: np.ndarray | None  # (n_outputs,); None in a state of release 0.1.0

    def fit_transform(self, train: LabeledData, adapter: Adapter) -> LabeledData:
        is_regression = adapter.task is Task.REGRESSION
        uses_mean = is_regression or adapter.estimator_config.statistic_prior == "base_rate"
        self._encoder = OrderedTargetEncoder(
            prior=None if uses_mean else 1 / adapter.n_classes,
            target_type="continuous" if is_regression else "classes",
            random_state=adapter.seed,
            calendar_features=True,
        )
        matrix = self._encoder.fit_transform(train.features, train.target)
        self._offsets = _compute_offsets(matrix.T)
        _shift_into_float32_range(matrix.T, self._offsets)
        row_order = self._select_row_order(len(matrix), adapter.seed)
        groups = None if train.groups is None else train.groups[row_order]
        return LabeledData(matrix[row_order], train.target[row_order], groups)

    def transform(self, features: pd.DataFrame) -> ModelInput:
        matrix = self._encoder.transform(features)
        if self._offsets is not None:
            _shift_into_float32_range(matrix.T, self._offsets)
        return matrix

    def list_output_columns(self, n_inputs: int) -> list[OutputColumn]:
        names = self._encoder.get_feature_names_out([f"x{index}" for index in range(n_inputs)])
        return [OutputColumn(_parse_column_index(name)) for name in names]

    def to_state(self) -> dict[str, Any]:
        return {"encoder": self._encoder, "offsets": self._offsets}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        preprocessor = cls()
        preprocessor._encoder = state["encoder"]
        preprocessor._offsets = state.get("offsets")
        return preprocessor

    def _select_row_order(self, n_rows: int, seed: int) -> np.ndarray:
        return np.random.default_rng(seed).permutation(n_rows)


class AlignedOrderedStatisticPreprocessor(OrderedStatisticPreprocessor):
    """Ordered target statistics, with the training rows in the statistics' permutation."""

    name = "aligned_ordered_statistic"

    def _select_row_order(self, n_rows: int, seed: int) -> np.ndarray:
        return self._encoder.permutation_


PREPROCESSORS: dict[str, type[Preprocessor]] = {
    PassthroughPreprocessor.name: PassthroughPreprocessor,
    OrdinalPreprocessor.name: OrdinalPreprocessor,
    OneHotPreprocessor.name: OneHotPreprocessor,
    OrderedStatisticPreprocessor.name: OrderedStatisticPreprocessor,
    AlignedOrderedStatisticPreprocessor.name: AlignedOrderedStatisticPreprocessor,
}


def create_preprocessor(adapter: Adapter) -> Preprocessor:
    """Return an unfitted preprocessor for `adapter.estimator_config.categoricals`."""
    native_class = PassthroughPreprocessor if adapter.accepts_dataframe else OrdinalPreprocessor
    preprocessor_classes = PREPROCESSORS | {"native": native_class}
    return preprocessor_classes[adapter.estimator_config.categoricals]()


def _parse_column_index(output_name: str) -> int:
    """Return 3 for an output name that derives from the input name "x3"."""
    return int(re.findall(r"x(\d+)", output_name)[0])


def _compute_offsets(numbers: np.ndarray) -> np.ndarray:
    """Return the median of each column whose values float32 would merge, and 0 for the others.

    `numbers` has shape (n_numeric, n_rows). The libraries convert to float32, which merges values
    that are close relative to their size, such as epoch seconds, unless they are centered. The
    spread is taken between quantiles, so that a sentinel such as 0 does not hide such a column.
    """
    sample = np.sort(numbers[:, :: max(1, numbers.shape[1] // OFFSET_SAMPLE_ROWS)], axis=1)
    sample.clip(-MAX_FLOAT32, MAX_FLOAT32, out=sample)
    is_present = ~np.isnan(sample)  # NaN sorts last
    ranks = (is_present.sum(axis=1, keepdims=True) * [0.25, 0.5, 0.75]).astype(np.intp)
    lower_quartiles, medians, upper_quartiles = np.take_along_axis(sample, ranks, axis=1).T
    sizes, spreads = np.abs(medians), upper_quartiles - lower_quartiles
    max_ratios = np.where(sizes > MAX_EXACT_FLOAT32_INTEGER, 1, MAX_MEDIAN_TO_SPREAD_RATIO)
    is_narrow = (sizes > max_ratios * spreads) & (sizes < MAX_FLOAT32)
    # Centering a column of mostly one huge sentinel would merge its other values.
    is_narrow &= (spreads > 0) | (np.abs(sample - medians[:, None]) < sizes[:, None] / 2).all(
        axis=1, where=is_present
    )
    is_rounded = ((sample.astype(np.float32) != sample) & is_present).any(axis=1)
    return np.where(is_narrow & is_rounded, medians, 0.0)


def _shift_into_float32_range(numbers: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Subtract `offsets` from (n_numeric, n_rows) `numbers` in place, and return them.

    They are also clipped: the libraries reject infinities, and values that overflow float32.
    """
    numbers -= offsets[:, None]
    return numbers.clip(-MAX_FLOAT32, MAX_FLOAT32, out=numbers)


def _mask_clipped_values(matrix: ModelInput) -> ModelInput:
    """Set values of ±`MAX_FLOAT32` to NaN in place: one would dominate its column's variance."""
    matrix[np.abs(matrix) >= MAX_FLOAT32] = np.nan
    return matrix
