"""The histogram kernel against its lower bound: one memory update per row and feature."""

import timeit
from collections.abc import Callable, Iterator

import numba
import numpy as np

from benchmarks.measuring import BenchmarkRecord
from benchmarks.tables import BenchmarkTable
from harness.boosting.runtime.array_types import BinArray, IndexArray, PackedSumArray, RecordArray
from harness.boosting.tree.histogram import GROUP_SIZE, build_histogram
from harness.boosting.tree.sampling import Entries

_N_ROWS = 30_000
_N_REPEATS = 100


def measure_histogram_kernel(_: list[BenchmarkTable]) -> Iterator[BenchmarkRecord]:
    """Time one thread. The lower bound is a loop that loads a bin index and increments that bin."""
    rng = np.random.default_rng(0)
    bins = rng.integers(256, size=(GROUP_SIZE, _N_ROWS), dtype=np.uint8)
    lower_bound = _time_update(_increment_bins, np.zeros((GROUP_SIZE, 256), np.int64), bins)
    yield {"loop": "bare updates", "ns_per_update": lower_bound, "ratio_to_limit": 1.0}
    for n_bins, n_leaves in ((32, 1), (32, 16), (256, 1), (256, 16)):
        group = np.zeros(GROUP_SIZE, [("feature", "i8"), ("bin_offset", "i8")])
        group["feature"], group["bin_offset"] = range(GROUP_SIZE), n_bins * np.arange(GROUP_SIZE)
        entries = Entries(
            rows=np.arange(_N_ROWS, dtype=np.uint32),
            nodes=rng.integers(n_leaves, size=_N_ROWS, dtype=np.uint32),
            packed_gradients=np.ones(_N_ROWS, np.int64),
            counts=np.array([_N_ROWS]),
        )
        histogram = np.zeros((n_leaves, GROUP_SIZE * n_bins), np.int64)
        arguments = histogram, bins & (n_bins - 1), group, entries, np.zeros(1, np.int64)
        nanoseconds = _time_update(_build_histograms, *arguments)
        yield {
            "loop": f"kernel, {n_bins} bins, {n_leaves} leaves",
            "ns_per_update": nanoseconds,
            "ratio_to_limit": nanoseconds / lower_bound,
        }


def _time_update(loop: Callable[..., None], *arguments: object) -> float:
    """Return the minimum nanoseconds per memory update over 20 runs of `loop`."""
    seconds = min(timeit.repeat(lambda: loop(*arguments), number=1, repeat=20))
    return 1e9 * seconds / (_N_REPEATS * GROUP_SIZE * _N_ROWS)


@numba.njit
def _increment_bins(histograms: PackedSumArray, bins: BinArray) -> None:
    """Count uint8 `bins` (GROUP_SIZE, _N_ROWS) into int64 `histograms` (GROUP_SIZE, 256)."""
    for _ in range(_N_REPEATS):
        for row in range(_N_ROWS):
            for feature in range(GROUP_SIZE):
                histograms[feature, bins[feature, row]] += 1


@numba.njit
def _build_histograms(
    histogram: PackedSumArray,
    bins: BinArray,
    group: RecordArray,
    entries: Entries,
    block_offsets: IndexArray,
) -> None:
    """Repeat `build_histogram`, with `histogram` as int64 (n_leaves, width)."""
    for _ in range(_N_REPEATS):
        build_histogram(histogram.ravel(), histogram.shape[1], bins, group, entries, block_offsets)
