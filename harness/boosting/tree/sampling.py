"""The sample that chooses one tree's splits: Bayesian bootstrap and gradient-based sampling.

An entry is one row of one supporting model, for one output. Its gradient and weight are quantized
into the two halves of an int64, so a histogram takes one addition per entry and is exact in any
order. A segment is the training prefix or evaluation segment of one model and output, and a node
is one segment of one leaf.
"""

from typing import NamedTuple

import numpy as np

from harness.boosting.resolved_parameters import TrainingParameters
from harness.boosting.runtime.array_types import (
    CountArray,
    FloatArray,
    IndexArray,
    KernelFloatArray,
    PackedSumArray,
    RecordArray,
    UnsignedIndexArray,
)
from harness.boosting.runtime.jit import kernel, reduction_kernel
from harness.boosting.runtime.rng import BOOTSTRAP_STREAM, ROW_SAMPLE_STREAM, derive_seed
from harness.boosting.runtime.threads import ThreadContext, wait_at_barrier

MAX_BLOCK_ROWS = 8192
N_RANDOM_OFFSETS = 1 << 16

_QUANTIZED_TOTAL = 2.0**30  # half of the int32 range; the other half absorbs rounding
_UNIFORM_FRACTION = np.float32(0.25)  # of the sample is drawn independently of the gradient
# Columns of `Sample.block_sums`.
_SAMPLED_ABS_GRADIENT, _SAMPLED_WEIGHT, _SQUARED_GRADIENT, _TOTAL_WEIGHT = range(4)


class Entries(NamedTuple):
    """Parallel arrays. Block b has `counts[b]` entries, from `Sample.block_offsets[b]` on."""

    rows: UnsignedIndexArray  # (max_entries,): positions in the permutation
    nodes: UnsignedIndexArray  # (max_entries,)
    packed_gradients: PackedSumArray  # (max_entries,)
    counts: CountArray  # (n_blocks,)


class GradientSource(NamedTuple):
    """Views of the supporting models' arrays; see `SupportingModels`."""

    blocks: RecordArray  # (n_permutations, n_blocks): the blocks that choose splits
    gradients: KernelFloatArray  # (n_outputs, n_positions)
    hessians: KernelFloatArray  # (n_outputs, n_positions)
    weights: KernelFloatArray  # (n_permutations, n_rows)


class Sample(NamedTuple):
    source: GradientSource
    entries: Entries
    moved_entries: Entries  # those that the last split sent to a new leaf
    block_offsets: IndexArray  # (n_blocks + 1,)
    segments_per_model: int  # 2 in Ordered mode; 1 in Plain mode, where both segments coincide
    n_segments: int
    uses_hessians: bool
    row_fraction: float
    uniforms: KernelFloatArray  # precomputed draws, read from a random offset
    bootstrap_weights: KernelFloatArray  # likewise
    sampling_weights: KernelFloatArray  # (max_entries,); 0 for an entry that is not drawn
    block_sums: FloatArray  # (n_blocks, 4)
    is_right_larger: IndexArray  # (max_nodes,): whether the right child keeps the leaf's index


class SampleScales(NamedTuple):
    gradient_unit: float  # the value of 1 in a quantized gradient
    weight_unit: float  # the value of 1 in a quantized weight
    gradient_rms: float


def allocate_sample(
    source: GradientSource, parameters: TrainingParameters, rng: np.random.Generator
) -> Sample:
    """Allocate for all entries of one permutation. Every permutation has the same blocks."""
    blocks, n_outputs, n_rows = source.blocks[0], len(source.gradients), source.weights.shape[1]
    block_offsets = np.append(0, np.cumsum(blocks["stop"] - blocks["start"])) * n_outputs
    max_entries, n_segments = block_offsets[-1], (int(blocks["segment"].max()) + 1) * n_outputs
    segments_per_model = 2 if parameters.is_ordered_boosting else 1
    n_segments += -n_segments % (segments_per_model * n_outputs)  # one row: no evaluation segment

    def allocate_entries() -> Entries:
        return Entries(
            rows=np.empty(max_entries, np.uint32),
            nodes=np.empty(max_entries, np.uint32),
            packed_gradients=np.empty(max_entries, np.int64),
            counts=np.zeros(len(blocks), np.int64),
        )

    exponentials = rng.standard_exponential(N_RANDOM_OFFSETS + n_rows, np.float32)
    return Sample(
        source=source,
        entries=allocate_entries(),
        moved_entries=allocate_entries(),
        block_offsets=block_offsets,
        segments_per_model=segments_per_model,
        n_segments=n_segments,
        uses_hessians=parameters.uses_hessians,
        row_fraction=parameters.row_fraction,
        uniforms=rng.random(N_RANDOM_OFFSETS + MAX_BLOCK_ROWS, np.float32),
        bootstrap_weights=exponentials ** np.float32(parameters.bagging_temperature),
        sampling_weights=np.empty(max_entries, np.float32),
        block_sums=np.zeros((len(blocks), 4)),
        is_right_larger=np.zeros(n_segments << (parameters.max_depth - 1), np.int64),
    )


@kernel
def draw_sample(
    context: ThreadContext, sample: Sample, permutation: int, seed: int
) -> SampleScales:
    """Fill `sample.entries` from one permutation's models, with every entry in the root.

    Barriers: one between weighting and quantizing, because the units depend on all blocks. The
    caller needs another before the entries are read.
    """
    blocks, entries = sample.source.blocks[permutation], sample.entries
    n_outputs = len(sample.source.gradients)
    # A row has the same bootstrap weight in every model and for every output.
    bootstrap_offset = derive_seed(seed, BOOTSTRAP_STREAM) % N_RANDOM_OFFSETS
    row_seed = derive_seed(seed, ROW_SAMPLE_STREAM)
    for block in range(context.thread_index, len(blocks), context.n_threads):
        bootstrap_weights = sample.bootstrap_weights[bootstrap_offset + blocks[block]["start"] :]
        for output in range(n_outputs):
            gradients, weights, sampling_weights = _get_block(sample, permutation, block, output)
            offset = derive_seed(row_seed, block * n_outputs + output) % N_RANDOM_OFFSETS
            uniforms = sample.uniforms[offset:]
            _compute_sampling_weights(
                gradients, bootstrap_weights, uniforms, sample.row_fraction, sampling_weights
            )
            sums = sample.block_sums[block]
            _accumulate_block_sums(gradients, weights, sampling_weights, output == 0, sums)
    wait_at_barrier(context)
    scales = _compute_scales(sample.block_sums)
    for block in range(context.thread_index, len(blocks), context.n_threads):
        entries.counts[block] = 0
        model, model_segment = divmod(blocks[block]["segment"], sample.segments_per_model)
        for output in range(n_outputs):
            gradients, weights, sampling_weights = _get_block(sample, permutation, block, output)
            offset, n_rows = sample.block_offsets[block] + entries.counts[block], len(gradients)
            packed = entries.packed_gradients[offset : offset + n_rows]
            _quantize_gradients(gradients, weights, sampling_weights, scales, packed)
            node = (model * n_outputs + output) * sample.segments_per_model + model_segment
            first_row = blocks[block]["start"]
            entries.counts[block] += _compact_entries(entries, offset, n_rows, first_row, node)
    return scales


@kernel
def _get_block(
    sample: Sample, permutation: int, block: int, output: int
) -> tuple[KernelFloatArray, KernelFloatArray, KernelFloatArray]:
    """Return a block's gradients, weights (or Hessians) and sampling weights: float32 (n_rows,)."""
    source, record = sample.source, sample.source.blocks[permutation, block]
    n_rows = record["stop"] - record["start"]
    positions = slice(record["offset"], record["offset"] + n_rows)
    weights = source.weights[permutation, record["start"] : record["stop"]]
    if sample.uses_hessians:
        weights = source.hessians[output, positions]
    sampling_weights = sample.sampling_weights[sample.block_offsets[block] + output * n_rows :]
    return source.gradients[output, positions], weights, sampling_weights[:n_rows]


@reduction_kernel
def _compute_sampling_weights(
    gradients: KernelFloatArray,
    bootstrap_weights: KernelFloatArray,
    uniforms: KernelFloatArray,
    row_fraction: float,
    sampling_weights: KernelFloatArray,
) -> None:
    """Draw each row with a probability linear in |gradient|, and weight it by the inverse.

    All arrays are float32 (n_rows,) or longer; `sampling_weights` is the output.
    """
    # Summed in float64, so that the order of the additions vanishes in the rounding to float32.
    exact_total = 1e-20
    for i in range(len(gradients)):
        exact_total += abs(gradients[i])
    total = np.float32(exact_total)
    min_probability = np.float32(row_fraction * _UNIFORM_FRACTION if row_fraction < 1 else 1)
    slope = np.float32(row_fraction * (1 - _UNIFORM_FRACTION) * len(gradients) / total)
    for i in range(len(gradients)):
        probability = min(min_probability + slope * abs(gradients[i]), np.float32(1))
        is_drawn = np.float32(uniforms[i] < probability)
        sampling_weights[i] = is_drawn * bootstrap_weights[i] / probability


@reduction_kernel
def _accumulate_block_sums(
    gradients: KernelFloatArray,
    weights: KernelFloatArray,
    sampling_weights: KernelFloatArray,
    overwrites: bool,
    sums: FloatArray,
) -> None:
    """Add to, or overwrite, `sums`: float64 (4,). The inputs are float32 (n_rows,)."""
    abs_gradient = sampled_weight = squared_gradient = total_weight = np.float32(0)
    for i in range(len(gradients)):
        abs_gradient += abs(gradients[i]) * sampling_weights[i]
        sampled_weight += weights[i] * sampling_weights[i]
        squared_gradient += gradients[i] * gradients[i]
        total_weight += weights[i]
    for column, value in enumerate((abs_gradient, sampled_weight, squared_gradient, total_weight)):
        sums[column] = value + (0 if overwrites else sums[column])


@kernel
def _compute_scales(block_sums: FloatArray) -> SampleScales:
    """Choose the units from the totals of float64 (n_blocks, 4), so that no sum can overflow."""
    squared_gradient = _sum_column(block_sums, _SQUARED_GRADIENT)
    return SampleScales(
        gradient_unit=_sum_column(block_sums, _SAMPLED_ABS_GRADIENT) / _QUANTIZED_TOTAL,
        weight_unit=_sum_column(block_sums, _SAMPLED_WEIGHT) / _QUANTIZED_TOTAL,
        gradient_rms=np.sqrt(squared_gradient / _sum_column(block_sums, _TOTAL_WEIGHT)),
    )


@kernel
def _sum_column(block_sums: FloatArray, column: int) -> float:
    """Return the sum of a column of float64 (n_blocks, 4), plus an epsilon for use as a divisor."""
    total = 1e-20
    for block in range(len(block_sums)):
        total += block_sums[block, column]
    return total


@kernel
def _quantize_gradients(
    gradients: KernelFloatArray,
    weights: KernelFloatArray,
    sampling_weights: KernelFloatArray,
    scales: SampleScales,
    packed: PackedSumArray,
) -> None:
    """Pack the gradient in the high half and the weight in the low. Only undrawn rows pack to 0.

    gradients, weights, sampling_weights: float32 (n_rows,)
    packed: int64 (n_rows,), output
    """
    gradient_factor = np.float32(1 / scales.gradient_unit)
    weight_factor = np.float32(1 / scales.weight_unit)
    for i in range(len(packed)):
        gradient = np.int32(np.rint(gradients[i] * sampling_weights[i] * gradient_factor))
        weight = np.int32(np.rint(weights[i] * sampling_weights[i] * weight_factor))
        packed[i] = (np.int64(gradient) << 32) + max(weight, np.int32(sampling_weights[i] > 0))


@kernel
def _compact_entries(entries: Entries, offset: int, n_rows: int, first_row: int, node: int) -> int:
    """Remove the zeros among `n_rows` packed values from `offset` on; return how many remain."""
    rows, nodes = entries.rows[offset:], entries.nodes[offset:]
    packed = entries.packed_gradients[offset:]
    count = np.uint64(0)
    for i in range(n_rows):
        value = packed[i]
        rows[count], packed[count] = first_row + i, value
        count += np.uint64(value != 0)
    for i in range(np.int64(count)):
        nodes[i] = node
    return np.int64(count)  # type: ignore[return-value]
