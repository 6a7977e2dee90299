"""The predefined columns of comparison tables, for `Comparisons.build_table`."""

from collections.abc import Callable

import numpy as np

from harness.paper.experiments.base.comparisons import (
    TREE_LIMIT_MARKER,
    ComparisonColumn,
    ComparisonRow,
    Comparisons,
)
from harness.paper.experiments.base.results import FitGroup
from harness.paper.published import LossName
from harness.reporting import formatting
from harness.reporting.document import Span
from harness.reporting.formatting import MISSING_CELL
from harness.stats.paired import compute_mcnemar_p_value, compute_paper_p_value


def format_tree_count(group: FitGroup) -> Span:
    """Return the mean tree count, marked if any fit reached the tree limit."""
    cell = formatting.format_number(group.compute_mean(lambda result: result.n_trees), ",.0f")
    if group.has_reached_tree_limit:
        return Span(TREE_LIMIT_MARKER + cell.text, value=cell.value)
    return cell


def _format_both_tree_counts(_: Comparisons, row: ComparisonRow) -> Span:
    return Span(f"{format_tree_count(row.reference).text} / {format_tree_count(row.group).text}")


def _format_loss(comparisons: Comparisons, row: ComparisonRow) -> Span:
    return formatting.format_number(row.group.compute_mean_loss(comparisons.loss_name))


def _format_reference_loss(comparisons: Comparisons, row: ComparisonRow) -> Span:
    return formatting.format_number(row.reference.compute_mean_loss(comparisons.loss_name))


def _format_published_loss(comparisons: Comparisons, row: ComparisonRow) -> Span:
    return formatting.format_number(row.published_losses.get(comparisons.loss_name))


def _format_change(comparisons: Comparisons, row: ComparisonRow) -> Span:
    test = comparisons.tests.get(row)
    return formatting.format_change(test.change.value) if test else MISSING_CELL


def _format_interval(comparisons: Comparisons, row: ComparisonRow) -> Span:
    test = comparisons.tests.get(row)
    return formatting.format_interval(test.change, comparisons.alpha) if test else MISSING_CELL


def _format_published_change(comparisons: Comparisons, row: ComparisonRow) -> Span:
    return formatting.format_number(row.published_changes.get(comparisons.loss_name), "+")


def _format_zero_one_change(comparisons: Comparisons, row: ComparisonRow) -> Span:
    if row in comparisons.tests and (
        change := row.group.estimate_change(row.reference, "zero_one")
    ):
        return formatting.format_change(change.value, 1)
    return MISSING_CELL


def _format_published_zero_one_change(_: Comparisons, row: ComparisonRow) -> Span:
    return formatting.format_number(row.published_changes.get("zero_one"), "+")


def _format_p_value(comparisons: Comparisons, row: ComparisonRow) -> Span:
    test = comparisons.tests.get(row)
    return formatting.format_p_value(test.change.p_value) if test else MISSING_CELL


def _format_adjusted_p_value(comparisons: Comparisons, row: ComparisonRow) -> Span:
    test = comparisons.tests.get(row)
    return formatting.format_p_value(test.adjusted_p_value) if test else MISSING_CELL


def _format_verdict(comparisons: Comparisons, row: ComparisonRow) -> Span:
    if test := comparisons.tests.get(row):
        min_holm_alpha = comparisons.alpha / len(comparisons.tests)
        return formatting.format_verdict(test.verdict, test.change, min_holm_alpha)
    if not row.group:
        return Span("failed", "error")
    return Span("reference" if row.is_reference else "reference failed", "muted")


def _create_paired_test_column(
    heading: str, loss_name: LossName, compute_p_value: Callable[[np.ndarray, np.ndarray], float]
) -> ComparisonColumn:
    def format_cell(comparisons: Comparisons, row: ComparisonRow) -> Span:
        if row in comparisons.tests and (losses := row.group.pair_losses(row.reference, loss_name)):
            return formatting.format_p_value(compute_p_value(losses.candidate, losses.reference))
        return MISSING_CELL

    return ComparisonColumn(heading, format_cell, is_detail=True)


TREE_COUNT = ComparisonColumn(
    "Trees", lambda _, row: format_tree_count(row.group), is_detail=True, marks_tree_limit=True
)
BOTH_TREE_COUNTS = ComparisonColumn(
    "Trees", _format_both_tree_counts, is_detail=True, marks_tree_limit=True
)
FIT_SECONDS = ComparisonColumn(
    "Fit s", lambda _, row: formatting.format_significant(row.group.mean_fit_seconds)
)
LOSS = ComparisonColumn("Logloss", _format_loss)
REFERENCE_LOSS = ComparisonColumn("Reference", _format_reference_loss)
PUBLISHED_LOSS = ComparisonColumn("Paper", _format_published_loss)
CHANGE = ComparisonColumn("Δ %", _format_change)
INTERVAL = ComparisonColumn(formatting.format_interval_heading, _format_interval)
PUBLISHED_CHANGE = ComparisonColumn("Paper Δ", _format_published_change)
ZERO_ONE_CHANGE = ComparisonColumn("0-1 Δ %", _format_zero_one_change, is_detail=True)
PUBLISHED_ZERO_ONE_CHANGE = ComparisonColumn(
    "Paper 0-1", _format_published_zero_one_change, is_detail=True
)
PAPER_P_VALUE = _create_paired_test_column("Paper's test", "logloss", compute_paper_p_value)
MCNEMAR_P_VALUE = _create_paired_test_column("McNemar p", "zero_one", compute_mcnemar_p_value)
P_VALUE = ComparisonColumn("p", _format_p_value, is_detail=True)
ADJUSTED_P_VALUE = ComparisonColumn("Holm p", _format_adjusted_p_value, is_detail=True)
VERDICT = ComparisonColumn("Verdict", _format_verdict)

CHANGE_COLUMNS = (CHANGE, INTERVAL, PUBLISHED_CHANGE)
TEST_COLUMNS = (P_VALUE, ADJUSTED_P_VALUE, VERDICT)
ABLATION_COLUMNS = (*CHANGE_COLUMNS, *TEST_COLUMNS, ZERO_ONE_CHANGE, PUBLISHED_ZERO_ONE_CHANGE)
