"""Selection of the executor that the configuration names."""

from importlib.util import find_spec

from harness.config import Config
from harness.errors import HarnessError
from harness.execution.executors.base import Executor
from harness.execution.executors.process import ProcessExecutor
from harness.execution.executors.serial import SerialExecutor
from harness.execution.resources import get_threads_per_fit


def create_executor(config: Config) -> Executor:
    """Return the executor for `config.executor`. It starts no worker until its first fit."""
    if config.executor.backend == "local":
        if config.executor.workers == 0:
            return SerialExecutor()
        return ProcessExecutor(config.executor)
    if find_spec("distributed") is None:
        raise HarnessError("executor=dask needs Dask. Install it: pip install 'dask[distributed]'")
    from harness.execution.executors.dask import DaskExecutor

    return DaskExecutor(config.executor, get_threads_per_fit(config))
