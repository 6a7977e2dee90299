"""Validate and convert class labels, regression targets and sample weights."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import infer_dtype
from sklearn.exceptions import DataConversionWarning

from harness.tabular.frames import convert_to_array
from harness.tabular.numeric import Float64Array, infer_value_type, is_integer_valued
from harness.tabular.parsing.inference import ParserInference

MAX_CLASSES = 1000


def encode_class_labels(
    y: Any, X: Any, classes: NDArray[Any] | None = None
) -> tuple[NDArray[Any], NDArray[np.int32]]:
    """Return the sorted distinct labels of `y`, with their types kept, and each row's class code.

    For an evaluation set, pass the training set's `classes`. `y` may then contain any subset.
    """
    labels = _to_target_vector(y, X)
    _reject_missing_targets(pd.isna(labels))
    if labels.dtype == object and infer_dtype(labels) in ("integer", "floating", "boolean"):
        labels = np.array(labels.tolist())
    if classes is not None:
        return classes, _encode_known_labels(labels, classes)
    if labels.dtype.kind == "f" and not is_integer_valued(labels):
        raise ValueError(
            "Unknown label type: y is continuous, but a classifier requires discrete classes. "
            "Use the regressor, or pass the labels as strings."
        )
    codes, classes = pd.factorize(labels, sort=True)
    if len(classes) == 1:
        raise ValueError(f"y has only one class, {classes.tolist()[0]!r}; at least 2 are required.")
    if len(classes) > MAX_CLASSES:
        raise ValueError(
            f"y has {len(classes):,} classes; the limit is {MAX_CLASSES:,}. "
            "If it is continuous, use the regressor."
        )
    return np.asarray(classes, dtype=labels.dtype), codes.astype(np.int32)


def validate_regression_target(y: Any, X: Any) -> Float64Array:
    """Return `y` as a finite float64 array with one element per row of `X`."""
    values = _convert_numeric_parameter(_to_target_vector(y, X), "y")
    _reject_missing_targets(np.isnan(values))
    if np.isinf(values).any():
        raise ValueError(f"y contains infinity, first in row {np.isinf(values).argmax()}.")
    return values


def validate_sample_weight(sample_weight: Any, n_rows: int) -> Float64Array:
    """Return a new float64 array of shape (n_rows,): all ones if `sample_weight` is None."""
    if sample_weight is None:
        return np.ones(n_rows)
    raw_weights = np.asarray(sample_weight)
    if raw_weights.shape not in ((), (n_rows,)):
        raise ValueError(f"sample_weight has shape {raw_weights.shape}, but X has {n_rows} rows.")
    weights = _convert_numeric_parameter(np.broadcast_to(raw_weights, n_rows), "sample_weight")
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise ValueError("sample_weight must be finite and non-negative.")
    if not weights.any():
        raise ValueError("Every sample_weight is zero. At least one must be positive.")
    return weights


def _to_target_vector(y: Any, X: Any) -> NDArray[Any]:
    """Return `y` as a one-dimensional array with one element per row of `X`."""
    if y is None:
        raise ValueError("This estimator requires y to be passed, but the target y is None.")
    values = convert_to_array(y)
    if values.dtype.kind == "c":
        raise ValueError("Complex data not supported in y.")
    if values.ndim == 2 and values.shape[1] == 1:
        warnings.warn(
            "A column-vector y was passed when a 1d array was expected. Use y.ravel().",
            DataConversionWarning,
            stacklevel=2,
        )
        values = values[:, 0]
    if values.ndim != 1:
        raise ValueError(f"y should be a 1d array, got an array of shape {values.shape} instead.")
    n_rows = len(X) if hasattr(X, "__len__") else len(np.asarray(X))
    if len(values) != n_rows:
        raise ValueError(
            f"Found inconsistent numbers of samples: X has {n_rows} rows and y has {len(values)}."
        )
    has_indexes = isinstance(X, pd.DataFrame) and isinstance(y, pd.Series | pd.DataFrame)
    if has_indexes and not X.index.equals(y.index):
        warnings.warn(
            "The indexes of X and y differ. Rows are paired by position; "
            "to pair them by index, pass y.loc[X.index].",
            stacklevel=2,
        )
    return values


def _encode_known_labels(labels: NDArray[Any], classes: NDArray[Any]) -> NDArray[np.int32]:
    label_indices, unique_labels = pd.factorize(labels)
    code_by_label = {label: code for code, label in enumerate(classes.tolist())}
    codes = []
    for label in unique_labels.tolist():
        if label not in code_by_label:
            raise ValueError(f"y contains the label {label!r}, which is not in the training set.")
        codes.append(code_by_label[label])
    return np.array(codes, dtype=np.int32)[label_indices]


def _convert_numeric_parameter(values: NDArray[Any], parameter_name: str) -> Float64Array:
    try:
        parsed = ParserInference([values]).fit_columns({0: "number"})[0]
    except ValueError as error:
        raise ValueError(f"{parameter_name} must be numeric, but {error}") from error
    if infer_value_type(values) in ("date", "duration"):
        raise ValueError(f"{parameter_name} must be numeric, but it contains dates or durations.")
    for issue in parsed.issues:
        if issue.kind == "invalid_cells":
            raise ValueError(f"{parameter_name} must be numeric, but it contains {issue.example}.")
        warnings.warn(f"{parameter_name} {issue.text} For example: {issue.example}.", stacklevel=2)
    return parsed.values


def _reject_missing_targets(is_missing: NDArray[np.bool_]) -> None:
    if is_missing.any():
        raise ValueError(
            f"y is missing (NaN) in {is_missing.sum()} row(s), first in row {is_missing.argmax()}. "
            "Drop those rows or impute their targets."
        )
