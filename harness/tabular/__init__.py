"""The input layer of every model: converts X, y and sample weights to validated NumPy arrays."""

from harness.tabular.schema import MAX_COLUMNS, ColumnArrays, Schema
from harness.tabular.targets import (
    MAX_CLASSES,
    encode_class_labels,
    validate_regression_target,
    validate_sample_weight,
)

__all__ = [
    "MAX_CLASSES",
    "MAX_COLUMNS",
    "ColumnArrays",
    "Schema",
    "encode_class_labels",
    "validate_regression_target",
    "validate_sample_weight",
]
