"""The paper's Tables 9 and 10: every library on the same pre-encoded table."""

from collections.abc import Iterator
from typing import NamedTuple

from harness.config import Settings
from harness.models.registry import Library
from harness.paper.experiments.base import columns
from harness.paper.experiments.base.ablation import CATEGORICAL_REQUIREMENTS, Ablation
from harness.paper.experiments.base.comparisons import ComparisonRow, Comparisons, build_model_rows
from harness.paper.experiments.base.planning import PlannedFit, Planner
from harness.paper.experiments.base.results import ExperimentResults
from harness.paper.published import get_published_values
from harness.reporting.document import Block, Paragraph
from harness.reporting.formatting import format_estimate, format_list
from harness.stats.estimate import average_estimates

# The categorical encoding of each Ordered variant.
ORDERED_ENCODINGS = {"independent": "ordered_statistic", "aligned": "aligned_ordered_statistic"}
TABLE_COLUMNS = (columns.TREE_COUNT, columns.LOSS, *columns.ABLATION_COLUMNS)


class EncodedVariant(NamedTuple):
    name: str
    settings: Settings
    encoding: str


class RawSetting(Ablation):
    settings: dict[str, Settings]  # by library

    title = "All libraries on one encoded table"
    requirements = CATEGORICAL_REQUIREMENTS

    def plan_fits(self, planner: Planner) -> Iterator[PlannedFit]:
        for dataset in planner.categorical_datasets:
            for model in planner.select_models(self.models):
                library = planner.get_library(model)
                base_config = planner.create_ablation_estimator_config(
                    model, self.settings.get(library.name)
                )
                for variant in _list_variants(library):
                    encoded = base_config.model_copy(update={"categoricals": variant.encoding})
                    yield from planner.plan_ablation_fits(
                        dataset, model, variant.name, variant.settings, base_config=encoded
                    )

    def build_section(self, results: ExperimentResults) -> list[Block]:
        return [*_build_library_blocks(results), *_build_permutation_blocks(results)]

    def list_deviations(self, results: ExperimentResults) -> list[str]:
        return [
            *super().list_deviations(results),
            "The raw setting runs on the CPU, with matching settings for all libraries. The paper "
            "ran CatBoost on a GPU there, and tuned each library.",
        ]


def _list_variants(library: Library) -> list[EncodedVariant]:
    variants = [EncodedVariant("plain", library.get_mode_settings("plain"), "ordered_statistic")]
    if support := library.ordered_boosting:
        settings = support.mode_settings["ordered"] | support.row_order_settings
        variants += [
            EncodedVariant(name, settings, encoding) for name, encoding in ORDERED_ENCODINGS.items()
        ]
    return variants


def _build_library_blocks(results: ExperimentResults) -> list[Block]:
    reference = results.models[0]
    label = results.get_label(reference)
    comparisons = Comparisons(results, build_model_rows(results, reference, "raw_setting", "plain"))
    return [
        Paragraph(
            "Here every categorical column is replaced by one ordered target statistic before "
            "training, the same for all libraries, so that only their trees and their boosting "
            "differ. " + comparisons.summarize_verdicts(f"Against {label}, the others are")
        ),
        comparisons.build_table(
            "raw_setting",
            f"Plain boosting on the encoded table, against {label} (the paper's Table 9).",
            "Model",
            TABLE_COLUMNS,
        ),
    ]


def _build_permutation_blocks(results: ExperimentResults) -> list[Block]:
    rows = [
        ComparisonRow(
            dataset,
            results.get_plot_style(model, variant),
            results.get_group(dataset, model, variant),
            results.get_group(dataset, model, "plain"),
            get_published_values("raw_setting", dataset.name, variant),
        )
        for dataset in results.datasets
        for model in results.models
        if results.get_library(model).ordered_boosting
        for variant in ORDERED_ENCODINGS
    ]
    if not rows:
        return []
    comparisons = Comparisons(results, rows)
    return [
        Paragraph(
            "The paper argues that Ordered boosting must use the permutation of the target "
            "statistics (aligned), and not an independent one. "
            + comparisons.summarize_verdicts("Against Plain, Ordered is")
            + _summarize_alignment_effect(results)
        ),
        comparisons.build_table(
            "raw_permutations",
            "Ordered boosting on the encoded table, against the same model's Plain mode "
            "(the paper's Table 10).",
            "Permutation",
            TABLE_COLUMNS,
        ),
    ]


def _summarize_alignment_effect(results: ExperimentResults) -> str:
    means = []
    for model in results.models:
        changes = [
            change
            for dataset in results.datasets
            if (change := results.estimate_variant_change(dataset, model, "aligned", "independent"))
        ]
        if changes:
            mean = format_estimate(average_estimates(changes), results.alpha)
            means.append(f"{mean} for {results.get_label(model)}")
    return f"On average, aligned differs from independent by {format_list(means)}." if means else ""
