"""Console output during a run: one line per fit, and a progress bar with the remaining time."""

import time
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TimeElapsedColumn

from harness.execution.cost import estimate_fit_seconds, format_duration
from harness.execution.fit_spec import FitJob
from harness.execution.result import FitFailure, FitOutcome, FitResult
from harness.text import escape_control_characters


class RunProgress:
    """A context manager that displays the progress of a run.

    `expected_seconds` is the estimated duration of all fits. The displayed remaining time is
    scaled by the ratio of elapsed to estimated time of the fits that have finished.
    """

    def __init__(self, console: Console, expected_seconds: float) -> None:
        self._console = console
        self._expected_seconds = expected_seconds
        self._completed_seconds = 0.0  # estimated, not measured
        self._start_time = time.monotonic()
        spinner = SpinnerColumn("line" if console.options.ascii_only else "dots")
        columns = (spinner, BarColumn(), TimeElapsedColumn(), "{task.description}")
        self._bar = Progress(
            *columns,
            console=console,
            transient=True,
            refresh_per_second=2,
            disable=not console.is_terminal,
        )
        self._task_id = self._bar.add_task(self._format_remaining_time(), total=expected_seconds)

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._console.is_terminal:
            self._bar.stop()

    def set_remaining_seconds(self, remaining_seconds: float) -> None:
        """Replace the estimated duration of the remaining fits."""
        self._expected_seconds = self._completed_seconds + remaining_seconds
        self._bar.update(self._task_id, total=self._expected_seconds)

    def record_fit(self, fit: FitJob, outcome: FitOutcome) -> None:
        """Advance the progress bar, and print one line for the finished fit."""
        self._completed_seconds += estimate_fit_seconds(fit)
        remaining_time = self._format_remaining_time()
        self._bar.update(
            self._task_id, completed=self._completed_seconds, description=remaining_time
        )
        if isinstance(outcome, FitFailure):
            line, style = f"FAILED {fit.title}: {outcome.reason}", "red"
        else:
            line, style = _format_result(fit, outcome), "dim"
        if not self._console.is_terminal:
            line += f"  ({remaining_time})"
        line = escape_control_characters(line)
        self._console.print(line, style=style, markup=False, highlight=False, soft_wrap=True)

    def _format_remaining_time(self) -> str:
        # Additive smoothing keeps the ratio near 1 until about a tenth of the work is complete.
        smoothing_seconds = 0.1 * self._expected_seconds + 1
        elapsed_seconds = time.monotonic() - self._start_time
        ratio = (elapsed_seconds + smoothing_seconds) / (
            self._completed_seconds + smoothing_seconds
        )
        remaining_seconds = max(self._expected_seconds - self._completed_seconds, 0)
        return f"about {format_duration(ratio * remaining_seconds)} left"


def _format_result(fit: FitJob, result: FitResult) -> str:
    line = f"{result.fit_seconds:7.1f} s  {fit.title}"
    if fit.spec.fold:  # it has no test predictions
        return line
    task = fit.dataset.task
    loss = task.compute_metrics(result.targets, result.predictions)[task.loss_name]
    return f"{line}: {task.loss_name} {loss:.4f}"
