import os
import sys

import pytest

from harness.config import load_config
from harness.execution.resources import BYTES_PER_WORKER, compute_worker_count, get_threads_per_fit
from tests.execution.fault_injection import make_dataset


@pytest.mark.parametrize(
    ("threads_per_fit", "cpu_count", "memory_in_workers", "expected"),
    [(1, 4, 100, 4), (2, 5, 100, 2), (8, 2, 100, 1), (1, 64, 3.5, 3), (1, 4, 0.1, 1)],
)
def test_worker_count_is_limited_by_cpus_and_memory(
    threads_per_fit, cpu_count, memory_in_workers, expected
):
    datasets, memory_bytes = [make_dataset()], memory_in_workers * BYTES_PER_WORKER
    assert compute_worker_count(threads_per_fit, datasets, cpu_count, memory_bytes) == expected


@pytest.mark.skipif(sys.platform != "linux", reason="needs CPU affinity")
def test_default_thread_count_respects_cpu_affinity():
    original_affinity = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(original_affinity)])
    try:
        assert get_threads_per_fit(load_config()) == 1
    finally:
        os.sched_setaffinity(0, original_affinity)
