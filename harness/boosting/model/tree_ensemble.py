"""The fitted model as plain arrays."""

from typing import NamedTuple

from harness.boosting.features.layout import FeatureLayout
from harness.boosting.losses import TargetScaling
from harness.boosting.model.lookup_tables import LookupTables
from harness.boosting.model.unseen_values import Substitutes
from harness.boosting.runtime.array_types import FloatArray, KernelFloatArray, RecordArray


class TreeEnsemble(NamedTuple):
    """A raw score is `target_scaling` applied to `baseline_prediction` plus the leaf values.

    Splits index the layout's static features, followed by the features of the lookup tables.
    """

    layout: FeatureLayout
    tables: LookupTables
    splits: RecordArray  # (n_trees, max_depth) of SPLIT_DTYPE
    leaf_values: KernelFloatArray  # (n_trees, n_outputs, 2 ** max_depth)
    baseline_prediction: FloatArray  # (n_outputs,)
    target_scaling: TargetScaling
    substitutes: Substitutes

    @property
    def n_features(self) -> int:
        """At least 1, because an unused level of a tree refers to feature 0."""
        return max(1, self.layout.n_static_features + int(self.tables.n_features.sum()))
