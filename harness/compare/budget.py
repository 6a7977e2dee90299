"""Choose the number of splits and the search time from `--splits` and `--minutes`."""

from typing import NamedTuple

from harness.config import Config
from harness.datasets.splitting import FOLD_COUNT

MIN_SPLITS = 2  # a standard error needs two
MAX_SPLITS = 1000
DEFAULT_SPLITS = 2 * FOLD_COUNT
DEFAULT_BUDGET_SECONDS = 120
SEARCH_TIME_FRACTION = 0.7  # the remainder covers each search's last trial and the final fits


class Budget(NamedTuple):
    """The values of `--splits` and `--minutes`; None where the flag is absent."""

    splits: int | None = None
    minutes: float | None = None


def choose_planned_split_count(budget: Budget, config: Config, is_time_ordered: bool) -> int:
    """Return the number of splits to create, before any training time is known."""
    if budget.splits:
        return budget.splits
    # Tuning multiplies the cost of a split, and more time periods would only be shorter ones.
    if config.tuning.method != "published" or is_time_ordered:
        return FOLD_COUNT
    return DEFAULT_SPLITS


def choose_final_split_count(budget: Budget, n_planned: int, seconds_per_split: float) -> int:
    """Return how many of the `n_planned` splits to run, given the measured time of one."""
    if budget.minutes:
        n_within_budget = 60 * budget.minutes / (seconds_per_split or 1e-9)
        return int(max(MIN_SPLITS, min(n_planned, n_within_budget)))
    if budget.splits is None and n_planned * seconds_per_split > DEFAULT_BUDGET_SECONDS:
        return min(n_planned, FOLD_COUNT)
    return n_planned


def allocate_search_budget(budget: Budget, config: Config, n_splits: int, n_workers: int) -> Config:
    """Return `config` with `tuning.budget_seconds` derived from `budget.minutes`, if unset."""
    if not budget.minutes or config.tuning.budget_seconds:
        return config
    worker_seconds = 60 * budget.minutes * n_workers
    n_searches = n_splits * sum(1 for model in config.models if config.model[model].search)
    seconds_per_search = SEARCH_TIME_FRACTION * worker_seconds / max(n_searches, 1)
    tuning = config.tuning.model_copy(update={"budget_seconds": seconds_per_search})
    return config.model_copy(update={"tuning": tuning})
