"""The paper's Table 4: greedy, holdout and leave-one-out against ordered target statistics."""

from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import Field

from harness.models.registry import Library
from harness.paper.experiments.base import columns
from harness.paper.experiments.base.ablation import CATEGORICAL_REQUIREMENTS, Ablation
from harness.paper.experiments.base.comparisons import ComparisonRow, Comparisons
from harness.paper.experiments.base.planning import PlannedFit, Planner
from harness.paper.experiments.base.results import ExperimentResults
from harness.paper.published import get_published_values
from harness.reporting.document import Block, Paragraph

STATISTIC_LABELS = {
    "ordered": "Ordered",
    "greedy": "Greedy",
    "holdout": "Holdout",
    "leave_one_out": "Leave-one-out",
}


class TargetStatistics(Ablation):
    statistics: Annotated[
        tuple[Literal["greedy", "holdout", "leave_one_out"], ...], Field(min_length=1)
    ]

    title = "Target statistics"
    requirements = CATEGORICAL_REQUIREMENTS

    @property
    def variants(self) -> list[str]:
        """The reference statistic, then the distinct `statistics`."""
        return list(dict.fromkeys(("ordered", *self.statistics)))

    def plan_fits(self, planner: Planner) -> Iterator[PlannedFit]:
        for dataset in planner.categorical_datasets:
            setting_names = planner.select_capable_models(self.models, _get_statistic_setting)
            for model, setting_name in setting_names.items():
                for statistic in self.variants:
                    settings = {setting_name: statistic}
                    yield from planner.plan_ablation_fits(dataset, model, statistic, settings)

    def build_section(self, results: ExperimentResults) -> list[Block]:
        comparisons = Comparisons(results, self._build_rows(results))
        summary = comparisons.summarize_verdicts("Against ordered statistics, the others are")
        return [
            Paragraph(
                "A target statistic replaces a category by the mean label of some of its rows: all "
                "of them (greedy), a held-out subset (holdout), all but the row itself "
                "(leave-one-out), or those before it in a permutation (ordered). Only our engine "
                "implements all four. Early stopping ends a variant with target leakage sooner, "
                f"which hides part of its excess loss. {summary}"
            ),
            comparisons.build_table(
                "target_statistics",
                "Test loss by statistic in Ordered mode, and its change against ordered "
                "statistics (the paper's Table 4).",
                "Statistic",
                [columns.TREE_COUNT, columns.LOSS, *columns.ABLATION_COLUMNS],
            ),
            *comparisons.build_forest_plot(
                "target_statistics",
                "Each statistic against ordered statistics, with intervals.",
                "Δ logloss against ordered statistics, %",
            ),
        ]

    def _build_rows(self, results: ExperimentResults) -> Iterator[ComparisonRow]:
        for dataset in results.datasets:
            for model in results.models:
                style = results.get_plot_style(model)
                prefix = f"{style.label}, " if len(results.models) > 1 else ""
                for statistic in self.variants:
                    yield ComparisonRow(
                        dataset,
                        style.with_label(prefix + STATISTIC_LABELS[statistic]),
                        results.get_group(dataset, model, statistic),
                        results.get_group(dataset, model, "ordered"),
                        get_published_values("target_statistics", dataset.name, statistic),
                    )


def _get_statistic_setting(library: Library) -> str | None:
    return library.ordered_boosting.target_statistic_setting if library.ordered_boosting else None
