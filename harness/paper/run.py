"""Running the experiments: plan them, train the missing fits, and keep the report up to date."""

from collections.abc import Sequence
from dataclasses import dataclass

from harness.config import Config
from harness.execution.cost import estimate_fit_seconds
from harness.execution.progress import RunProgress
from harness.execution.resources import get_threads_per_fit
from harness.execution.result import FitFailure, FitOutcome
from harness.execution.runner import Runner
from harness.models.setting_checks import check_settings
from harness.paper.article.builder import ReportBuilder
from harness.paper.caching import ReportCache, load_or_run_simulation
from harness.paper.experiments import Experiment, PlannedFit, Planner
from harness.paper.experiments.registry import create_experiment
from harness.paper.record import (
    ExperimentRecord,
    FitRecord,
    ModelRecord,
    RunRecord,
    UnavailableDatasetRecord,
    save_record,
)
from harness.paper.schedule import ScheduledExperiment, schedule_experiments, sum_estimated_seconds
from harness.reporting.figures import PlotStyle
from harness.reporting.output import check_output_directories
from harness.reporting.provenance import Provenance
from harness.tuning.planning import run_tuning


@dataclass(frozen=True)
class RunPlan:
    """A validated run for which nothing has been trained yet."""

    config: Config
    experiments: dict[str, Experiment]  # in report order
    schedule: list[ScheduledExperiment]  # in execution order
    planner: Planner
    runner: Runner


def plan_run(config: Config) -> RunPlan:
    """Validate the experiments, model settings and output directories, and schedule the fits."""
    experiments = {
        name: create_experiment(name, config.experiment[name], config.config_dir)
        for name in config.experiments
    }
    for name, spec in config.model.items():
        if spec.overrides or (config.config_dir and name in config.models):
            check_settings(name, spec)
    check_output_directories(config)
    planner, runner = Planner(config), Runner(config)
    schedule = schedule_experiments(experiments, planner, runner)
    return RunPlan(config, experiments, schedule, planner, runner)


def run_experiments(
    plan: RunPlan, overrides: Sequence[str], progress: RunProgress
) -> ReportBuilder:
    """Run `plan`, and return the builder of its report. `overrides` go into the provenance.

    The report and run.json are rewritten after each experiment that needed training, so an
    interrupted run leaves a report of the finished experiments.
    """
    config, runner = plan.config, plan.runner
    record = create_run_record(config, plan.planner, overrides)
    report = ReportBuilder(record, plan.experiments, runner.store)
    report_cache = ReportCache(config, plan.experiments.values(), runner.store)
    runner.listeners.append(progress.record_fit)
    with runner:
        for index, scheduled in enumerate(plan.schedule):
            pending = plan.schedule[index + 1 :]
            _run_experiment(scheduled, plan, record, progress, sum_estimated_seconds(pending))
            is_last = not pending
            if scheduled.estimated_seconds or (is_last and not report_cache.is_current(record)):
                report.write_files(config)
                save_record(record, config.results_dir)
                if is_last:
                    report_cache.mark_current(record)
    return report


def create_run_record(config: Config, planner: Planner, overrides: Sequence[str]) -> RunRecord:
    """Return the record of a run in which every experiment is pending."""
    return RunRecord(
        profile=config.profile_name,
        provenance=Provenance.capture(["harness", "run", *overrides]),
        threads=get_threads_per_fit(config),
        max_trees=config.max_trees,
        max_train_rows=config.max_train_rows,
        tuning=config.tuning,
        ablation=config.ablation,
        statistics=config.statistics,
        claims=config.claims,
        models={
            name: ModelRecord(
                plot_style=PlotStyle.from_spec(spec), library=spec.library, overrides=spec.overrides
            )
            for name, spec in config.model.items()
        },
        datasets={dataset.name: dataset.info for dataset in planner.loaded.datasets},
        unavailable_datasets={
            name: UnavailableDatasetRecord(
                label=config.dataset[name].label, download_instructions=instructions
            )
            for name, instructions in planner.loaded.unavailable.items()
        },
        experiments=dict.fromkeys(config.experiments),
    )


def _run_experiment(
    scheduled: ScheduledExperiment,
    plan: RunPlan,
    record: RunRecord,
    progress: RunProgress,
    pending_seconds: float,
) -> None:
    """Run one experiment's tuning, final fits and simulation, and add it to `record`."""
    experiment, runner = scheduled.experiment, plan.runner
    tuning_results = run_tuning(scheduled.tuning_plans, runner)
    plan.planner.add_tuning_results(tuning_results)
    planned_fits = list(experiment.plan_fits(plan.planner))
    jobs = [planned_fit.job for planned_fit in planned_fits]
    if scheduled.tuning_seconds:  # the final fits' settings were unknown until tuning finished
        fit_seconds = sum(map(estimate_fit_seconds, runner.find_missing(jobs)))
        progress.set_remaining_seconds(fit_seconds + pending_seconds)
    record.datasets.update({job.dataset.name: job.dataset.info for job in jobs})
    record.experiments[scheduled.name] = ExperimentRecord(
        options=experiment.model_dump(),
        fits=tuple(map(_create_fit_record, planned_fits, runner.run(jobs), strict=True)),
        tuning_results=tuple(tuning_results),
        simulation=load_or_run_simulation(scheduled.name, experiment, runner.store),
    )


def _create_fit_record(planned_fit: PlannedFit, outcome: FitOutcome) -> FitRecord:
    return FitRecord(
        dataset=planned_fit.job.dataset.name,
        model=planned_fit.model,
        variant=planned_fit.variant,
        seed=planned_fit.job.spec.seed,
        key=planned_fit.job.key,
        failure=outcome.reason if isinstance(outcome, FitFailure) else None,
    )
