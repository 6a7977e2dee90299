"""`harness run`: print the plan, run the experiments, and print the report's summary."""

from argparse import Namespace
from collections.abc import Sequence

from harness.cli.report import print_report_summary
from harness.config import load_config
from harness.errors import FailedFitsError
from harness.execution.cost import format_duration
from harness.execution.progress import RunProgress
from harness.paper.run import plan_run, run_experiments
from harness.paper.schedule import ScheduledExperiment, sum_estimated_seconds
from harness.reporting.document import Span, Table, Text
from harness.reporting.formatting import format_list, format_number
from harness.reporting.terminal import create_console, print_table, print_text


def handle_run(arguments: Namespace, argv: list[str]) -> int:
    config = load_config(arguments.overrides)
    plan = plan_run(config)
    console = create_console()
    if labels := [config.dataset[name].label for name in plan.planner.loaded.unavailable]:
        print_text(
            console,
            f"Not available: {format_list(labels)}. `harness data` prints download instructions.",
        )
    print_table(console, _build_schedule_table(plan.schedule))
    if config.dry_run:
        return 0

    with RunProgress(console, sum_estimated_seconds(plan.schedule)) as progress:
        report = run_experiments(plan, arguments.overrides, progress)
    print_report_summary(console, report, config)
    if failures := report.failures:
        raise FailedFitsError(
            f"{len(failures)} of the fits failed; the report lists them, and the next run retries "
            f"them. The first was {failures[0]}"
        )
    return 0


def _build_schedule_table(schedule: Sequence[ScheduledExperiment]) -> Table:
    rows: list[list[Text]] = [
        [
            f"{scheduled.name} (with tuning)" if scheduled.tuning_seconds else scheduled.name,
            format_number(scheduled.fit_count, ",d"),
            format_number(len(scheduled.missing_fit_seconds), ",d"),
            Span(format_duration(scheduled.estimated_seconds), value=scheduled.estimated_seconds),
        ]
        for scheduled in schedule
    ]
    if total_seconds := sum_estimated_seconds(schedule):
        caption = f"Plan: about {format_duration(total_seconds)} of training"
    else:
        caption = "Plan: every fit is stored"
    return Table("plan", caption, ["Experiment", "Fits", "To run", "Estimate"], rows)
