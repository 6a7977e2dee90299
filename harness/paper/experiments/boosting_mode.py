"""The paper's Table 3: Plain against Ordered boosting."""

from collections.abc import Iterator

from harness.models.registry import BOOSTING_MODES
from harness.paper.experiments.base import columns
from harness.paper.experiments.base.ablation import Ablation
from harness.paper.experiments.base.comparisons import ComparisonRow, Comparisons
from harness.paper.experiments.base.planning import PlannedFit, Planner
from harness.paper.experiments.base.results import ExperimentResults
from harness.paper.published import get_published_values
from harness.reporting.document import Block, Paragraph

MODE_COLUMNS = (
    columns.BOTH_TREE_COUNTS,
    columns.REFERENCE_LOSS.with_heading("Ordered"),
    columns.LOSS.with_heading("Plain"),
)


class BoostingModeAblation(Ablation):
    title = "Plain against Ordered boosting"

    def plan_fits(self, planner: Planner) -> Iterator[PlannedFit]:
        for dataset in planner.datasets:
            for model, support in planner.select_ordered_boosting_models(self.models).items():
                for mode in BOOSTING_MODES:
                    settings = support.mode_settings[mode]
                    yield from planner.plan_ablation_fits(dataset, model, mode, settings)

    def build_section(self, results: ExperimentResults) -> list[Block]:
        rows = [
            ComparisonRow(
                dataset,
                results.get_plot_style(model),
                results.get_group(dataset, model, "plain"),
                results.get_group(dataset, model, "ordered"),
                get_published_values("boosting_mode", dataset.name, "plain"),
            )
            for dataset in results.datasets
            for model in results.models
        ]
        comparisons = Comparisons(results, rows)
        return [
            Paragraph(
                "Plain boosting computes each row's gradient with a model trained on that row; "
                "Ordered boosting uses a supporting model trained on earlier rows only. Both use "
                f"ordered target statistics here. {comparisons.summarize_verdicts('Plain is')}"
            ),
            comparisons.build_table(
                "boosting_mode",
                "Test logloss in each mode, and Plain's change against Ordered (the paper's "
                "Table 3). Trees are Ordered / Plain.",
                "Model",
                [*MODE_COLUMNS, *columns.ABLATION_COLUMNS],
            ),
        ]
