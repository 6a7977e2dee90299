"""Histograms of quantized gradients, for a group of four candidate features at a time.

A group's histogram is a flat int64 (n_nodes * width,): one row per node, with the four features'
bins concatenated. After `compute_prefix_sums`, a bin holds the sum on one side of a split there,
and each feature's last bin holds the node's total.
"""

import numpy as np

from harness.boosting.runtime.array_types import BinArray, IndexArray, PackedSumArray, RecordArray
from harness.boosting.runtime.jit import kernel
from harness.boosting.tree.sampling import Entries, Sample

GROUP_SIZE = 4  # features that share each load of an entry


@kernel
def compute_histogram(
    histogram: PackedSumArray,
    width: int,
    bins: BinArray,
    group: RecordArray,
    sample: Sample,
    has_parents: bool,
) -> None:
    """Write the cumulative histogram of every node.

    histogram: int64 (n_nodes * width,). If `has_parents`, its first half holds the previous
        level; then only the new leaves are built, and subtracted from their parents.
    bins: uint8 (n_features, n_rows)
    group: (GROUP_SIZE,) candidate records
    """
    parents_length = len(histogram) // 2 if has_parents else 0
    new_nodes = histogram[parents_length:]
    for i in range(len(new_nodes)):
        new_nodes[i] = 0
    entries = sample.moved_entries if has_parents else sample.entries
    build_histogram(histogram, width, bins, group, entries, sample.block_offsets)
    compute_prefix_sums(new_nodes, width, group)
    for i in range(parents_length):
        histogram[i] -= new_nodes[i]


@kernel
def build_histogram(
    histogram: PackedSumArray,
    width: int,
    bins: BinArray,
    group: RecordArray,
    entries: Entries,
    block_offsets: IndexArray,
) -> None:
    """Add each entry to its node's bins. This loop takes most of the training time.

    The arrays are those of `compute_histogram`; `block_offsets` is int64 (n_blocks,) or longer.
    """
    bins_0, bins_1 = bins[group[0]["feature"]], bins[group[1]["feature"]]
    bins_2, bins_3 = bins[group[2]["feature"]], bins[group[3]["feature"]]
    sums_0, sums_1 = histogram, histogram[group[1]["bin_offset"] :]
    sums_2, sums_3 = histogram[group[2]["bin_offset"] :], histogram[group[3]["bin_offset"] :]
    for block in range(len(entries.counts)):
        offset = np.uint64(block_offsets[block])
        for i in range(offset, offset + np.uint64(entries.counts[block])):
            row, packed = entries.rows[i], entries.packed_gradients[i]
            node_offset = entries.nodes[i] * np.uint64(width)
            sums_0[node_offset + bins_0[row]] += packed
            sums_1[node_offset + bins_1[row]] += packed
            sums_2[node_offset + bins_2[row]] += packed
            sums_3[node_offset + bins_3[row]] += packed


@kernel
def compute_prefix_sums(histogram: PackedSumArray, width: int, group: RecordArray) -> None:
    """Replace each feature's bins by their prefix sums. A one-hot feature only gets its total.

    histogram: int64 (n_nodes * width,), updated
    group: (GROUP_SIZE,) candidate records
    """
    for node_offset in range(0, len(histogram), width):
        for index in range(GROUP_SIZE):
            offset = node_offset + group[index]["bin_offset"]
            sums = histogram[offset : offset + group[index]["n_bins"]]
            total = 0
            if group[index]["is_one_hot"]:
                for bin_index in range(len(sums)):
                    total += sums[bin_index]
                sums[-1] = total
            else:
                for bin_index in range(len(sums)):
                    total += sums[bin_index]
                    sums[bin_index] = total
            if total == 0:
                break  # the node is empty
