"""Target statistics (section 3 of the paper): a category is encoded by its rows' mean target.

Each combination yields one binned feature per statistic, and one for its frequency. A "packed
sum" holds a row count (or quantized weight) in its high bits and a sum of quantized targets in its
low bits, so that accumulating a row takes one integer addition.
"""

from typing import NamedTuple

import numpy as np

from harness.boosting.parameters import StatisticKind
from harness.boosting.runtime.array_types import (
    BinArray,
    IndexArray,
    PackedSumArray,
    QuantizedTargetArray,
    QuantizedWeightArray,
    RecordArray,
    UnsignedIndexArray,
)
from harness.boosting.runtime.jit import kernel

MAX_ROWS = 100_000_000  # the count of a packed sum has 27 bits
TARGET_QUANTIZATION = 255

_COUNT_SHIFT = 36
_PACKED_ROW = 1 << _COUNT_SHIFT
MAX_PACKED_COUNT = 2**27 - 1
_MAX_RARE_COUNT = 4

# The statistic is (sum + prior_weight * prior) / (count + prior_weight) of targets[target].
# The middle bin corresponds to the value `center`.
FORMULA_DTYPE = np.dtype(
    [("target", "i8"), ("prior", "f8"), ("prior_weight", "f8"), ("center", "f8"), ("max_bin", "i8")]
)


class StatisticDefinitions(NamedTuple):
    """The statistics that every combination gets, in training and in prediction."""

    kind: int  # a StatisticKind
    formulas: RecordArray  # (n_statistics,), sorted by target
    max_frequency_bin: int
    uses_log_frequency: bool

    @property
    def n_features(self) -> int:
        """The number of features per combination: the statistics, then the frequency."""
        return len(self.formulas) + 1


@kernel
def is_first_use_of_target(definitions: StatisticDefinitions, statistic: int) -> bool:
    """Return whether a statistic averages another target than the one before it."""
    formulas = definitions.formulas
    return statistic == 0 or formulas[statistic]["target"] != formulas[statistic - 1]["target"]


@kernel
def accumulate_category_sums(
    ids: UnsignedIndexArray,
    target: QuantizedTargetArray,
    weights: QuantizedWeightArray,
    category_sums: PackedSumArray,
) -> None:
    """Write each category's packed sum over the given rows.

    ids: uint32 (n_rows,)
    target: uint8 (n_rows,)
    weights: int32 (n_rows,), or empty for weights of 1
    category_sums: int64 (n_ids,), output
    """
    for category in range(len(category_sums)):
        category_sums[category] = 0
    for row in range(len(ids)):
        category_sums[ids[row]] += _pack_row(target, weights, row)


@kernel
def _pack_row(target: QuantizedTargetArray, weights: QuantizedWeightArray, row: int) -> int:
    """Return a row's packed sum. `target` is uint8 (n_rows,); `weights` int32, or empty."""
    packed = _PACKED_ROW + np.int64(target[row])
    return packed * weights[row] if len(weights) else packed  # type: ignore[return-value]


@kernel
def accumulate_row_statistics(
    kind: int,
    ids: UnsignedIndexArray,
    target: QuantizedTargetArray,
    weights: QuantizedWeightArray,
    groups: IndexArray,
    source_rows: slice,
    category_sums: PackedSumArray,
    row_sums: PackedSumArray,
) -> None:
    """Write each training row's packed sum over the rows that it may use: the paper's D_k.

    ids: uint32 (n_rows,), in permutation order
    target: uint8 (n_rows,), in the same order
    weights: int32 (n_rows,), or empty for weights of 1
    groups: int64 (n_rows,), or empty. An ordered statistic excludes the adjacent rows of its group.
    source_rows: the rows that enter a greedy, holdout or leave-one-out statistic
    category_sums: int64 (n_ids,), output
    row_sums: int64 (n_rows,), output
    """
    if kind == StatisticKind.ORDERED:
        for category in range(len(category_sums)):
            category_sums[category] = 0
        if len(groups) == 0:
            for row in range(len(ids)):
                prefix_sum = category_sums[ids[row]]
                row_sums[row] = prefix_sum
                category_sums[ids[row]] = prefix_sum + _pack_row(target, weights, row)
            return
        group_start = 0
        for row in range(len(ids)):
            row_sums[row] = category_sums[ids[row]]
            if row + 1 == len(ids) or groups[row + 1] != groups[row]:
                for group_row in range(group_start, row + 1):
                    category_sums[ids[group_row]] += _pack_row(target, weights, group_row)
                group_start = row + 1
        return
    accumulate_category_sums(
        ids[source_rows], target[source_rows], weights[source_rows], category_sums
    )
    for row in range(len(ids)):
        row_sums[row] = category_sums[ids[row]]
    if kind == StatisticKind.LEAVE_ONE_OUT:
        for row in range(source_rows.start, source_rows.stop):
            row_sums[row] -= _pack_row(target, weights, row)


@kernel
def bin_statistic(
    sums: PackedSumArray, definitions: StatisticDefinitions, statistic: int, bins: BinArray
) -> None:
    """Write the bin of each packed sum's smoothed mean.

    The grid is uniform in the mean's odds relative to the center's odds, so that the means of a
    rare class spread over all bins.

    sums: int64 (n,)
    bins: uint8 (n,), output
    """
    formula = definitions.formulas[statistic]
    prior_positive = TARGET_QUANTIZATION * formula["prior_weight"] * formula["prior"]
    prior_negative = TARGET_QUANTIZATION * formula["prior_weight"] - prior_positive
    center, max_bin = formula["center"], formula["max_bin"]
    for i in range(len(sums)):
        target_sum = sums[i] & (_PACKED_ROW - 1)
        complement_sum = (sums[i] >> _COUNT_SHIFT) * TARGET_QUANTIZATION - target_sum
        positive = (target_sum + prior_positive) * (1 - center)
        negative = (complement_sum + prior_negative) * center
        bins[i] = np.int32(max_bin * positive / (positive + negative))


@kernel
def bin_frequency(
    sums: PackedSumArray, definitions: StatisticDefinitions, n_own_rows: int, bins: BinArray
) -> None:
    """Write the bin of each packed sum's count.

    sums: int64 (n,)
    n_own_rows: 1 if each count includes the row that it describes (in training), else 0
    bins: uint8 (n,), output
    """
    if definitions.uses_log_frequency:
        # A new row is not in its own count, so a training row of a rare category is subtracted.
        # A frequent category must keep one bin, because a split can isolate it by that bin.
        for i in range(len(sums)):
            count = sums[i] >> _COUNT_SHIFT
            n_other_rows = count - n_own_rows * (count <= _MAX_RARE_COUNT)
            # The exponent and first mantissa bit of a float32 approximate 2 * log2.
            log_count = (np.float32(n_other_rows + 1).view(np.int32) >> 22) - 2 * 127
            bins[i] = min(int(log_count), definitions.max_frequency_bin)
        return
    max_count = 0
    for i in range(len(sums)):
        max_count = max(max_count, sums[i] >> _COUNT_SHIFT)
    for i in range(len(sums)):
        bins[i] = np.int32(
            definitions.max_frequency_bin * (sums[i] >> _COUNT_SHIFT) / (max_count + 1)
        )


@kernel
def count_nonempty_categories(category_sums: PackedSumArray) -> int:
    """Return the number of nonzero elements of int64 (n_ids,)."""
    n_nonempty = 0
    for category in range(len(category_sums)):
        n_nonempty += category_sums[category] != 0
    return n_nonempty
