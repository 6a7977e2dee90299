"""Oblivious trees: one split per level, whose outcome is that level's bit of the leaf index."""

import numpy as np

from harness.boosting.runtime.array_types import BinArray, LeafIndexArray, RecordArray
from harness.boosting.runtime.jit import kernel

# A row goes right if low <= bin <= high, which expresses both threshold and one-hot splits.
SPLIT_FIELDS = [("feature", "i8"), ("low", "u1"), ("high", "u1")]
SPLIT_DTYPE = np.dtype(SPLIT_FIELDS, align=True)


@kernel
def assign_leaves(
    bins: BinArray, splits: RecordArray, first_row: int, leaves: LeafIndexArray
) -> None:
    """Write the leaf index of each row from `first_row` on.

    bins: uint8 (n_features, n_all_rows)
    splits: (depth,) records with SPLIT_FIELDS
    leaves: uint8 or uint16 (n_rows,), output
    """
    for i in range(len(leaves)):
        leaves[i] = 0
    for level in range(len(splits)):
        feature_bins = bins[splits[level]["feature"], first_row:]
        low, high, bit = splits[level]["low"], splits[level]["high"], np.uint16(1 << level)
        for i in range(len(leaves)):
            leaves[i] |= bit * np.uint16((low <= feature_bins[i]) & (feature_bins[i] <= high))
