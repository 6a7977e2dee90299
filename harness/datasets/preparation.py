"""Validate a raw table against its `DatasetSpec`, and preprocess it as the paper's authors did."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from harness.config import DatasetSpec


class PreparedTable(NamedTuple):
    """A preprocessed binary classification table."""

    features: pd.DataFrame
    labels: np.ndarray  # (n_rows,) int64; 1 is the positive class
    source: str  # a description of the origin, for reports


def prepare_table(raw_table: pd.DataFrame, spec: DatasetSpec, source: str) -> PreparedTable:
    """Preprocess `raw_table`. Raises ValueError if its columns or counts differ from `spec`.

    As in the paper, a missing categorical value is a separate category, and a missing number is
    replaced with 0 and flagged in an indicator column. No feature value depends on a label or on
    another row's value.
    """
    raw_table = raw_table.iloc[: spec.head].drop(columns=list(spec.drop), errors="ignore")
    for name in (spec.target, *spec.dates, *spec.categorical, *(spec.numeric or ())):
        if name not in raw_table:
            raise ValueError(f"it has no column '{name}'")
    _validate_count("rows", len(raw_table), spec.rows)
    _validate_count("feature columns", raw_table.shape[1] - 1, spec.columns)
    labels = _encode_labels(_mask_missing_values(raw_table[spec.target], spec), spec.positive)
    _validate_count("positive rows", int(labels.sum()), spec.positives)

    columns: dict[str, pd.Series] = {}
    derived_columns: dict[str, pd.Series] = {}
    for name, column in raw_table.drop(columns=spec.target).items():
        column = _mask_missing_values(column, spec)
        if name in spec.dates:
            derived_columns |= _extract_date_components(column, spec.dates[name])
        elif name in spec.categorical or (spec.numeric is not None and name not in spec.numeric):
            columns[name] = _to_categorical(column)
        else:
            numbers = _to_numeric(column)
            columns[name] = numbers.fillna(0)
            if numbers.hasnans:
                derived_columns[f"{name}_missing"] = numbers.isna().astype(np.float32)
    features = pd.DataFrame(columns | derived_columns).reset_index(drop=True)
    return PreparedTable(features, labels, source)


def _validate_count(noun: str, actual: int, expected: int | None) -> None:
    if expected is not None and actual != expected:
        raise ValueError(f"it has {actual:,} {noun}, expected {expected:,}")


def _mask_missing_values(column: pd.Series, spec: DatasetSpec) -> pd.Series:
    """Strip the whitespace of a string column, and replace the tokens of `spec.missing` with NA."""
    if is_numeric_dtype(column):
        return column
    strings = column.astype("string").str.strip()
    return strings.mask(strings.isin(spec.missing))


def _encode_labels(column: pd.Series, positive_label: str) -> np.ndarray:
    """Return 1 for each row whose label is `positive_label`, and 0 for the others."""
    if column.hasnans or column.nunique() != 2:
        raise ValueError(
            f"its target '{column.name}' has {column.nunique():,} distinct and "
            f"{column.isna().sum():,} missing values, expected 2 and 0"
        )
    # Different copies of a dataset write the same label as 1, 1.0 or +1.
    positive_number = pd.to_numeric(positive_label, errors="coerce")
    is_same_number = pd.to_numeric(column, errors="coerce") == positive_number
    is_positive = (column.astype(str) == positive_label) | is_same_number.fillna(False)
    if not is_positive.any():
        raise ValueError(
            f"its target '{column.name}' does not contain the positive label '{positive_label}'"
        )
    return is_positive.to_numpy(dtype=np.int64)


def _to_categorical(column: pd.Series) -> pd.Series:
    return column.astype("string").astype("category")


def _to_numeric(column: pd.Series) -> pd.Series:
    if column.dtype == np.float32:
        return column
    numbers = pd.to_numeric(column, errors="coerce").astype(np.float64)
    invalid_values = column[numbers.isna() & column.notna()]
    if len(invalid_values):
        raise ValueError(
            f"its column '{column.name}' contains '{invalid_values.iloc[0]}', which is not a number"
        )
    return numbers


def _extract_date_components(column: pd.Series, date_format: str) -> dict[str, pd.Series]:
    """Return the year, month, day and weekday of `column` as categorical columns, by name."""
    if is_numeric_dtype(column):  # OpenML stores dates as Unix time in seconds
        dates = pd.to_datetime(column, unit="s")
    else:
        dates = pd.to_datetime(column, format=date_format)
    return {
        f"{column.name}_year": _to_categorical(dates.dt.year),
        f"{column.name}_month": _to_categorical(dates.dt.month),
        f"{column.name}_day": _to_categorical(dates.dt.day),
        f"{column.name}_weekday": _to_categorical(dates.dt.day_of_week),
    }
