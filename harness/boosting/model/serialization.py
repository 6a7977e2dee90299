"""The stored form of a tree ensemble: named NumPy arrays. docs/estimator.md lists them.

The names here are the file format. They are independent of the classes' field names.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from harness.boosting.features.layout import FeatureLayout
from harness.boosting.losses import TargetScaling
from harness.boosting.model.lookup_tables import LookupTables
from harness.boosting.model.oblivious_tree import SPLIT_DTYPE
from harness.boosting.model.tree_ensemble import TreeEnsemble
from harness.boosting.model.unseen_values import NO_SUBSTITUTES, Substitutes
from harness.boosting.model.validation import validate_arrays
from harness.tabular import Schema

FORMAT_VERSION = 2

# Stored array name -> field name.
_LAYOUT_ARRAYS = {
    "layout_numeric": "numeric_columns",
    "layout_borders": "borders",
    "layout_one_hot": "one_hot_columns",
    "layout_categorical": "categorical_columns",
    "layout_twins": "target_encoded_numeric_columns",
    "layout_twin_values": "target_encoded_values",
    "layout_twin_starts": "target_encoded_offsets",
}
_TABLE_ARRAYS = {
    "members": "combination_features",
    "n_columns": "n_features",
    "n_keys": "n_keys",
    "keys": "keys",
    "table_bins": "bins",
}
_SPLIT_ARRAYS = {"split_column": "feature", "split_low": "low", "split_high": "high"}
_SUBSTITUTE_ARRAYS = {  # since format 2
    "substitute_numeric_columns": "numeric_columns",
    "substitute_numbers": "numbers",
    "substitute_categorical_columns": "categorical_columns",
    "substitute_codes": "codes",
    "expected_unseen_fractions": "expected_unseen_fractions",
}


class UnsupportedVersionError(ValueError):
    """The stored model comes from a newer release."""


def check_format_version(version: int, source: str) -> None:
    if version > FORMAT_VERSION:
        raise UnsupportedVersionError(
            f"{source} has format version {version}, and this release reads versions up to "
            f"{FORMAT_VERSION}. Upgrade the package."
        )


def serialize_ensemble(ensemble: TreeEnsemble) -> dict[str, np.ndarray]:
    return {
        **_get_arrays(ensemble.layout, _LAYOUT_ARRAYS),
        **_get_arrays(ensemble.tables, _TABLE_ARRAYS),
        **_get_arrays(ensemble.substitutes, _SUBSTITUTE_ARRAYS),
        **{name: ensemble.splits[field] for name, field in _SPLIT_ARRAYS.items()},
        "leaf_values": ensemble.leaf_values,
        "start": ensemble.baseline_prediction,
        "offset_and_scale": np.array(ensemble.target_scaling),
    }


def deserialize_ensemble(
    arrays: Mapping[str, np.ndarray], version: int, schema: Schema
) -> TreeEnsemble:
    """Rebuild an ensemble; raise a ValueError that names the first invalid array."""
    if version == 1:
        arrays = {**arrays, **_get_arrays(NO_SUBSTITUTES, _SUBSTITUTE_ARRAYS)}
    validate_arrays(arrays, schema)
    splits = np.zeros(arrays["split_column"].shape, SPLIT_DTYPE)
    for name, field in _SPLIT_ARRAYS.items():
        splits[field] = arrays[name]
    return TreeEnsemble(
        layout=FeatureLayout(**_get_fields(arrays, _LAYOUT_ARRAYS)),
        tables=LookupTables(**_get_fields(arrays, _TABLE_ARRAYS)),
        splits=splits,
        leaf_values=arrays["leaf_values"],
        baseline_prediction=arrays["start"],
        target_scaling=TargetScaling(*arrays["offset_and_scale"].tolist()),
        substitutes=Substitutes(**_get_fields(arrays, _SUBSTITUTE_ARRAYS)),
    )


def extract_pickled_arrays(predictor: Any) -> dict[str, np.ndarray]:
    """Return the stored arrays of the predictor in a format 1 pickle, which holds nested tuples."""
    [ensemble] = predictor.arguments
    layout, *tables, splits, leaf_values, start, offset_and_scale = ensemble.arguments
    return {
        **dict(zip(_LAYOUT_ARRAYS, layout.arguments, strict=True)),
        **dict(zip(_TABLE_ARRAYS, tables, strict=True)),
        **{f"split_{field}": splits[field] for field in ("column", "low", "high")},
        "leaf_values": leaf_values,
        "start": start,
        "offset_and_scale": offset_and_scale,
    }


def _get_arrays(value: object, fields_by_name: dict[str, str]) -> dict[str, np.ndarray]:
    return {name: getattr(value, field) for name, field in fields_by_name.items()}


def _get_fields(arrays: Mapping[str, np.ndarray], fields_by_name: dict[str, str]) -> dict[str, Any]:
    return {field: arrays[name] for name, field in fields_by_name.items()}
