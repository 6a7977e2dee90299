"""Validation of the optional arguments of `fit`: weights, groups and the evaluation set."""

from typing import Any

import numpy as np
import pandas as pd

from harness.boosting.features.training_data import WeightedRows
from harness.boosting.runtime.array_types import FloatArray, IndexArray
from harness.tabular import ColumnArrays, validate_sample_weight


def make_weighted_rows(
    columns: ColumnArrays, y: FloatArray, sample_weight: Any, groups: Any
) -> WeightedRows:
    group_ids = None if groups is None else _encode_groups(groups, len(y))
    return _drop_zero_weights(
        WeightedRows(columns, y, validate_sample_weight(sample_weight, len(y)), group_ids)
    )


def apply_class_weights(rows: WeightedRows, class_weights: FloatArray | None) -> WeightedRows:
    if class_weights is None:
        return rows
    weights = class_weights[rows.y.astype(np.intp)] * rows.weights
    return _drop_zero_weights(rows._replace(weights=validate_sample_weight(weights, len(weights))))


def unpack_eval_set(eval_set: Any) -> tuple[Any, Any, Any]:
    if isinstance(eval_set, list) and len(eval_set) == 1:  # the form that other libraries take
        eval_set = eval_set[0]
    is_single_set = isinstance(eval_set, tuple | list) and len(eval_set) in (2, 3)
    if not is_single_set or isinstance(eval_set[0], tuple):
        raise ValueError("eval_set must be one pair (X, y), or one triple (X, y, weights).")
    return eval_set[0], eval_set[1], eval_set[2] if len(eval_set) == 3 else None


def _drop_zero_weights(rows: WeightedRows) -> WeightedRows:
    """A row of weight 0 must not affect the borders or the frequencies."""
    return rows if rows.weights.all() else rows.select_rows(np.flatnonzero(rows.weights))


def _encode_groups(groups: Any, n_rows: int) -> IndexArray:
    if np.shape(groups) != (n_rows,):
        raise ValueError(f"groups has shape {np.shape(groups)}, expected ({n_rows},).")
    ids, labels = pd.factorize(pd.Series(groups))
    is_missing = ids < 0
    ids[is_missing] = len(labels) + np.arange(is_missing.sum())
    if ids.max() == 0:
        raise ValueError("groups has one distinct value. Give at least two groups, or None.")
    return np.asarray(ids)
