"""Gain-based feature importances, mapped back to the user's columns."""

import numpy as np

from harness.boosting.features.layout import FeatureLayout
from harness.boosting.runtime.array_types import FloatArray
from harness.boosting.tree.grown_trees import GrownTrees
from harness.tabular import Schema


def compute_importances(schema: Schema, layout: FeatureLayout, trees: GrownTrees) -> FloatArray:
    """Return each column's fraction of the split gain. A combination's gain is divided equally."""
    numeric = np.array(schema.numeric_indices, np.intp)
    categorical = np.array(schema.categorical_indices, np.intp)
    static_columns = np.concatenate(
        [numeric[layout.numeric_columns], categorical[layout.one_hot_columns]]
    )
    encoded_columns = np.concatenate(
        [categorical[layout.categorical_columns], numeric[layout.target_encoded_numeric_columns]]
    )
    gains, is_combined = np.maximum(trees.splits["gain"], 0), trees.combination_features >= 0
    is_static = (gains > 0) & ~is_combined.any(axis=2)
    divided_gains = is_combined * (gains / np.maximum(is_combined.sum(axis=2), 1))[:, :, None]
    totals = np.zeros(schema.n_columns)
    np.add.at(totals, static_columns[trees.splits["feature"][is_static]], gains[is_static])
    combined_columns = encoded_columns[trees.combination_features[is_combined]]
    np.add.at(totals, combined_columns, divided_gains[is_combined])
    return np.asarray(totals / (totals.sum() or 1))
