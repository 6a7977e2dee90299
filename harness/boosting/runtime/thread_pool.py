"""Thread counts, and a parallel map over independent items."""

import functools
import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import joblib
from threadpoolctl import ThreadpoolController


def map_in_threads[Item, Output](
    function: Callable[[Item], Output], items: Iterable[Item], n_threads: int
) -> list[Output]:
    """Apply `function`, which must release the GIL, to independent items."""
    items = list(items)
    if min(n_threads, len(items)) <= 1:
        return [function(item) for item in items]
    with ThreadPoolExecutor(n_threads) as pool:
        return list(pool.map(function, items))


def split_range(length: int, n_slices: int) -> list[slice]:
    """Return `n_slices` slices of about equal length that cover `range(length)`."""
    return [slice(length * i // n_slices, length * (i + 1) // n_slices) for i in range(n_slices)]


def resolve_thread_count(n_jobs: int | None) -> int:
    """Convert `n_jobs` to a thread count within the usable CPUs and `threadpool_limits`.

    None means all CPUs within OMP_NUM_THREADS, -1 all CPUs, and -2 all but one.
    """
    n_cpus, variable = _count_usable_cpus(), os.environ.get("OMP_NUM_THREADS", "")
    default = max(1, int(variable)) if variable.isdecimal() else n_cpus
    if n_jobs is None:
        n_jobs = default
    requested = int(n_jobs) if n_jobs > 0 else n_cpus + 1 + int(n_jobs)
    # threadpool_limits lowers every OpenMP runtime, whereas a library lowers only its own.
    limit = max((runtime.num_threads for runtime in _find_openmp_runtimes()), default=default)
    return max(1, min(requested, n_cpus, limit if limit < default else n_cpus))


_count_usable_cpus: Callable[[], int] = functools.cache(joblib.cpu_count)


@functools.cache
def _find_openmp_runtimes() -> list[Any]:
    """Return controllers of the loaded OpenMP runtimes. scikit-learn always loads one."""
    return list(ThreadpoolController().select(user_api="openmp").lib_controllers)
