"""`harness report`: rebuild the report of an earlier run from its stored results."""

from argparse import Namespace

from rich.console import Console

from harness.config import Config, load_config
from harness.paper.article.builder import ReportBuilder
from harness.paper.rebuild import rebuild_report
from harness.reporting.terminal import create_console, print_table, print_text


def handle_report(arguments: Namespace, argv: list[str]) -> int:
    config = load_config(arguments.overrides)
    report = rebuild_report(config, arguments.overrides)
    print_report_summary(create_console(), report, config)
    return 0


def print_report_summary(console: Console, report: ReportBuilder, config: Config) -> None:
    """Print the report's main tables, then the paths of its files."""
    for table in report.build_summary_tables():
        print_table(console, table)
    print_text(console, f"\nScores: {config.results_dir / 'scores.csv'}")
    for file_name in ("report.md", "report.pdf"):
        print_text(console, f"Report: {config.report_dir / file_name}")
