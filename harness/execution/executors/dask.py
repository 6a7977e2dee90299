"""The executor for Dask distributed. It needs no shared file system.

Dask cannot cancel a running task, so each Dask worker delegates its fits to a `WorkerPool`.
"""

import logging
import uuid
from collections.abc import Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, suppress
from typing import Any

from distributed import (
    Client,
    Future,
    KilledWorker,
    LocalCluster,
    Reschedule,
    Status,
    Worker,
    WorkerPlugin,
    as_completed,
    get_worker,
)

from harness.config import ExecutorConfig
from harness.datasets.dataset import Dataset
from harness.errors import HarnessError
from harness.execution.executors.base import CompletedFits
from harness.execution.executors.pool import WorkerPool
from harness.execution.fit_spec import FitJob, FitSpec
from harness.execution.resources import compute_worker_count, count_usable_cpus, get_usable_memory
from harness.execution.result import FitFailure, FitOutcome

CONNECT_TIMEOUT_SECONDS = 10
HTTP_ADDRESS = "127.0.0.1:0"
SHUTDOWN_STATUSES = (Status.closing, Status.closing_gracefully, Status.closed)


class DaskExecutor:
    """An `Executor` that uses the scheduler at `config.address`, or starts a local cluster."""

    def __init__(self, config: ExecutorConfig, threads_per_fit: int) -> None:
        self._config = config
        self._threads_per_fit = threads_per_fit
        self._memory_bytes = get_usable_memory()
        self._exit_stack = ExitStack()
        self._client: Any = None
        self._local_worker_count = 0
        self._pool_plugin_name = f"harness-{uuid.uuid4().hex}"  # other runs may share the cluster
        self._dataset_plugin_names: dict[Dataset, str] = {}

    def run_fits(self, fits: Sequence[FitJob]) -> CompletedFits:
        worker_count = self._config.workers or compute_worker_count(
            self._threads_per_fit,
            {fit.dataset for fit in fits},
            count_usable_cpus(),
            self._memory_bytes,
        )
        try:
            if worker_count < self._local_worker_count:  # a larger dataset allows fewer workers
                self.close()
            if self._client is None:
                self._connect_client(worker_count)
            fits_by_future = {
                self._submit_fit(fit, priority=-index): fit for index, fit in enumerate(fits)
            }
            for future in as_completed(fits_by_future, loop=self._client.loop):
                yield fits_by_future.pop(future), _get_outcome(future)
        except (OSError, CancelledError) as error:
            raise HarnessError(
                f"No response from the Dask scheduler at {self._config.address or 'localhost'}. "
                "Check executor.address, and that the scheduler is running. "
                "Finished fits are stored."
            ) from error

    def close(self) -> None:
        self._exit_stack.close()
        self._client, self._dataset_plugin_names = None, {}

    def _connect_client(self, worker_count: int) -> None:
        cluster = self._config.address or self._start_local_cluster(worker_count)
        self._client = Client(cluster, timeout=CONNECT_TIMEOUT_SECONDS, set_as_default=False)
        self._exit_stack.callback(self._client.close)
        self._register_plugin(_PoolPlugin(self._config.timeout_seconds), self._pool_plugin_name)

    def _start_local_cluster(self, worker_count: int) -> LocalCluster:
        self._local_worker_count = worker_count
        cluster = LocalCluster(
            n_workers=worker_count,
            threads_per_worker=1,
            processes=False,  # the pool starts the processes
            protocol="inproc://",
            # Without an address, the scheduler and each worker serve HTTP on every interface.
            dashboard_address=HTTP_ADDRESS,
            worker_dashboard_address=HTTP_ADDRESS,
            scheduler_kwargs={"dashboard": False},
            memory_limit=None,
            silence_logs=logging.ERROR,
        )
        return self._exit_stack.enter_context(cluster)

    def _submit_fit(self, fit: FitJob, priority: int) -> Future:
        if fit.dataset not in self._dataset_plugin_names:
            plugin_name = f"{self._pool_plugin_name}-{len(self._dataset_plugin_names)}"
            self._dataset_plugin_names[fit.dataset] = plugin_name
            self._register_plugin(_DatasetPlugin(fit.dataset), plugin_name)
        arguments = (self._pool_plugin_name, self._dataset_plugin_names[fit.dataset], fit.spec)
        return self._client.submit(_run_fit_on_worker, *arguments, pure=False, priority=priority)

    def _register_plugin(self, plugin: WorkerPlugin, name: str) -> None:
        """Send `plugin` exactly once to each Dask worker, including those that join later."""
        self._exit_stack.callback(self._unregister_plugin, name)
        self._client.register_plugin(plugin, name=name)

    def _unregister_plugin(self, name: str) -> None:
        if self._client.status == "running":
            with suppress(OSError, ValueError):  # the scheduler is down, or registration failed
                self._client.unregister_worker_plugin(name)


class _PoolPlugin(WorkerPlugin):
    """Owns the `WorkerPool` of a Dask worker."""

    def __init__(self, timeout_seconds: float | None) -> None:
        self.timeout_seconds = timeout_seconds

    def setup(self, worker: Worker) -> None:
        self.pool = WorkerPool(self.timeout_seconds)

    def teardown(self, worker: Worker) -> None:
        self.pool.close()


class _DatasetPlugin(WorkerPlugin):
    """Holds a Dask worker's copy of one dataset."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset


def _run_fit_on_worker(
    pool_plugin_name: str, dataset_plugin_name: str, fit_spec: FitSpec
) -> FitOutcome:
    worker = get_worker()
    pool = worker.plugins[pool_plugin_name].pool
    outcome = pool.run_fit(worker.plugins[dataset_plugin_name].dataset, fit_spec)
    if isinstance(outcome, FitFailure) and worker.status in SHUTDOWN_STATUSES:
        raise Reschedule  # the shutdown, as at the end of a batch job, caused the failure
    return outcome


def _get_outcome(future: Future) -> FitOutcome:
    try:
        return future.result()
    except KilledWorker:
        return FitFailure("every Dask worker that ran this fit died")
