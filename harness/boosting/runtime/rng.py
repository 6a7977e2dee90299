"""Counter-based random numbers: pure functions of a seed and a counter, equal on every thread."""

import numpy as np

from harness.boosting.runtime.jit import kernel

# The independent streams of one tree. `derive_seed` branches them further by level or feature.
(
    PERMUTATION_STREAM,
    BOOTSTRAP_STREAM,
    ROW_SAMPLE_STREAM,
    FEATURE_SAMPLE_STREAM,
    COMBINATION_SAMPLE_STREAM,
    SCORE_NOISE_STREAM,
) = range(6)


@kernel
def derive_seed(seed: int, counter: int) -> int:
    """Return a non-negative 63-bit hash of `seed` and `counter` (the SplitMix64 finalizer)."""
    bits = np.uint64(seed) + np.uint64(counter + 1) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64((bits ^ (bits >> np.uint64(31))) >> np.uint64(1))  # type: ignore[return-value]


@kernel
def draw_uniform(seed: int, counter: int) -> float:
    """Return a uniform random number in [0, 1)."""
    return derive_seed(seed, counter) / 2.0**63
