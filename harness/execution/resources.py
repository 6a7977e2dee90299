"""Thread and worker counts, derived from the usable CPUs and memory."""

from collections.abc import Iterable

import joblib
import psutil

from harness.config import Config
from harness.datasets.dataset import Dataset
from harness.utils.memory_limit import get_memory_limit

MAX_DEFAULT_THREADS = 8
# An interpreter with the libraries loaded, and the engine's cache of target statistics.
BYTES_PER_WORKER = 2**30
# The dataset, its training set, their encodings and the library's own copy.
BYTES_PER_CELL = 48


def count_usable_cpus() -> int:
    """Return the CPU count, limited by the process's affinity and its cgroup quota."""
    return joblib.cpu_count()


def get_usable_memory() -> int:
    """Return the available memory in bytes, within the limits of the process and its cgroups."""
    return min(psutil.virtual_memory().available, get_memory_limit())


def get_threads_per_fit(config: Config) -> int:
    """Return `config.threads`, or by default the usable CPU count up to `MAX_DEFAULT_THREADS`."""
    return config.threads or min(count_usable_cpus(), MAX_DEFAULT_THREADS)


def compute_worker_count(
    threads_per_fit: int, datasets: Iterable[Dataset], cpu_count: int, memory_bytes: int
) -> int:
    """Return how many fits on the largest of `datasets` can run concurrently; at least 1."""
    cell_count = max((dataset.features.size for dataset in datasets), default=0)
    worker_bytes = BYTES_PER_WORKER + BYTES_PER_CELL * cell_count
    return max(1, min(cpu_count // threads_per_fit, memory_bytes // worker_bytes))
