"""Trees as training records them, before their features are renumbered for prediction."""

from typing import NamedTuple

import numpy as np

from harness.boosting.model.oblivious_tree import SPLIT_FIELDS
from harness.boosting.runtime.array_types import (
    CombinationArray,
    CountArray,
    IndexArray,
    KernelFloatArray,
    RecordArray,
)

NO_SLOT = -1

# For a target statistic, `feature` and `slot` are valid only while the tree is being grown,
# because the combination cache reuses slots.
GROWN_SPLIT_DTYPE = np.dtype(
    [
        *SPLIT_FIELDS,  # `feature` indexes `FeatureMatrix.bins`
        ("slot", "i8"),  # NO_SLOT for a static feature
        ("statistic", "i8"),  # the feature's index within its slot
        ("gain", "f8"),
    ],
    align=True,
)


class GrownTrees(NamedTuple):
    depths: CountArray  # (n_trees,)
    splits: RecordArray  # (n_trees, max_depth) of GROWN_SPLIT_DTYPE
    # (n_trees, max_depth, max_combination_size); all -1 for a split on a static feature
    combination_features: CombinationArray
    leaf_values: KernelFloatArray  # (n_trees, n_outputs, 2 ** max_depth)


def allocate_trees(
    n_trees: int, max_depth: int, max_combination_size: int, n_outputs: int
) -> GrownTrees:
    """Allocate trees whose splits have empty bin ranges, which send every row left."""
    splits = np.zeros((n_trees, max_depth), GROWN_SPLIT_DTYPE)
    splits["low"] = 1
    return GrownTrees(
        depths=np.zeros(n_trees, np.int64),
        splits=splits,
        combination_features=np.full((n_trees, max_depth, max_combination_size), -1, np.int32),
        leaf_values=np.zeros((n_trees, n_outputs, 2**max_depth), np.float32),
    )


def concatenate_trees(batches: list[GrownTrees]) -> GrownTrees:
    return GrownTrees(*(np.concatenate(arrays) for arrays in zip(*batches, strict=True)))


def select_trees(trees: GrownTrees, indices: slice | IndexArray) -> GrownTrees:
    return GrownTrees(*(array[indices] for array in trees))  # type: ignore[arg-type]
