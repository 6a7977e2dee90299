"""The steps of a comparison: prepare it, run it, and write its outputs."""

from collections.abc import Sequence
from typing import NamedTuple

from rich.console import Console

from harness.compare.budget import Budget, choose_planned_split_count
from harness.compare.configuration import (
    apply_default_thread_count,
    check_overridden_models,
    load_comparison_config,
    resolve_model_settings,
)
from harness.compare.report import ComparisonReport
from harness.compare.training import evaluate_models
from harness.config import Config
from harness.datasets.user_table.loading import UserTable, load_table, make_table_name
from harness.execution.result import FitResult
from harness.reporting.output import check_output_directories, write_report
from harness.reporting.provenance import Provenance
from harness.reporting.scores import write_scores
from harness.tabular.options import TableOptions


class ComparisonPlan(NamedTuple):
    """The validated inputs of a comparison."""

    table: UserTable
    options: TableOptions
    budget: Budget
    config: Config


def prepare_comparison(
    source: str, options: TableOptions, budget: Budget, overrides: Sequence[str]
) -> ComparisonPlan:
    """Validate the configuration, then read and split the table at `source`. Trains nothing."""
    config = load_comparison_config(overrides, make_table_name(source, options.target))
    check_overridden_models(config)
    n_splits = choose_planned_split_count(budget, config, is_time_ordered=bool(options.time))
    table = load_table(source, options, n_splits, config)
    config = resolve_model_settings(config, table)
    return ComparisonPlan(table, options, budget, apply_default_thread_count(config, table.dataset))


def run_comparison(plan: ComparisonPlan, console: Console) -> ComparisonReport:
    """Evaluate the models of `plan`, showing progress on `console`."""
    check_output_directories(plan.config)
    evaluations = evaluate_models(plan.table.dataset, plan.budget, plan.config, console)
    return ComparisonReport(plan.table, plan.options, evaluations, plan.config)


def write_comparison(report: ComparisonReport, command: list[str]) -> None:
    """Write scores.csv and the report files, which record `command` as their provenance."""
    dataset = report.table.dataset
    score_rows = [
        {
            "experiment": "compare",
            "dataset": dataset.name,
            "model": evaluation.model,
            "seed": evaluation.split,
            "split": evaluation.split + 1,
            **evaluation.outcome.to_score_row(dataset.task),
        }
        for evaluation in report.evaluations
        if isinstance(evaluation.outcome, FitResult)
    ]
    write_scores(report.config.results_dir, score_rows)
    write_report(report.build_document(Provenance.capture(command)), report.config.report_dir)
