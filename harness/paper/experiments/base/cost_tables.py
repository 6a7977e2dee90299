"""Tables of the time and memory that fitting and tuning used."""

from harness.models.registry import N_ESTIMATORS
from harness.paper.experiments.base.columns import format_tree_count
from harness.paper.experiments.base.results import ExperimentResults, FitGroup
from harness.reporting.document import Span, Table, Text
from harness.reporting.formatting import (
    MISSING_CELL,
    format_count,
    format_number,
    format_significant,
)
from harness.tuning.result import TuningResult

BYTES_PER_MEGABYTE = 1e6


def build_cost_table(results: ExperimentResults, name: str, reference: str) -> Table:
    """Return the mean cost of a fit by dataset and model, with speeds relative to `reference`."""
    rows: list[list[Text]] = [
        [
            dataset.display_label,
            results.get_label(model),
            *_format_costs(
                results.get_group(dataset, model), results.get_group(dataset, reference)
            ),
        ]
        for dataset in results.datasets
        for model in results.order_models(first=reference)
    ]
    caption = (
        f"The cost of one fit, with {format_count(results.run.threads, 'thread')}. Speed is "
        f"relative to {results.get_label(reference)}, and memory is the peak increase in the "
        "process's memory use."
    )
    cost_headings = ["Trees", "Fit s", "Speed ×", "Predict s", "Memory MB", "Model MB"]
    return Table(name, caption, ["Dataset", "Model", *cost_headings], rows, is_grouped=True)


def build_tuning_table(results: ExperimentResults) -> list[Table]:
    """Return the table of tuning results, as a list that is empty if no trial was run."""
    rows = [
        _build_tuning_row(results, tuning_result)
        for tuning_result in results.record.tuning_results
        if tuning_result.trials
    ]
    headings = ["Dataset", "Model", "Trials", "Seconds", "CV logloss", "Trees", "Chosen settings"]
    caption = "Tuning within the training set. Every model had the same budget."
    widths = [0] * (len(headings) - 1) + [1]
    return (
        [Table("tuning", caption, headings, rows, is_grouped=True, widths=widths)] if rows else []
    )


def _format_costs(group: FitGroup, reference: FitGroup) -> list[Span]:
    return [
        format_tree_count(group),
        format_significant(group.mean_fit_seconds),
        format_number(group.compute_speedup(reference), ".1f"),
        format_number(group.compute_mean(lambda result: result.predict_seconds), ".3f"),
        _format_megabytes(group.compute_mean(lambda result: result.peak_memory_bytes)),
        _format_megabytes(group.compute_mean(lambda result: result.model_bytes)),
    ]


def _format_megabytes(byte_count: float | None) -> Span:
    if byte_count is None:
        return MISSING_CELL
    return format_number(byte_count / BYTES_PER_MEGABYTE, ",.1f")


def _build_tuning_row(results: ExperimentResults, tuning_result: TuningResult) -> list[Text]:
    settings_text = ", ".join(
        f"{name} {value:.3g}" if isinstance(value, float) else f"{name} {value}"
        for name, value in tuning_result.settings.items()
        if name != N_ESTIMATORS
    )
    settings_cell: list[str | Span] = [settings_text or "defaults"]
    if tuning_result.reached_tree_limit:
        settings_cell = [Span("The best tree count is at the limit.", "error"), " ", *settings_cell]
    return [
        results.run.datasets[tuning_result.dataset].display_label,
        results.get_label(tuning_result.model),
        format_number(tuning_result.trials, "d"),
        format_significant(tuning_result.seconds),
        format_number(tuning_result.validation_loss),
        format_number(tuning_result.settings.get(N_ESTIMATORS), ",d"),
        settings_cell if tuning_result.is_usable else MISSING_CELL,
    ]
