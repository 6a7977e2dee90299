"""The execution order of a run's experiments, and their estimated training times."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace

from harness.execution.cost import estimate_fit_seconds
from harness.execution.runner import Runner
from harness.paper.experiments import Experiment, Planner
from harness.tuning.planning import replay_search
from harness.tuning.result import TuningResult
from harness.tuning.search import HyperparameterSearch


@dataclass(frozen=True)
class ScheduledExperiment:
    name: str
    experiment: Experiment
    tuning_plans: list[TuningResult | HyperparameterSearch]
    fit_count: int  # final fits, including the stored ones
    missing_fit_seconds: dict[str, float]  # estimated time of each final fit not stored, by key
    tuning_seconds: float  # estimated time of the remaining trials

    @property
    def estimated_seconds(self) -> float:
        return sum(self.missing_fit_seconds.values()) + self.tuning_seconds

    def exclude_fits(self, keys: Collection[str]) -> ScheduledExperiment:
        """Return a copy in which the fits with these `keys` are no longer missing."""
        remaining = {
            key: seconds for key, seconds in self.missing_fit_seconds.items() if key not in keys
        }
        return replace(self, missing_fit_seconds=remaining)


def schedule_experiments(
    experiments: Mapping[str, Experiment], planner: Planner, runner: Runner
) -> list[ScheduledExperiment]:
    """Order `experiments` shortest job first. A shared fit counts for the first that needs it."""
    pending = [
        _estimate_experiment(name, experiment, planner, runner)
        for name, experiment in experiments.items()
    ]
    schedule = []
    while pending:
        shortest, *others = sorted(pending, key=lambda scheduled: scheduled.estimated_seconds)
        schedule.append(shortest)
        pending = [other.exclude_fits(shortest.missing_fit_seconds) for other in others]
    return schedule


def sum_estimated_seconds(schedule: Iterable[ScheduledExperiment]) -> float:
    return sum(scheduled.estimated_seconds for scheduled in schedule)


def _estimate_experiment(
    name: str, experiment: Experiment, planner: Planner, runner: Runner
) -> ScheduledExperiment:
    tuning_plans = experiment.plan_tuning(planner)
    searches = [plan for plan in tuning_plans if isinstance(plan, HyperparameterSearch)]
    tuning_seconds = sum(replay_search(search, runner) for search in searches)
    # For an unfinished search, the estimate uses its best settings so far.
    planner.add_tuning_results(
        plan.get_result() if isinstance(plan, HyperparameterSearch) else plan
        for plan in tuning_plans
    )
    jobs = [planned_fit.job for planned_fit in experiment.plan_fits(planner)]
    missing_fit_seconds = {job.key: estimate_fit_seconds(job) for job in runner.find_missing(jobs)}
    return ScheduledExperiment(
        name, experiment, tuning_plans, len(jobs), missing_fit_seconds, tuning_seconds
    )
