"""The paper's Figure 2: Plain against Ordered boosting on subsamples of the training set."""

import math
from collections.abc import Iterator
from typing import Annotated

from pydantic import Field

from harness.datasets.dataset import DatasetInfo
from harness.models.registry import BOOSTING_MODES, BoostingMode
from harness.paper.experiments.base import columns
from harness.paper.experiments.base.ablation import Ablation
from harness.paper.experiments.base.comparisons import ComparisonRow, Comparisons
from harness.paper.experiments.base.planning import PlannedFit, Planner
from harness.paper.experiments.base.results import ExperimentResults
from harness.paper.experiments.boosting_mode import MODE_COLUMNS
from harness.reporting.document import Block, Figure, Paragraph
from harness.reporting.figures import Series, plot_curves
from harness.stats.estimate import Estimate


class DatasetSize(Ablation):
    fractions: Annotated[tuple[Annotated[float, Field(gt=0, le=1)], ...], Field(min_length=1)]
    min_row_count: Annotated[int, Field(ge=20, alias="fewest_rows")]
    extra_seeds_below: Annotated[float, Field(ge=0, le=1)]

    title = "Training set size"
    requirements = f"a sample of at least fewest_rows rows, and {Ablation.requirements}"

    def plan_fits(self, planner: Planner) -> Iterator[PlannedFit]:
        for dataset in planner.datasets:
            n_train = dataset.info.n_train
            full_size = min(n_train, planner.config.max_train_rows or n_train)
            sizes = {round(fraction * full_size) for fraction in self.fractions}
            for model, support in planner.select_ordered_boosting_models(self.models).items():
                for size in sorted(size for size in sizes if size >= self.min_row_count):
                    seed_multiplier = max(1, math.ceil(self.extra_seeds_below * full_size / size))
                    for mode in BOOSTING_MODES:
                        yield from planner.plan_ablation_fits(
                            dataset,
                            model,
                            _format_variant(mode, size),
                            support.mode_settings[mode],
                            seed_multiplier=seed_multiplier,
                            # With None, the full-size fits have the other ablations' keys.
                            train_rows=None if size == full_size else size,
                        )

    def build_section(self, results: ExperimentResults) -> list[Block]:
        rows = [
            ComparisonRow(
                dataset,
                results.get_plot_style(model, f"{size:,}"),
                results.get_group(dataset, model, _format_variant("plain", size)),
                results.get_group(dataset, model, _format_variant("ordered", size)),
            )
            for dataset in results.datasets
            for model in results.models
            for size in _list_sample_sizes(results, dataset)
        ]
        comparisons = Comparisons(results, rows)
        panels = {
            dataset.display_label: [
                Series.from_estimates(
                    results.get_plot_style(model),
                    estimate_changes_by_size(results, dataset, model),
                    results.alpha,
                )
                for model in results.models
            ]
            for dataset in results.datasets
        }
        return [
            Paragraph(
                "Prediction shift should decrease with the number of rows, so Plain's excess loss "
                "should be largest on small samples. Each seed draws its own stratified samples of "
                "the training set, and small samples get more seeds because their variance is "
                "higher. The test rows stay the same. " + comparisons.summarize_verdicts("Plain is")
            ),
            Figure(
                "dataset_size",
                "Plain's logloss against Ordered's by training rows, with intervals (the paper's "
                "Figure 2, whose points are not published). Above zero, Ordered is better.",
                plot_curves(panels, "Training rows", "Δ logloss, %", log_x=True, zero_line=True),
            ),
            comparisons.build_table(
                "dataset_size",
                "Test logloss by training rows, and Plain's change against Ordered. Trees are "
                "Ordered / Plain.",
                "Model, rows",
                [*MODE_COLUMNS, *columns.CHANGE_COLUMNS, *columns.TEST_COLUMNS],
            ),
        ]


def estimate_changes_by_size(
    results: ExperimentResults, dataset: DatasetInfo, model: str
) -> dict[int, Estimate]:
    """Return Plain's change of logloss against Ordered in percent, by ascending sample size."""
    changes = {
        size: results.estimate_variant_change(
            dataset, model, _format_variant("plain", size), _format_variant("ordered", size)
        )
        for size in _list_sample_sizes(results, dataset)
    }
    return {size: change for size, change in changes.items() if change}


def _format_variant(mode: BoostingMode, size: int) -> str:
    return f"{mode} {size}"


def _parse_sample_size(variant: str) -> int:
    _, size = variant.split()
    return int(size)


def _list_sample_sizes(results: ExperimentResults, dataset: DatasetInfo) -> list[int]:
    fits = (fit for fit in results.record.fits if fit.dataset == dataset.name)
    return sorted({_parse_sample_size(fit.variant) for fit in fits})
