"""The score table and the cost table of a comparison."""

from collections.abc import Sequence

from harness.compare.metric_labels import CLASSIFICATION_HEADINGS, LOSS_LABELS, REGRESSION_HEADINGS
from harness.compare.ranking import ModelRanking, compute_strictest_alpha
from harness.compare.training import SplitEvaluation
from harness.config import Config
from harness.datasets.task import Task
from harness.execution.resources import get_threads_per_fit
from harness.reporting.document import Span, Table, Text
from harness.reporting.formatting import (
    MISSING_CELL,
    format_change,
    format_count,
    format_interval,
    format_interval_heading,
    format_number,
    format_p_value,
    format_significant,
    format_verdict,
)
from harness.stats.verdicts import HypothesisResult


def build_scores_table(rankings: Sequence[ModelRanking], task: Task, config: Config) -> Table:
    """Return each model's mean metrics and its test against the best; failed models are last."""
    alpha = config.statistics.alpha
    metric_headings = REGRESSION_HEADINGS if task is Task.REGRESSION else CLASSIFICATION_HEADINGS
    numeric_headings = [*metric_headings.values(), "Change %", format_interval_heading(alpha), "p"]
    rows: list[list[Text]] = [
        [
            ranking.label,
            *(_format_metric(ranking.means[name], task) for name in metric_headings),
            *_format_test_cells(
                ranking.test_result, alpha, compute_strictest_alpha(rankings, alpha)
            ),
        ]
        for ranking in rankings
    ]
    ranked_models = {ranking.model for ranking in rankings}
    missing_cells = [MISSING_CELL] * len(numeric_headings)
    rows += [
        [config.model[model].label, *missing_cells, Span("failed", "error")]
        for model in config.models
        if model not in ranked_models
    ]
    note = (
        f"Change is in {LOSS_LABELS[task.loss_name]}, against the best model. p is adjusted by "
        "Holm's method over all pairs of models; the intervals are not. ± is the minimum "
        "detectable change."
    )
    headings = ["Model", *numeric_headings, "Verdict"]
    return Table("scores", "Mean scores on the test rows", headings, rows, [note])


def build_costs_table(
    rankings: Sequence[ModelRanking], evaluations: Sequence[SplitEvaluation], config: Config
) -> Table:
    """Return each model's mean time, memory and size, and its search cost if any was tuned."""
    headings = ["Model", "Fit s", "Predict µs/row", "Peak memory MB", "Model kB", "Rounds"]
    rows = [[ranking.label, *_format_cost_cells(ranking)] for ranking in rankings]
    if any(evaluation.tuning for evaluation in evaluations):
        headings += ["Trials", "Search s"]
        for row, ranking in zip(rows, rankings, strict=True):
            row.extend(_format_search_cells(ranking, evaluations))
    caption = f"Mean cost of one fit, on {format_count(get_threads_per_fit(config), 'thread')}"
    note = (
        "Times include encoding, early stopping and the refit, and other fits may have run "
        "concurrently. In a round, our estimator grows one tree for each ensemble member. "
        "Peak memory is the increase in the process's resident memory during the fit."
    )
    return Table("costs", caption, headings, rows, [note])


def _format_metric(value: float, task: Task) -> Span:
    """Regression metrics have the target's scale, so they get significant digits."""
    return format_significant(value, 4) if task is Task.REGRESSION else format_number(value)


def _format_test_cells(
    test_result: HypothesisResult | None, alpha: float, strictest_alpha: float
) -> list[Text]:
    if test_result is None:
        return ["", "", "", Span("best", "success")]
    return [
        format_change(test_result.change.value),
        format_interval(test_result.change, alpha),
        format_p_value(test_result.adjusted_p_value),
        format_verdict(test_result.verdict, test_result.change, strictest_alpha),
    ]


def _format_cost_cells(ranking: ModelRanking) -> list[Text]:
    mean_test_rows = sum(len(result.targets) for result in ranking.results) / len(ranking.results)
    return [
        format_significant(ranking.fit_seconds, 2),
        format_significant(1e6 * ranking.means["predict_seconds"] / mean_test_rows, 2),
        format_number(ranking.means["peak_memory_bytes"] / 1e6, ",.0f"),
        format_significant(ranking.means["model_bytes"] / 1e3, 2),
        format_number(ranking.means["n_trees"], ",.0f"),
    ]


def _format_search_cells(
    ranking: ModelRanking, evaluations: Sequence[SplitEvaluation]
) -> list[Text]:
    tunings = [
        evaluation.tuning
        for evaluation in evaluations
        if evaluation.model == ranking.model and evaluation.tuning
    ]
    n_splits = len(ranking.results)
    return [
        format_number(sum(tuning.trials for tuning in tunings) / n_splits, ".1f"),
        format_number(sum(tuning.seconds for tuning in tunings) / n_splits, ",.1f"),
    ]
