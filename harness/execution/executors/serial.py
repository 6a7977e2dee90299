"""The executor that runs fits in the calling process."""

from collections.abc import Sequence

from harness.execution.executors.base import CompletedFits
from harness.execution.fit_spec import FitJob
from harness.execution.fitting import try_run_fit


class SerialExecutor:
    """An `Executor` for debuggers and profilers, with no timeout and no crash isolation."""

    def run_fits(self, fits: Sequence[FitJob]) -> CompletedFits:
        for fit in fits:
            yield fit, try_run_fit(fit.dataset, fit.spec)

    def close(self) -> None:
        pass
