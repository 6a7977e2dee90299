"""Partitioning the sample after a split, for histogram subtraction.

The larger child of leaf j keeps index j, and the smaller becomes leaf j + n_leaves. Only the
smaller children's histograms are then built. A split score sums over leaves, so this numbering,
which differs from the fitted tree's, does not affect it.
"""

import numpy as np

from harness.boosting.runtime.array_types import BinArray, RecordArray
from harness.boosting.runtime.intrinsics import prefetch
from harness.boosting.runtime.jit import kernel
from harness.boosting.runtime.threads import ThreadContext
from harness.boosting.tree.sampling import Sample

_N_SIZE_PROBES = 512
_PREFETCH_DISTANCE = np.uint64(128)


@kernel
def select_smaller_children(
    sample: Sample, feature_bins: BinArray, split: RecordArray, n_leaves: int
) -> None:
    """Estimate `sample.is_right_larger` from a strided subset of the entries. Serial.

    feature_bins: uint8 (n_rows,), the split's feature
    """
    entries, n_segments = sample.entries, sample.n_segments
    right_excess = sample.is_right_larger  # first used as a counter per node
    for node in range(n_leaves * n_segments):
        right_excess[node] = 0
    stride = 1 + int(sample.block_offsets[-1] * sample.row_fraction) // _N_SIZE_PROBES
    for block in range(len(entries.counts)):
        offset = sample.block_offsets[block]
        for i in range(offset, offset + entries.counts[block], stride):
            bin_index = feature_bins[entries.rows[i]]
            goes_right = (split["low"] <= bin_index) & (bin_index <= split["high"])
            right_excess[entries.nodes[i]] += 2 * goes_right - 1
    for first_node in range(0, n_leaves * n_segments, n_segments):
        leaf_excess = 0
        for node in range(first_node, first_node + n_segments):
            leaf_excess += right_excess[node]
        for node in range(first_node, first_node + n_segments):
            sample.is_right_larger[node] = leaf_excess > 0


@kernel
def partition_rows(
    context: ThreadContext,
    sample: Sample,
    feature_bins: BinArray,
    split: RecordArray,
    n_leaves: int,
) -> None:
    """Move each smaller child's entries to its new leaf, and copy them to `moved_entries`.

    feature_bins: uint8 (n_rows,), the split's feature
    Barriers: none. The caller needs one after `select_smaller_children`, and one after this.
    """
    entries, moved, is_right_larger = sample.entries, sample.moved_entries, sample.is_right_larger
    low, high, n_nodes = split["low"], split["high"], np.uint64(n_leaves * sample.n_segments)
    for block in range(context.thread_index, len(entries.counts), context.n_threads):
        end = offset = np.uint64(sample.block_offsets[block])
        for i in range(offset, offset + np.uint64(entries.counts[block])):
            # Prefetch for writing: other cores share these cache lines.
            if i % np.uint64(8) == 0:
                prefetch(entries.nodes, i + _PREFETCH_DISTANCE)
                prefetch(moved.rows, end + _PREFETCH_DISTANCE)
                prefetch(moved.nodes, end + _PREFETCH_DISTANCE)
                prefetch(moved.packed_gradients, end + _PREFETCH_DISTANCE)
            row, node = entries.rows[i], entries.nodes[i]
            goes_right = (low <= feature_bins[row]) & (feature_bins[row] <= high)
            is_moved = np.uint64(goes_right ^ is_right_larger[node])
            entries.nodes[i] = node + is_moved * n_nodes
            # Unconditional stores avoid a mispredicted branch.
            moved.rows[end], moved.nodes[end] = row, node + n_nodes
            moved.packed_gradients[end] = entries.packed_gradients[i]
            end += is_moved
        moved.counts[block] = end - offset
