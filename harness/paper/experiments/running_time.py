"""The paper's Table 6: training time per tree on a dense table."""

from collections.abc import Iterator
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import AfterValidator, Field, PositiveInt

from harness.config import Settings
from harness.datasets.dataset import Dataset
from harness.datasets.synthetic import SYNTHETIC_DATASET_NAME, generate_dense_dataset
from harness.models.estimator_config import EstimatorConfig
from harness.models.registry import BOOSTING_MODES, N_ESTIMATORS, BoostingMode, Library
from harness.paper.experiments.base.experiment import Experiment, ModelNames
from harness.paper.experiments.base.planning import PlannedFit, Planner
from harness.paper.experiments.base.results import ExperimentResults
from harness.paper.published import PUBLISHED_RESULTS
from harness.reporting import formatting
from harness.reporting.document import Block, Paragraph, Span, Table, Text
from harness.reporting.formatting import MISSING_CELL
from harness.stats.estimate import Estimate
from harness.stats.verdicts import adjust_p_values


class TimedModel(NamedTuple):
    """A model in one boosting mode: a row of the table."""

    model: str
    mode: BoostingMode

    def get_published_seconds(self) -> float | None:
        """Return the paper's seconds per tree, or None if it did not time this model."""
        return PUBLISHED_RESULTS["running_time"].get(self.model, {}).get(self.mode)


def _require_ascending(tree_counts: tuple[int, int]) -> tuple[int, int]:
    first, second = tree_counts
    if first >= second:
        raise ValueError("the first count must be the smaller")
    return tree_counts


class RunningTime(Experiment):
    models: ModelNames
    dataset: str
    row_count: Annotated[int, Field(ge=100, alias="rows")]
    column_count: Annotated[PositiveInt, Field(alias="columns")]
    tree_counts: Annotated[
        tuple[PositiveInt, PositiveInt], AfterValidator(_require_ascending), Field(alias="trees")
    ]
    repeat_count: Annotated[PositiveInt, Field(alias="repeats")]
    settings: dict[str, Settings]  # by library

    title = "Running time"

    def plan_fits(self, planner: Planner) -> Iterator[PlannedFit]:
        dataset = self._select_dataset(planner)
        for model in planner.select_models(self.models):
            library = planner.get_library(model)
            base_config = EstimatorConfig.from_spec(
                planner.config.model[model], self.settings.get(library.name)
            )
            for mode in _list_modes(library):
                for tree_count in self.tree_counts:
                    estimator_config = base_config.with_settings(
                        library.get_mode_settings(mode), {N_ESTIMATORS: tree_count}
                    )
                    variant = _format_variant(mode, tree_count)
                    yield from planner.plan_seeded_fits(
                        dataset, model, variant, estimator_config, self.repeat_count, exclusive=True
                    )

    def build_section(self, results: ExperimentResults) -> list[Block]:
        dataset = results.datasets[0]
        n_rows = min(dataset.n_train, results.run.max_train_rows or dataset.n_train)
        label = dataset.label
        if has_synthetic_dataset(results):
            label = "a generated dense table, not Epsilon"
        min_trees, max_trees = self.tree_counts
        threads = formatting.format_count(results.run.threads, "thread")
        return [
            Paragraph(
                f"Each model grows {min_trees} and then {max_trees} trees of 64 leaves, with no "
                "sampling and no other fit running. The difference gives the time per tree without "
                "the time for binning. The paper timed Epsilon on 16 threads, so only the ratios "
                "can be compared."
            ),
            self._build_table(
                results,
                f"Time per tree on {label}: {n_rows:,} rows, {dataset.n_columns:,} columns, "
                f"{threads} (the paper's Table 6). Ratios and tests are against the first row, "
                "paired by repeat.",
            ),
        ]

    def list_reductions(self, results: ExperimentResults) -> list[str]:
        min_trees, max_trees = self.tree_counts
        return [f"{max_trees - min_trees:,} trees timed (the paper: 8,000)"]

    def list_deviations(self, results: ExperimentResults) -> list[str]:
        if has_synthetic_dataset(results):
            return ["Running time was measured on a generated dense table, not on Epsilon."]
        return []

    def estimate_log_ratio(
        self, results: ExperimentResults, candidate: TimedModel, reference: TimedModel
    ) -> Estimate | None:
        """Return the mean log of `candidate`'s time per tree over `reference`'s, by repeat."""
        candidate_seconds = self._compute_seconds_per_tree(results, candidate)
        reference_seconds = self._compute_seconds_per_tree(results, reference)
        ratios = [
            seconds / reference_seconds[repeat]
            for repeat, seconds in candidate_seconds.items()
            if repeat in reference_seconds
        ]
        return Estimate.from_samples(np.log(ratios)) if ratios else None

    def _select_dataset(self, planner: Planner) -> Dataset:
        if self.dataset in (planner.config.datasets or planner.config.default_datasets):
            for dataset in planner.datasets:
                if dataset.name == self.dataset:
                    return dataset
        return generate_dense_dataset(self.row_count, self.column_count)

    def _compute_seconds_per_tree(
        self, results: ExperimentResults, timed: TimedModel
    ) -> dict[int, float]:
        """Return the time per tree by repeat, omitting repeats where noise made it non-positive."""
        short_fits, long_fits = (
            results.get_group(
                results.datasets[0], timed.model, _format_variant(timed.mode, tree_count)
            ).results_by_seed
            for tree_count in self.tree_counts
        )
        seconds_per_tree = {}
        for repeat, long_fit in long_fits.items():
            if short_fit := short_fits.get(repeat):
                extra_seconds = long_fit.fit_seconds - short_fit.fit_seconds
                extra_trees = (long_fit.n_trees or 0) - (short_fit.n_trees or 0)
                if extra_seconds > 0 and extra_trees > 0:
                    seconds_per_tree[repeat] = extra_seconds / extra_trees
        return seconds_per_tree

    def _build_table(self, results: ExperimentResults, caption: str) -> Table:
        reference, *candidates = (
            TimedModel(model, mode)
            for model in results.models
            for mode in _list_modes(results.get_library(model))
        )
        log_ratios = {
            candidate: log_ratio
            for candidate in candidates
            if (log_ratio := self.estimate_log_ratio(results, candidate, reference))
        }
        adjusted_p_values = adjust_p_values([ratio.p_value for ratio in log_ratios.values()])
        ratio_cells = {
            candidate: [
                *format_ratio(log_ratio, results.alpha),
                formatting.format_p_value(log_ratio.p_value),
                formatting.format_p_value(adjusted_p_value),
            ]
            for (candidate, log_ratio), adjusted_p_value in zip(
                log_ratios.items(), adjusted_p_values, strict=True
            )
        }
        rows: list[list[Text]] = []
        for timed in (reference, *candidates):
            label = results.get_label(timed.model)
            if results.get_library(timed.model).ordered_boosting:
                label += f", {timed.mode.title()}"
            seconds = list(self._compute_seconds_per_tree(results, timed).values())
            milliseconds = 1000 * float(np.mean(seconds)) if seconds else None
            rows.append(
                [
                    label,
                    formatting.format_significant(milliseconds),
                    *ratio_cells.get(timed, [MISSING_CELL] * 4),
                    formatting.format_number(timed.get_published_seconds(), ".1f"),
                    formatting.format_number(compute_published_ratio(timed, reference), ".2f"),
                ]
            )
        ratio_headings = ["Ratio", formatting.format_interval_heading(results.alpha), "p", "Holm p"]
        headings = ["Model", "ms per tree", *ratio_headings, "Paper, s per tree", "Paper's ratio"]
        return Table("running_time", caption, headings, rows)


def has_synthetic_dataset(results: ExperimentResults) -> bool:
    """Return whether the fits were timed on the generated table."""
    return results.datasets[0].name == SYNTHETIC_DATASET_NAME


def compute_published_ratio(candidate: TimedModel, reference: TimedModel) -> float | None:
    """Return the paper's time per tree of `candidate` over that of `reference`, if it has both."""
    seconds = candidate.get_published_seconds()
    reference_seconds = reference.get_published_seconds()
    return seconds / reference_seconds if seconds and reference_seconds else None


def format_ratio(log_ratio: Estimate, alpha: float) -> tuple[Span, Span]:
    """Return the cells of `exp(log_ratio)` and of its confidence interval."""
    low, high = np.exp(log_ratio.compute_interval(alpha))
    ratio = formatting.format_number(np.exp(log_ratio.value), ".2f")
    return ratio, formatting.format_range(low, high, ".2f")


def _format_variant(mode: BoostingMode, tree_count: int) -> str:
    return f"{mode} {tree_count}"


def _list_modes(library: Library) -> tuple[BoostingMode, ...]:
    return BOOSTING_MODES if library.ordered_boosting else ("plain",)
