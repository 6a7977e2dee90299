"""Extract the columns of a data frame, Arrow table, array or list of rows without copying."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

type ColumnName = str | int
type Column = Any  # a one-dimensional NumPy array or pandas extension array

# The default conversion promotes integers with missing values to float, which rounds long codes.
_NULLABLE_INTEGER_DTYPES = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}


class ExtractedColumns(NamedTuple):
    """The columns of an input table, each with its original dtype."""

    names: tuple[ColumnName, ...] | None  # None for arrays and lists
    columns: list[Column]
    n_rows: int


def extract_columns(X: Any) -> ExtractedColumns:
    """Return the columns of a pandas or Polars frame, an Arrow table, an array or a row list."""
    if not isinstance(X, pd.DataFrame | np.ndarray):
        X = _to_frame_or_array(X)
    _validate_shape(X.shape)
    if isinstance(X, np.ndarray):
        return ExtractedColumns(None, list(np.asarray(X).T), len(X))
    names = tuple(map(normalize_column_name, X.columns.tolist()))
    if len(set(names)) < len(names):
        duplicate_names = [name for name, count in Counter(names).items() if count > 1]
        raise ValueError(
            f"X has duplicated columns: {format_values(duplicate_names)}. Rename or drop them."
        )
    # A private method: `items()` and `X[name]` build a Series per column, which makes the
    # conversion of a single row several times slower.
    return ExtractedColumns(names, list(X._iter_column_arrays()), len(X))  # type: ignore[operator]


def resolve_categorical_indices(categorical_features: Any, table: ExtractedColumns) -> set[int]:
    """Return the column indices that `categorical_features` selects by name, index or mask."""
    if categorical_features is None:
        return set()
    if isinstance(categorical_features, str) or not isinstance(categorical_features, Iterable):
        categorical_features = [categorical_features]
    selectors, n_columns = list(categorical_features), len(table.columns)
    if selectors and all(isinstance(selector, bool | np.bool_) for selector in selectors):
        if len(selectors) != n_columns:
            raise ValueError(
                f"categorical_features is a mask of length {len(selectors)}, "
                f"but X has {n_columns} columns."
            )
        return set(np.flatnonzero(selectors).tolist())
    index_by_name: dict[ColumnName, int] = {
        index: index % n_columns for index in range(-n_columns, n_columns)
    }
    index_by_name |= {name: index for index, name in enumerate(table.names or ())}
    names = [normalize_column_name(selector) for selector in selectors]
    if unknown_names := [name for name in names if name not in index_by_name]:
        available = format_values(table.names) if table.names else f"indices 0 to {n_columns - 1}"
        raise ValueError(
            f"categorical_features lists {format_values(unknown_names)}, but X has {available}."
        )
    return {index_by_name[name] for name in names}


def convert_to_array(values: Any) -> np.ndarray:
    """Return `values` as an array. A list that contains a string gives the object dtype.

    NumPy would convert every cell to a string, and pad each to the length of the longest.
    """
    if isinstance(values, Sequence):
        cells = np.asarray(values, dtype=object)
        if any(issubclass(cell_type, str | bytes) for cell_type in set(map(type, cells.flat))):
            return cells
    return np.asarray(values)


def normalize_column_name(label: object) -> ColumnName:
    """Return an integer `label` as `int`, and any other as `str`."""
    return int(label) if isinstance(label, int | np.integer) else str(label)


def format_values(values: Iterable[object], limit: int = 8) -> str:
    """Return the `repr` of the first `limit` values, and the count of the others."""
    formatted_values = [repr(value) for value in values]
    n_omitted = len(formatted_values) - limit
    suffix = f" and {n_omitted} more" if n_omitted > 0 else ""
    return ", ".join(formatted_values[:limit]) + suffix


def _to_frame_or_array(X: Any) -> Any:
    if sparse.issparse(X):
        raise TypeError("Sparse input is not supported. Pass a dense table, such as X.toarray().")
    if hasattr(X, "__arrow_c_stream__") and hasattr(X, "columns"):
        table = pa.table(X)
        return table.to_pandas(types_mapper=_NULLABLE_INTEGER_DTYPES.get, date_as_object=False)
    return convert_to_array(X)


def _validate_shape(shape: tuple[int, ...]) -> None:
    if len(shape) != 2:
        raise ValueError(
            f"Expected a table of rows and columns, got a {len(shape)}D array. Reshape your data "
            "with X.reshape(-1, 1) if it is one column, or X.reshape(1, -1) if it is one row."
        )
    for size, unit in zip(shape, ("sample", "feature"), strict=True):
        if size == 0:
            raise ValueError(
                f"Found a table with 0 {unit}(s) (shape={shape}) while a minimum of 1 is required."
            )
