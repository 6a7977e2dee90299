"""The executor that runs fits in worker processes on this machine."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed

from harness.config import ExecutorConfig
from harness.execution.executors.base import CompletedFits
from harness.execution.executors.pool import WorkerPool
from harness.execution.fit_spec import FitJob
from harness.execution.resources import compute_worker_count, count_usable_cpus, get_usable_memory


class ProcessExecutor:
    """An `Executor` that calls a `WorkerPool` from one thread per worker."""

    def __init__(self, config: ExecutorConfig) -> None:
        self._config = config
        self._pool = WorkerPool(config.timeout_seconds)
        self._cpu_count = count_usable_cpus()
        self._memory_bytes = get_usable_memory()

    def run_fits(self, fits: Sequence[FitJob]) -> CompletedFits:
        worker_count = self._config.workers or compute_worker_count(
            max(fit.spec.threads for fit in fits),
            {fit.dataset for fit in fits},
            self._cpu_count,
            self._memory_bytes,
        )
        self._pool.limit_idle_workers(worker_count)
        thread_pool = ThreadPoolExecutor(worker_count)
        try:
            fits_by_future = {
                thread_pool.submit(self._pool.run_fit, fit.dataset, fit.spec): fit for fit in fits
            }
            for future in as_completed(fits_by_future):
                yield fits_by_future.pop(future), future.result()
        finally:
            thread_pool.shutdown(wait=False, cancel_futures=True)

    def close(self) -> None:
        self._pool.close()
