"""Tune and fit every model on as many splits as the budget allows."""

from collections.abc import Sequence
from typing import NamedTuple

from rich.console import Console

from harness.compare.budget import (
    MIN_SPLITS,
    Budget,
    allocate_search_budget,
    choose_final_split_count,
)
from harness.compare.planning import create_fit_job, create_search
from harness.config import Config
from harness.datasets.dataset import Dataset
from harness.execution.cost import estimate_fit_seconds
from harness.execution.progress import RunProgress
from harness.execution.resources import count_usable_cpus, get_threads_per_fit
from harness.execution.result import FitFailure, FitOutcome, FitResult
from harness.execution.runner import Runner
from harness.reporting.formatting import format_count
from harness.reporting.terminal import print_text
from harness.tuning.planning import replay_search, run_tuning
from harness.tuning.result import TuningResult


class SplitEvaluation(NamedTuple):
    """The outcome of one model on one split."""

    model: str
    split: int  # zero-based
    outcome: FitOutcome
    tuning: TuningResult | None  # None if the model was not tuned

    @property
    def training_seconds(self) -> float:
        """The duration of the search and the final fit."""
        fit_seconds = self.outcome.fit_seconds if isinstance(self.outcome, FitResult) else 0.0
        return fit_seconds + (self.tuning.seconds if self.tuning else 0.0)


def evaluate_models(
    dataset: Dataset, budget: Budget, config: Config, console: Console
) -> list[SplitEvaluation]:
    """Evaluate `config.models`, and return the results ordered by split.

    The training time of the first `MIN_SPLITS` splits determines how many more are run. That time
    comes from the result store, so a rerun selects the same splits and trains nothing.
    """
    n_workers = config.executor.workers or max(
        1, count_usable_cpus() // get_threads_per_fit(config)
    )
    config = allocate_search_budget(budget, config, len(dataset.splits), n_workers)
    with Runner(config) as runner:
        evaluations = _evaluate_splits(range(MIN_SPLITS), dataset, runner, console)
        total_seconds = sum(evaluation.training_seconds for evaluation in evaluations)
        seconds_per_split = total_seconds / n_workers / MIN_SPLITS
        n_splits = choose_final_split_count(budget, len(dataset.splits), seconds_per_split)
        return evaluations + _evaluate_splits(range(MIN_SPLITS, n_splits), dataset, runner, console)


def _evaluate_splits(
    splits: Sequence[int], dataset: Dataset, runner: Runner, console: Console
) -> list[SplitEvaluation]:
    config = runner.config
    is_first_batch = 0 in splits
    keys = [(model, split) for split in splits for model in config.models]
    searches = {key: search for key in keys if (search := create_search(*key, dataset, config))}

    untuned_jobs = [create_fit_job(*key, None, dataset, config) for key in keys]
    estimated_seconds = sum(replay_search(search, runner) for search in searches.values())
    estimated_seconds += sum(map(estimate_fit_seconds, runner.find_missing(untuned_jobs)))
    if estimated_seconds:
        suffix = ", to measure the time per split" if is_first_batch else " remaining"
        print_text(console, f"{format_count(len(splits), 'split')}{suffix}:")

    with RunProgress(console, estimated_seconds) as progress:
        runner.listeners = [progress.record_fit]
        tunings = dict(zip(searches, run_tuning(list(searches.values()), runner), strict=True))
        jobs = {}
        outcomes: dict[tuple[str, int], FitOutcome] = {}
        for key in keys:
            tuning = tunings.get(key)
            if tuning and not tuning.is_usable:
                outcomes[key] = FitFailure(f"every trial failed: {tuning.failure}")
            else:
                tuned_settings = tuning.settings if tuning else None
                jobs[key] = create_fit_job(*key, tuned_settings, dataset, config)
        job_outcomes = runner.run(list(jobs.values()), cheapest_first=is_first_batch)
    outcomes.update(zip(jobs, job_outcomes, strict=True))
    return [SplitEvaluation(*key, outcomes[key], tunings.get(key)) for key in keys]
