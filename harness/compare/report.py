"""Assemble the report of a comparison. It holds names and aggregates, and no row of the table."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from harness.compare.calibration import build_calibration_figure
from harness.compare.configuration import CONSTANT_MODEL
from harness.compare.metric_labels import LOSS_LABELS
from harness.compare.overview import build_columns_table, describe_task, format_diagnostic
from harness.compare.ranking import ModelRanking, rank_models
from harness.compare.recommendation import format_recommendation, select_recommended_model
from harness.compare.refit_snippet import build_refit_blocks
from harness.compare.tables import build_costs_table, build_scores_table
from harness.compare.training import SplitEvaluation
from harness.config import Config
from harness.datasets.user_table.loading import UserTable
from harness.execution.resources import get_threads_per_fit
from harness.execution.result import FitFailure
from harness.reporting.document import (
    Block,
    Bullets,
    Document,
    Figure,
    Heading,
    Paragraph,
    Span,
    Table,
    Text,
)
from harness.reporting.figures import ForestRow, PlotStyle, plot_forest
from harness.reporting.formatting import format_count, format_list
from harness.reporting.provenance import Provenance
from harness.tabular.options import Diagnostic, TableOptions

MAX_PLOTTED_CHANGE_PERCENT = 50  # a larger change would compress the axis for the other models
TUNING_DESCRIPTIONS = {
    "published": "A model with early stopping selects its tree count on a validation set taken "
    "from the training set, and ours on its internal folds. Each then trains on the whole "
    "training set, unless a warning above says otherwise.",
    "defaults": "Each booster's tree count was cross-validated within each training set.",
    "search": "Settings were searched by cross-validation within each training set, separately "
    "for each split.",
}


@dataclass(frozen=True)
class ComparisonReport:
    """The results of a comparison, and the content that the terminal and the report files show."""

    table: UserTable
    options: TableOptions
    evaluations: Sequence[SplitEvaluation]
    config: Config

    @cached_property
    def rankings(self) -> list[ModelRanking]:
        return rank_models(self.evaluations, self.table.dataset, self.config)

    @cached_property
    def scores_table(self) -> Table:
        return build_scores_table(self.rankings, self.table.dataset.task, self.config)

    @cached_property
    def costs_table(self) -> Table:
        return build_costs_table(self.rankings, self.evaluations, self.config)

    @cached_property
    def recommendation_lines(self) -> list[Text]:
        """The headline, and then its details."""
        loss_name = self.table.dataset.task.loss_name
        return format_recommendation(self.rankings, loss_name, self.config.statistics)

    @cached_property
    def failure_lines(self) -> list[Text]:
        """One line per model and failure reason, with the affected splits."""
        split_numbers: dict[tuple[str, str], list[str]] = defaultdict(list)
        for evaluation in self.evaluations:
            if (reason := _describe_failure(evaluation)) is not None:
                split_numbers[evaluation.model, reason].append(str(evaluation.split + 1))
        return [
            [
                Span("Failed:", "error"),
                f" {self.config.model[model].label} on split {format_list(numbers)}: {reason}",
            ]
            for (model, reason), numbers in split_numbers.items()
        ]

    @cached_property
    def warning_lines(self) -> list[Text]:
        """The failures, and then the warnings about the models' settings and about the table."""
        return [
            *self.failure_lines,
            *map(format_diagnostic, self._list_unequal_conditions()),
            *self._format_diagnostics(is_warning=True),
        ]

    def build_document(self, provenance: Provenance) -> Document:
        """Return the document that is rendered to report.md and report.pdf."""
        dataset = self.table.dataset
        headline, *details = self.recommendation_lines
        versions = (result.versions for ranking in self.rankings for result in ranking.results)
        blocks: list[Block] = [
            Heading("Recommendation"),
            Paragraph(headline),
            *_build_bullets([*details, *self.warning_lines]),
            Heading("Scores"),
            self.scores_table,
            *self._build_ranking_blocks(),
            Heading("The table"),
            Paragraph(describe_task(self.table)),
            *_build_bullets(self._format_diagnostics(is_warning=False)),
            build_columns_table(self.table),
            Heading("Method"),
            Paragraph(self._describe_method()),
            provenance.build_table(versions, get_threads_per_fit(self.config)),
        ]
        subtitle = (
            f"Predicting {self.table.target_name}: {dataset.task}, {self._format_split_count()}"
        )
        return Document(f"Which model for {dataset.label}?", subtitle, blocks)

    def _build_ranking_blocks(self) -> list[Block]:
        """Return the figures and sections that need at least one model without failures."""
        if not self.rankings:
            return []
        dataset = self.table.dataset
        blocks: list[Block] = []
        if forest_plot := self._build_forest_plot():
            blocks.append(forest_plot)
        blocks += [Heading("Cost"), self.costs_table]
        if calibration := build_calibration_figure(self.rankings, dataset.task, self.config):
            blocks += [Heading("Calibration"), calibration]
        if recommended := select_recommended_model(self.rankings):
            blocks.append(Heading("Refitting"))
            blocks += build_refit_blocks(recommended, dataset, self.options, self.config)
        return blocks

    def _build_forest_plot(self) -> Figure | None:
        rows = [
            ForestRow(
                PlotStyle.from_spec(self.config.model[ranking.model]),
                change.value,
                change.compute_interval(self.config.statistics.alpha),
            )
            for ranking in self.rankings
            if ranking.test_result and ranking.model != CONSTANT_MODEL
            if (change := ranking.test_result.change).value < MAX_PLOTTED_CHANGE_PERCENT
        ]
        if not rows:
            return None
        loss_label = LOSS_LABELS[self.table.dataset.task.loss_name]
        svg = plot_forest({f"Against {self.rankings[0].label}": rows}, f"Change in {loss_label}, %")
        caption = "Each model's change in loss against the best, with its confidence interval."
        note = (
            f"The constant baseline, and any model that is over {MAX_PLOTTED_CHANGE_PERCENT}% "
            "worse, is omitted."
        )
        return Figure("differences", caption, svg, [note])

    def _describe_method(self) -> str:
        config = self.config
        description = (
            f"All models use the same {self._format_split_count()}, "
            f"{self.table.dataset.split_label}. {TUNING_DESCRIPTIONS[config.tuning.method]} "
            "No fit uses its test rows. Differences are paired by split, and their standard error "
            "has Nadeau and Bengio's correction, because the training sets overlap. A model is "
            "equivalent to the best if two one-sided tests put its loss within "
            f"{config.statistics.margin_percent:g}% of it."
        )
        if config.max_trees:
            description += f" Fits were capped at {config.max_trees:,} trees."
        if config.max_train_rows:
            description += f" Fits were capped at {config.max_train_rows:,} training rows."
        return description

    def _list_unequal_conditions(self) -> list[Diagnostic]:
        """Return a warning for each model whose own settings give it other rows or threads."""
        tuned_models = {evaluation.model for evaluation in self.evaluations if evaluation.tuning}
        threads, messages = get_threads_per_fit(self.config), []
        for ranking in self.rankings:
            stopping = self.config.model[ranking.model].stopping
            if stopping and not stopping.refit and ranking.model not in tuned_models:
                messages.append(
                    f"{ranking.label} trains on only {1 - stopping.validation_fraction:.0%} of "
                    "the training rows, because its stopping.refit is false."
                )
            if (n_jobs := ranking.results[0].settings.get("n_jobs", threads)) != threads:
                messages.append(
                    f"{ranking.label} sets n_jobs={n_jobs} where threads={threads}, so its times "
                    "are not comparable."
                )
        return [Diagnostic(message, is_warning=True) for message in messages]

    def _format_diagnostics(self, *, is_warning: bool) -> list[Text]:
        return [
            format_diagnostic(diagnostic)
            for diagnostic in self.table.diagnostics
            if diagnostic.is_warning == is_warning
        ]

    def _format_split_count(self) -> str:
        return format_count(len({evaluation.split for evaluation in self.evaluations}), "split")


def _describe_failure(evaluation: SplitEvaluation) -> str | None:
    """Return why the final fit or a search trial failed, or None if neither did."""
    if isinstance(evaluation.outcome, FitFailure):
        return evaluation.outcome.reason
    if evaluation.tuning and evaluation.tuning.failure:
        return f"a trial of its search, which continued without it: {evaluation.tuning.failure}"
    return None


def _build_bullets(items: Sequence[Text]) -> list[Block]:
    return [Bullets(items)] if items else []
