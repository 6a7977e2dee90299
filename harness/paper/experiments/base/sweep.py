"""Ablations that sweep one integer parameter, and compare each value with the smallest."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Annotated, ClassVar

from pydantic import AfterValidator, Field, PositiveInt

from harness.config import Settings
from harness.datasets.dataset import Dataset, DatasetInfo
from harness.models.registry import OrderedBoostingSupport
from harness.paper.experiments.base import columns
from harness.paper.experiments.base.ablation import Ablation
from harness.paper.experiments.base.comparisons import ComparisonRow, Comparisons
from harness.paper.experiments.base.planning import PlannedFit, Planner
from harness.paper.experiments.base.results import ExperimentResults
from harness.reporting.document import Block, Figure, Paragraph
from harness.reporting.figures import PAPER_STYLE, Series, plot_curves
from harness.reporting.formatting import format_count
from harness.stats.estimate import Estimate, average_estimates


class ParameterSweep(Ablation):
    """A sweep over `values`. The variant of each fit is its value as a string."""

    values: Annotated[
        tuple[PositiveInt, ...],
        Field(min_length=2),
        AfterValidator(lambda values: tuple(sorted(set(values)))),
    ]

    file_stem: ClassVar[str]  # of the table's CSV file and the figure's SVG file
    symbol: ClassVar[str]  # the paper's symbol for the parameter
    axis_label: ClassVar[str]
    introduction: ClassVar[str]
    published_changes: ClassVar[dict[int, float]]  # mean change of logloss against 1, in percent

    @abstractmethod
    def make_settings(self, support: OrderedBoostingSupport, value: int) -> Settings:
        """Return the library settings that set the parameter to `value`."""

    def select_datasets(self, planner: Planner) -> list[Dataset]:
        return planner.datasets

    def plan_fits(self, planner: Planner) -> Iterator[PlannedFit]:
        for dataset in self.select_datasets(planner):
            for model, support in planner.select_ordered_boosting_models(self.models).items():
                for value in self.values:
                    settings = self.make_settings(support, value)
                    yield from planner.plan_ablation_fits(dataset, model, str(value), settings)

    def build_section(self, results: ExperimentResults) -> list[Block]:
        rows = [
            ComparisonRow(
                dataset,
                results.get_plot_style(model, self._format_value(value)),
                results.get_group(dataset, model, str(value)),
                results.get_group(dataset, model, str(self.values[0])),
            )
            for dataset in results.datasets
            for model in results.models
            for value in self.values
        ]
        comparisons = Comparisons(results, rows)
        reference_label = self._format_value(self.values[0])
        summary = comparisons.summarize_verdicts(f"Against {reference_label}, a larger value is")
        return [
            Paragraph(f"{self.introduction} {summary}"),
            self._build_figure(results, reference_label),
            comparisons.build_table(
                self.file_stem,
                f"Test loss by {self.symbol}, and its change against {reference_label}.",
                "Variant",
                [columns.TREE_COUNT, columns.FIT_SECONDS, columns.LOSS, *columns.ABLATION_COLUMNS],
            ),
        ]

    def _format_value(self, value: int) -> str:
        return f"{self.symbol} = {value}"

    def _build_figure(self, results: ExperimentResults, reference_label: str) -> Figure:
        panels = {
            dataset.display_label: self._build_series(results, [dataset])
            for dataset in results.datasets
        }
        caption = f"Change of logloss against {reference_label}, with intervals. Lower is better."
        if (datasets := results.paper_datasets) and self.values[0] == 1:
            published_series = Series(
                PAPER_STYLE.with_label("The paper's mean"),
                [1, *self.published_changes],
                [0, *self.published_changes.values()],
            )
            title = f"Mean of {len(datasets)}" if len(datasets) > 1 else datasets[0].display_label
            panels[title] = [*self._build_series(results, datasets), published_series]
            caption += (
                " The paper's curve is a mean over all of its datasets; the curve beside it covers "
                f"{format_count(len(datasets), 'dataset')} of those."
            )
        svg = plot_curves(
            panels, self.axis_label, "Δ logloss, %", x_ticks=self.values, zero_line=True
        )
        return Figure(self.file_stem, caption, svg)

    def _build_series(
        self, results: ExperimentResults, datasets: Sequence[DatasetInfo]
    ) -> list[Series]:
        series = []
        for model in results.models:
            changes = {
                value: change
                for value in self.values
                if (change := estimate_mean_change(results, datasets, model, value, self.values[0]))
            }
            style = results.get_plot_style(model)
            series.append(Series.from_estimates(style, changes, results.alpha))
        return series


def estimate_mean_change(
    results: ExperimentResults,
    datasets: Sequence[DatasetInfo],
    model: str,
    value: int,
    reference_value: int,
) -> Estimate | None:
    """Return the change of logloss from `reference_value` to `value`, averaged over `datasets`.

    The unit is percent. The result is None unless every dataset has results for both values.
    """
    changes = []
    for dataset in datasets:
        change = results.estimate_variant_change(dataset, model, str(value), str(reference_value))
        if change is None:
            return None
        changes.append(change)
    return average_estimates(changes) if changes else None
