"""Validation of a stored model's arrays. The prediction kernels check no types or bounds."""

from collections.abc import Mapping

import numpy as np

from harness.boosting.features.binning import MAX_BORDERS
from harness.boosting.model.unseen_values import N_SUBSTITUTES
from harness.tabular import Schema

_MAX_DEPTH = 16


def validate_arrays(arrays: Mapping[str, np.ndarray], schema: Schema) -> None:
    """Raise a ValueError that names the first array of a wrong dtype, shape or range."""

    def check_array(
        name: str,
        dtype: type,
        shape: tuple[int | None, ...],
        bounds: tuple[float, float | np.ndarray] | None = None,
    ) -> np.ndarray:
        """None in `shape` matches any length. `bounds` are inclusive, and exclude NaN."""
        if name not in arrays:
            raise ValueError(f"the array {name} is missing")
        array = arrays[name]
        if array.dtype != dtype:
            raise ValueError(f"{name} has dtype {array.dtype}, expected {np.dtype(dtype)}")
        if array.ndim != len(shape) or any(
            expected not in (None, length)
            for expected, length in zip(shape, array.shape, strict=True)
        ):
            raise ValueError(f"{name} has shape {array.shape}, expected {shape}")
        if bounds and not ((bounds[0] <= array) & (array <= bounds[1])).all():
            raise ValueError(f"{name} has a value outside [{bounds[0]:g}, {np.max(bounds[1]):g}]")
        return array

    def require_condition(condition: bool | np.bool_, message: str) -> None:
        if not condition:
            raise ValueError(message)

    numeric_bounds = 0, len(schema.numeric_indices) - 1
    categorical_bounds = 0, len(schema.categorical_indices) - 1
    finite = np.finfo(np.float64).min, np.finfo(np.float64).max

    n_numeric = len(check_array("layout_numeric", np.int64, (None,), numeric_bounds))
    borders = check_array("layout_borders", np.float64, (n_numeric, MAX_BORDERS))
    is_sorted = (borders[:, :-1] <= borders[:, 1:]) | np.isnan(borders[:, 1:])
    require_condition(
        is_sorted.all() and not np.isnan(borders[:, 0]).any(), "layout_borders is not sorted"
    )
    n_one_hot = len(check_array("layout_one_hot", np.int64, (None,), categorical_bounds))
    n_categorical = len(check_array("layout_categorical", np.int64, (None,), categorical_bounds))
    n_encoded = len(check_array("layout_twins", np.int64, (None,), numeric_bounds))
    offsets = check_array("layout_twin_starts", np.int64, (n_encoded + 1,), (0, 2**40))
    require_condition(
        offsets[0] == 0 and (np.diff(offsets) > 0).all(), "layout_twin_starts is not ascending"
    )
    values = check_array("layout_twin_values", np.float64, (int(offsets[-1]),))
    is_sorted = (values[:-1] < values[1:]) | np.isnan(values[1:])
    is_sorted[offsets[1:-1] - 1] = True
    require_condition(is_sorted.all(), "layout_twin_values is not sorted")

    feature_bounds = -1, n_categorical + n_encoded - 1
    n_combinations = len(check_array("members", np.int32, (None, None), feature_bounds))
    n_keys = check_array("n_keys", np.int64, (n_combinations,), (1, 2**30))
    n_features = check_array("n_columns", np.int64, (n_combinations,), (1, 255))
    check_array("keys", np.uint64, (sum(n_keys.tolist()),))
    check_array("table_bins", np.uint8, (sum((n_keys * n_features).tolist()),))

    last_feature = max(0, n_numeric + n_one_hot + int(n_features.sum()) - 1)
    n_trees, depth = check_array("split_column", np.int64, (None, None), (0, last_feature)).shape
    require_condition(
        n_trees > 0 and 0 < depth <= _MAX_DEPTH, f"split_column has shape {(n_trees, depth)}"
    )
    check_array("split_low", np.uint8, (n_trees, depth))
    check_array("split_high", np.uint8, (n_trees, depth))
    n_outputs = len(check_array("start", np.float64, (None,), finite))
    check_array("leaf_values", np.float32, (n_trees, n_outputs, 2**depth), finite)
    _, scale = check_array("offset_and_scale", np.float64, (2,), finite)
    require_condition(scale > 0, "offset_and_scale has a scale that is not positive")

    columns = check_array("substitute_numeric_columns", np.int64, (None,), numeric_bounds)
    check_array("substitute_numbers", np.float64, (len(columns), N_SUBSTITUTES), (-np.inf, np.inf))
    columns = check_array("substitute_categorical_columns", np.int64, (None,), categorical_bounds)
    code_bounds = 0, schema.category_counts[columns, None] - 1
    check_array("substitute_codes", np.int32, (len(columns), N_SUBSTITUTES), code_bounds)
    fractions = check_array("expected_unseen_fractions", np.float64, (None,), (0, 1))
    is_complete = len(fractions) in (0, len(schema.categorical_indices))
    require_condition(is_complete, f"expected_unseen_fractions has shape {fractions.shape}")
