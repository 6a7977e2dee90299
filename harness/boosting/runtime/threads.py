"""Parallel regions: one compiled function on several threads, with barriers.

A small tree takes 0.1 ms and has about 30 parallel steps, too short for a fork and join at each.
So every thread runs the whole algorithm (SPMD), does its portion of each step, and waits at a
barrier in between. No result depends on the number of threads, or on which did which portion.
"""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from harness.boosting.runtime.array_types import CountArray
from harness.boosting.runtime.intrinsics import atomic_increment, atomic_load, sleep_briefly
from harness.boosting.runtime.jit import kernel

# Indices into ThreadContext.counters, two cache lines apart to avoid false sharing.
_ARRIVAL_COUNT, _BARRIER_GENERATION, _NEXT_TASK, _CANCELLED = 0, 16, 32, 48
_MAX_SPINS_BEFORE_SLEEP = 400_000  # about 0.2 ms
_MIN_MEASURED_SECONDS = 0.02
_MIN_CPUS_OBTAINED = 1.4
_RETRY_MARGIN_SECONDS = 0.01
_MAX_BATCH_ROUNDS = 64
_MAX_BACKOFF_FACTOR = 32


class ThreadContext(NamedTuple):
    """One thread's view of a parallel region. Thread 0 does the serial steps."""

    thread_index: int
    n_threads: int
    counters: CountArray  # shared by the region's threads


class _RegionCancelledError(Exception):
    """Raised at a barrier after another thread of the region has failed."""


def run_parallel_region(n_threads: int, function: Callable[..., None], *arguments: Any) -> float:
    """Call `function(context, *arguments)` on `n_threads` threads; return their total CPU seconds.

    An exception on any thread releases the others, and is raised in the caller.
    """
    counters = np.zeros(_CANCELLED + 1, np.int64)

    def run_thread(thread_index: int) -> float:
        start = time.thread_time()
        try:
            function(ThreadContext(thread_index, n_threads, counters), *arguments)
        except _RegionCancelledError:
            pass
        except BaseException:
            counters[_CANCELLED] = 1
            raise
        return time.thread_time() - start

    if n_threads == 1:
        return run_thread(0)
    with ThreadPoolExecutor(n_threads - 1) as pool:
        try:
            futures = [pool.submit(run_thread, index) for index in range(1, n_threads)]
            return run_thread(0) + sum(future.result() for future in futures)
        except BaseException:  # also KeyboardInterrupt, or a failure to start a thread
            counters[_CANCELLED] = 1
            raise


class AdaptiveRegionRunner:
    """Runs successive parallel regions, on one thread while other processes occupy the CPUs.

    A descheduled thread stalls all others at the next barrier. So if the regions obtain little more
    than one CPU, the next ones run serially, with exponential backoff between retries. A retry
    starts with one round, and parallel batches double from there, so that a stall stays short.
    """

    def __init__(self, n_threads: int) -> None:
        self._n_threads, self._is_first_call = n_threads, True
        self._cpu_seconds = self._wall_seconds = self._serial_until = 0.0
        self._backoff_factor, self._max_parallel_rounds = 4, 1

    def limit_batch(self, n_rounds: int) -> int:
        """Return how many of `n_rounds` the next region should run."""
        if self._n_threads == 1 or time.perf_counter() < self._serial_until - _RETRY_MARGIN_SECONDS:
            return n_rounds
        return min(n_rounds, self._max_parallel_rounds)

    def run_region(self, function: Callable[..., None], *arguments: Any) -> None:
        start = time.perf_counter()
        n_threads = 1 if start < self._serial_until else self._n_threads
        cpu_seconds = run_parallel_region(n_threads, function, *arguments)
        if n_threads > 1 and not self._is_first_call:  # the first call may include compilation
            self._record_region(cpu_seconds, time.perf_counter() - start)
        self._is_first_call = False

    def _record_region(self, cpu_seconds: float, wall_seconds: float) -> None:
        self._max_parallel_rounds = min(2 * self._max_parallel_rounds, _MAX_BATCH_ROUNDS)
        self._cpu_seconds += cpu_seconds
        self._wall_seconds += wall_seconds
        if self._wall_seconds < _MIN_MEASURED_SECONDS:
            return
        if self._cpu_seconds < _MIN_CPUS_OBTAINED * self._wall_seconds:
            self._serial_until = time.perf_counter() + self._backoff_factor * self._wall_seconds
            self._backoff_factor = min(4 * self._backoff_factor, _MAX_BACKOFF_FACTOR)
            self._max_parallel_rounds = 1
        else:
            self._backoff_factor = 4
        self._cpu_seconds = self._wall_seconds = 0.0


@kernel
def wait_at_barrier(context: ThreadContext) -> None:
    """Spin, then sleep, until every thread has arrived. It resets `claim_task` to 0."""
    counters = context.counters
    generation = atomic_load(counters, _BARRIER_GENERATION)
    if atomic_increment(counters, _ARRIVAL_COUNT) == context.n_threads - 1:
        counters[_ARRIVAL_COUNT] = 0
        counters[_NEXT_TASK] = 0
        atomic_increment(counters, _BARRIER_GENERATION)
    n_spins = 0
    while atomic_load(counters, _BARRIER_GENERATION) == generation:
        n_spins += 1
        if n_spins > _MAX_SPINS_BEFORE_SLEEP:
            sleep_briefly()
            if atomic_load(counters, _CANCELLED):
                raise _RegionCancelledError


@kernel
def claim_task(context: ThreadContext) -> int:
    """Return the lowest task index that no thread has claimed since the last barrier."""
    return atomic_increment(context.counters, _NEXT_TASK)
