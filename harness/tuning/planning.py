"""Selection of each model's settings by the method in `tuning.method`."""

from collections.abc import Sequence
from itertools import chain, islice

from harness.config import Config
from harness.config.published import load_published_data
from harness.datasets.dataset import Dataset
from harness.execution.cost import estimate_fit_seconds
from harness.execution.result import FitOutcome
from harness.execution.runner import Runner
from harness.tuning.result import TuningResult, load_tuning_result, save_tuning_result
from harness.tuning.search import HyperparameterSearch


def plan_tuning(
    config: Config, dataset: Dataset, model: str
) -> TuningResult | HyperparameterSearch:
    """Return the result if it needs no training, and otherwise the search that will produce it."""
    spec, method = config.model[model], config.tuning.method
    if not spec.tuned:
        return TuningResult(dataset=dataset.name, model=model, method="none", settings={})
    published_settings = (
        load_published_data("settings").get(dataset.name, {}).get(spec.published_as)
    )
    if method == "published" and published_settings:
        settings = {
            spec.published_names.get(name, name): value
            for name, value in published_settings.items()
        }
        return TuningResult(dataset=dataset.name, model=model, method=method, settings=settings)
    is_searched = method == "search" and config.dataset[dataset.name].searchable
    return HyperparameterSearch(config, dataset, model, spec.search if is_searched else {})


def run_tuning(
    plans: Sequence[TuningResult | HyperparameterSearch], runner: Runner
) -> list[TuningResult]:
    """Return the result of each plan, in order.

    Searches run concurrently, but each runs one trial at a time: TPE depends on completion order.
    """
    searches = [plan for plan in plans if isinstance(plan, HyperparameterSearch)]
    while active_searches := [search for search in searches if not search.is_finished]:
        fits_by_search = [search.ask() for search in active_searches]
        outcomes = iter(runner.run(list(chain.from_iterable(fits_by_search))))
        for search, fits in zip(active_searches, fits_by_search, strict=True):
            _complete_trial(search, list(islice(outcomes, len(fits))), runner)
    return [plan.get_result() if isinstance(plan, HyperparameterSearch) else plan for plan in plans]


def replay_search(search: HyperparameterSearch, runner: Runner) -> float:
    """Advance `search` through its stored trials, and return its estimated remaining seconds."""
    if cached_result := load_tuning_result(runner.store, search.key):
        search.cached_result = cached_result
    while not search.is_finished:
        fits = search.ask()
        if missing_fits := runner.find_missing(fits):
            later_trial_count = search.max_trial_count - search.completed_trial_count - 1
            later_seconds = later_trial_count * sum(map(estimate_fit_seconds, fits))
            current_seconds = sum(map(estimate_fit_seconds, missing_fits))
            return current_seconds + min(later_seconds, search.remaining_budget_seconds)
        _complete_trial(search, runner.run(fits), runner)
    return 0.0


def _complete_trial(
    search: HyperparameterSearch, outcomes: list[FitOutcome], runner: Runner
) -> None:
    search.tell(outcomes)
    # A search with a failed trial is not stored, so that the next run retries that trial.
    if search.is_finished and (result := search.get_result()).failure is None:
        save_tuning_result(runner.store, search.key, result)
