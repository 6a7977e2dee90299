"""A pool of worker processes that isolates each fit's crash or timeout from all other fits.

Workers are plain subprocesses: a fork after OpenMP has started aborts, and a Dask worker, which
also owns a pool, is a daemonic process and cannot use `multiprocessing`. Pebble and loky
are unsuitable: both fail to start workers in a daemonic process, and their busy workers keep
running after the parent is killed with SIGKILL.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections import deque
from contextlib import suppress
from typing import Any, BinaryIO, cast

from harness.datasets.dataset import Dataset
from harness.execution.executors import worker as worker_module
from harness.execution.executors.messages import (
    FitRequest,
    SetDatasetRequest,
    WarmUpRequest,
    WorkerRequest,
    receive_payload,
    send_message,
)
from harness.execution.fit_spec import FitSpec
from harness.execution.result import FitFailure, FitOutcome
from harness.models.estimator_config import EstimatorConfig
from harness.models.registry import get_library

EXIT_TIMEOUT_SECONDS = 1
MAX_STDERR_CHARACTERS = 300
SIGKILL_RETURN_CODE = -9  # `signal.SIGKILL` is undefined on Windows
# Libraries cap their thread count at these, and Dask's Nanny and batch systems set them to 1.
THREAD_COUNT_VARIABLES = (
    *("OMP_NUM_THREADS", "OMP_THREAD_LIMIT", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"),
    *("BLIS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "NUMBA_NUM_THREADS"),
)


class WorkerPool:
    """A thread-safe pool. Each concurrent `run_fit` call gets a process, which is then reused."""

    def __init__(self, timeout_seconds: float | None) -> None:
        self._timeout_seconds = timeout_seconds
        self._lock = threading.Lock()
        self._idle_workers: list[_WorkerProcess] = []
        self._busy_workers: set[_WorkerProcess] = set()
        self._is_closed = False
        self._compilation_lock = threading.Lock()
        self._compiled_libraries: set[str] = set()

    def run_fit(self, dataset: Dataset, fit_spec: FitSpec) -> FitOutcome:
        """Run a fit in a worker, and block until it finishes, crashes or times out."""
        with self._lock:
            if self._is_closed:
                return FitFailure("the run was stopped")
            worker = self._acquire_worker(fit_spec.threads)
        try:
            failure = self._warm_up_worker(worker, fit_spec.estimator_config)
            return failure or worker.run_fit(dataset, fit_spec, self._timeout_seconds)
        except EOFError, OSError:
            worker.wait_for_exit()
            return FitFailure(worker.describe_exit())
        finally:
            with self._lock:
                self._busy_workers.discard(worker)
                self._idle_workers.append(worker)

    def limit_idle_workers(self, max_count: int) -> None:
        """Terminate the idle workers in excess of `max_count`, to free their memory."""
        with self._lock:
            while len(self._idle_workers) > max_count:
                self._idle_workers.pop().close()

    def close(self) -> None:
        """Kill all workers, including those that are running a fit."""
        with self._lock:
            self._is_closed = True
            for worker in self._busy_workers:
                worker.kill()
        self.limit_idle_workers(0)

    def _acquire_worker(self, threads: int) -> _WorkerProcess:
        """Return a live idle worker with `threads`, or start one. The caller holds `_lock`."""
        while self._idle_workers and not self._idle_workers[-1].can_run(threads):
            self._idle_workers.pop().close()
        worker = self._idle_workers.pop() if self._idle_workers else _WorkerProcess(threads)
        self._busy_workers.add(worker)
        return worker

    def _warm_up_worker(
        self, worker: _WorkerProcess, estimator_config: EstimatorConfig
    ) -> FitFailure | None:
        """Load the library. The first worker compiles it; the others wait and use the JIT cache."""
        library, request = get_library(estimator_config.library), WarmUpRequest(estimator_config)
        if library.needs_compilation:
            with self._compilation_lock:
                if library.name not in self._compiled_libraries:
                    self._compiled_libraries.add(library.name)
                    return worker.send_request(request)
        return worker.send_request(request)


class _WorkerProcess:
    """The parent's handle on one subprocess that runs the `worker` module."""

    def __init__(self, threads: int) -> None:
        self._threads = threads
        environment = os.environ | dict.fromkeys(THREAD_COUNT_VARIABLES, str(threads))
        environment["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, sys.path))
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", worker_module.__name__],
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            process_group=0,  # only the parent receives the terminal's SIGINT
        )
        self._request_stream = cast(BinaryIO, self._process.stdin)
        self._response_stream = cast(BinaryIO, self._process.stdout)
        self._dataset: Dataset | None = None
        self._is_killed = False
        self._last_stderr_line: deque[bytes] = deque(maxlen=1)
        self._stderr_thread = threading.Thread(target=self._read_stderr, daemon=True)
        self._stderr_thread.start()

    def send_request(self, request: WorkerRequest) -> Any:
        """Return the response. Raise `EOFError` or `OSError` if the process exits first."""
        send_message(self._request_stream, request)
        return pickle.loads(receive_payload(self._response_stream))

    def run_fit(
        self, dataset: Dataset, fit_spec: FitSpec, timeout_seconds: float | None
    ) -> FitOutcome:
        """Run a fit, and kill the process after `timeout_seconds`, not counting data transfer."""
        if dataset is not self._dataset:
            self.send_request(SetDatasetRequest(dataset))
            self._dataset = dataset
        self._last_stderr_line.clear()
        if timeout_seconds is None:
            return self.send_request(FitRequest(fit_spec))
        timer = threading.Timer(timeout_seconds, self.kill)
        timer.start()
        try:
            return self.send_request(FitRequest(fit_spec))
        except EOFError:
            if not self._is_killed:
                raise
            return FitFailure(f"timed out after executor.time_limit={timeout_seconds:g} seconds")
        finally:
            timer.cancel()

    def can_run(self, threads: int) -> bool:
        """Return whether the process is alive, and was started for fits with `threads`."""
        return threads == self._threads and not self._is_killed and self._process.poll() is None

    def kill(self) -> None:
        """Kill the process and its process group, without waiting."""
        if self._is_killed:
            return
        self._is_killed = True
        if sys.platform != "win32":
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.kill()

    def close(self) -> None:
        """Kill the process, wait for it and close its pipes."""
        self.kill()
        self._process.wait()
        with suppress(OSError):
            self._request_stream.close()
        self._response_stream.close()

    def wait_for_exit(self) -> None:
        """Collect the return code and the stderr output of a process whose pipe has closed."""
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(EXIT_TIMEOUT_SECONDS)  # an earlier SIGKILL would mask the cause
        self.close()
        self._stderr_thread.join(EXIT_TIMEOUT_SECONDS)

    def describe_exit(self) -> str:
        """Return the cause of the exit, with the last stderr line. Call `wait_for_exit` first."""
        return_code = self._process.returncode
        if return_code == SIGKILL_RETURN_CODE:
            return "the worker process was killed (SIGKILL), possibly because memory ran out"
        cause = signal.strsignal(-return_code) if return_code < 0 else f"exit status {return_code}"
        description = f"the worker process crashed ({cause})"
        if stderr_line := b"".join(self._last_stderr_line).decode(errors="replace").strip():
            description += f": {stderr_line[:MAX_STDERR_CHARACTERS]}"
        return description

    def _read_stderr(self) -> None:
        with cast(BinaryIO, self._process.stderr) as stderr:
            self._last_stderr_line.extend(line for line in stderr if line.strip())
