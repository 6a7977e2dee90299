"""`harness compare`: argument handling and console output."""

import math
import shlex
from argparse import Namespace
from dataclasses import fields

from rich.console import Console

from harness.compare.budget import MAX_SPLITS, MIN_SPLITS, Budget
from harness.compare.overview import build_columns_table, describe_task, format_diagnostic
from harness.compare.report import ComparisonReport
from harness.compare.workflow import prepare_comparison, run_comparison, write_comparison
from harness.datasets.user_table.loading import UserTable
from harness.errors import FailedFitsError, HarnessError
from harness.reporting.document import Span
from harness.reporting.terminal import create_console, print_table, print_text
from harness.tabular.options import TableOptions

MAX_EXAMPLE_LENGTH = 100


def handle_compare(arguments: Namespace, argv: list[str]) -> int:
    """Run the command and return its exit status. `arguments` were parsed from `argv`."""
    options = TableOptions(
        **{field.name: getattr(arguments, field.name) for field in fields(TableOptions)}
    )
    budget = _parse_budget(arguments)
    plan = prepare_comparison(arguments.source, options, budget, arguments.overrides)
    console = create_console()
    _print_overview(plan.table, console)
    if arguments.dry_run or plan.config.dry_run:
        return 0

    report = run_comparison(plan, console)
    write_comparison(report, _format_command(argv, arguments, plan.table.dataset.source))
    _print_results(report, console)
    if report.failure_lines:
        raise FailedFitsError("Some fits failed, as shown above. The next run retries them.")
    return 0


def _parse_budget(arguments: Namespace) -> Budget:
    splits, minutes = arguments.splits, arguments.minutes
    if splits is not None and not MIN_SPLITS <= splits <= MAX_SPLITS:
        raise HarnessError(f"--splits must be from {MIN_SPLITS} to {MAX_SPLITS:,}, not {splits}.")
    if minutes is not None and not 0 < minutes < math.inf:
        raise HarnessError(f"--minutes must be a positive, finite number, not {minutes:g}.")
    return Budget(splits, minutes)


def _format_command(argv: list[str], arguments: Namespace, file_name: str) -> list[str]:
    """Return the command line for the report, with `file_name` in place of the table's path."""
    tokens = [file_name if token == arguments.source else token for token in argv]
    quoted = [token if token in arguments.overrides else shlex.quote(token) for token in tokens]
    return ["harness", *quoted]


def _print_overview(table: UserTable, console: Console) -> None:
    print_table(console, build_columns_table(table))
    console.print()
    print_text(console, describe_task(table))
    for diagnostic in sorted(table.diagnostics, key=lambda diagnostic: diagnostic.is_warning):
        text = format_diagnostic(diagnostic)
        if diagnostic.example:
            text.append(Span(f" For example: {diagnostic.example[:MAX_EXAMPLE_LENGTH]}", "muted"))
        print_text(console, text)
    console.print()


def _print_results(report: ComparisonReport, console: Console) -> None:
    print_table(console, report.scores_table)
    print_table(console, report.costs_table)
    for lines in (report.warning_lines, report.recommendation_lines):
        if lines:
            console.print()
        for line in lines:
            print_text(console, line)
    stem = report.config.report_dir / "report"
    print_text(console, f"\nThe report, with the settings to refit: {stem}.md and {stem}.pdf")
