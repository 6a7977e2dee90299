"""The runner: it reads results from the store, and sends the missing fits to an executor."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from typing import Self

from harness.config import Config
from harness.execution.cost import estimate_fit_seconds
from harness.execution.executors.factory import create_executor
from harness.execution.fingerprint import compute_source_fingerprint, get_versions
from harness.execution.fit_spec import FitJob
from harness.execution.result import FitFailure, FitOutcome, FitResult
from harness.execution.store import ResultStore

type FitListener = Callable[[FitJob, FitOutcome], None]


class Runner:
    """A context manager that runs each distinct fit at most once, and stops its workers on exit."""

    def __init__(self, config: Config) -> None:
        self.config = config
        self.store = ResultStore(config.store_dir)
        self.listeners: list[FitListener] = []  # called for each executed fit, not for cache hits
        self.failures: dict[str, FitFailure] = {}  # by key; not retried by this runner
        self._executor = create_executor(config)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._executor.close()

    def find_missing(self, fits: Iterable[FitJob]) -> list[FitJob]:
        """Return the distinct fits that have neither a result nor a failure, cheapest first."""
        fits_by_key = {fit.key: fit for fit in fits}
        missing_fits = [fit for key, fit in fits_by_key.items() if self._get_outcome(key) is None]
        return sorted(missing_fits, key=estimate_fit_seconds)

    def run(self, fits: Sequence[FitJob], cheapest_first: bool = True) -> list[FitOutcome]:
        """Return the outcome of each fit, in order. Each result is stored as soon as it arrives.

        `cheapest_first=True` gives the first results sooner; False balances the workers' load.
        """
        fits_by_key = {fit.key: fit for fit in fits}
        outcomes = {key: outcome for key in fits_by_key if (outcome := self._get_outcome(key))}
        missing_fits = [fit for key, fit in fits_by_key.items() if key not in outcomes]
        missing_fits.sort(key=estimate_fit_seconds, reverse=not cheapest_first)
        for batch in _make_batches(missing_fits):
            with closing(self._executor.run_fits(batch)) as completed_fits:
                for fit, outcome in completed_fits:
                    outcomes[fit.key] = self._record_outcome(fit, outcome)
        return [outcomes[fit.key] for fit in fits]

    def _get_outcome(self, key: str) -> FitOutcome | None:
        return self.failures.get(key) or self.store.get(key)

    def _record_outcome(self, fit: FitJob, outcome: FitOutcome) -> FitOutcome:
        if isinstance(outcome, FitResult):
            outcome = _verify_worker_code(fit, outcome)
        if isinstance(outcome, FitResult):
            self.store.put(fit.key, outcome)
        else:
            self.failures[fit.key] = outcome
        for listener in self.listeners:
            listener(fit, outcome)
        return outcome


def _make_batches(fits: Sequence[FitJob]) -> list[list[FitJob]]:
    """Return one batch of all fits that may run concurrently, then one batch per exclusive fit."""
    concurrent_fits = [fit for fit in fits if not fit.spec.exclusive]
    exclusive_fits = [fit for fit in fits if fit.spec.exclusive]
    # Interleave the variants' repetitions, so that a temporary slowdown does not bias one variant.
    exclusive_fits.sort(key=lambda fit: fit.spec.seed)
    batches = [concurrent_fits, *([fit] for fit in exclusive_fits)]
    return [batch for batch in batches if batch]


def _verify_worker_code(fit: FitJob, result: FitResult) -> FitOutcome:
    """Return `result`, or a failure if the worker's code differs from the code in `fit.key`."""
    expected_versions = get_versions(fit.spec.estimator_config)
    if result.versions != expected_versions:
        return FitFailure(
            f"the worker has versions {result.versions}, expected {expected_versions}"
        )
    expected_fingerprint = compute_source_fingerprint(fit.spec.estimator_config.library)
    if result.source_fingerprint != expected_fingerprint:
        return FitFailure(
            f"the worker has source fingerprint {result.source_fingerprint}, expected "
            f"{expected_fingerprint}: its copy of this package differs"
        )
    return result
