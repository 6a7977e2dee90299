"""The interface of an executor."""

from collections.abc import Generator, Sequence
from typing import Protocol

from harness.execution.fit_spec import FitJob
from harness.execution.result import FitOutcome

type CompletedFits = Generator[tuple[FitJob, FitOutcome]]


class Executor(Protocol):
    def run_fits(self, fits: Sequence[FitJob]) -> CompletedFits:
        """Start `fits` in order and yield each on completion. A failure cancels no other fit."""

    def close(self) -> None:
        """Terminate the running fits and release the workers."""
