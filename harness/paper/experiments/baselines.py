"""The paper's Tables 2 and 8: CatBoost against LightGBM and XGBoost, and our engine."""

from collections.abc import Iterator
from typing import NamedTuple

from harness.models.estimator_config import EstimatorConfig
from harness.paper.experiments.base import columns
from harness.paper.experiments.base.comparisons import Comparisons, build_model_rows
from harness.paper.experiments.base.cost_tables import build_cost_table, build_tuning_table
from harness.paper.experiments.base.experiment import Experiment
from harness.paper.experiments.base.planning import PlannedFit, Planner
from harness.paper.experiments.base.results import ExperimentResults
from harness.paper.experiments.base.summaries import summarize_model
from harness.paper.published import PAPER_PROTOCOL
from harness.reporting.document import Block, Paragraph
from harness.reporting.formatting import format_count, format_list
from harness.tuning.planning import plan_tuning
from harness.tuning.result import TuningResult
from harness.tuning.search import HyperparameterSearch

TUNING_DESCRIPTIONS = {
    "published": "Each model has the settings that the authors tuned for it, where they published "
    "any; ours has CatBoost's.",
    "defaults": "Each model has its default settings, and a cross-validated tree count.",
    "search": "Each model's settings come from the paper's search, within the training set.",
}
CROSS_VALIDATED_METHODS = {"search", "defaults"}


class TuningLimit(NamedTuple):
    unit: str
    value: int
    paper_value: int


class Baselines(Experiment):
    reference: str
    second_reference: str

    title = "CatBoost against the baselines"
    requirements = "a dataset, and a model whose tuning did not fail"
    ranking_caption = "in the paper's setting"

    def plan_tuning(self, planner: Planner) -> list[TuningResult | HyperparameterSearch]:
        planner.select_models([self.reference, self.second_reference])  # rejects unknown names
        return [
            plan_tuning(planner.config, dataset, model)
            for dataset in planner.datasets
            for model in dict.fromkeys(planner.config.models)
        ]

    def plan_fits(self, planner: Planner) -> Iterator[PlannedFit]:
        config = planner.config
        for dataset in planner.datasets:
            for model in dict.fromkeys(config.models):
                tuning_result = planner.tuning_results[dataset.name, model]
                if not tuning_result.is_usable:
                    continue
                spec = config.model[model]
                estimator_config = EstimatorConfig.from_spec(spec, tuning_result.settings)
                estimator_config = estimator_config.with_tree_limit(config.max_trees)
                yield from planner.plan_seeded_fits(
                    dataset, model, "", estimator_config, config.seeds, stopping=spec.stopping
                )

    def build_section(self, results: ExperimentResults) -> list[Block]:
        reference = self._select_reference(results)
        label = results.get_label(reference)
        rows = build_model_rows(results, reference, "baselines")
        logloss = Comparisons(results, rows)
        zero_one = Comparisons(results, rows, "zero_one")
        summary = logloss.summarize_verdicts(
            "In logloss, the two baselines are", logloss.baseline_rows
        )
        return [
            Paragraph(
                "CatBoost runs in Ordered mode. LightGBM and XGBoost get one ordered target "
                "statistic for each categorical column, as in the paper. "
                f"{TUNING_DESCRIPTIONS[results.run.tuning.method]} {summary}"
            ),
            logloss.build_table(
                "baselines_logloss",
                f"Test logloss, and its change against {label} (the paper's Tables 2 and 8).",
                "Model",
                [
                    columns.LOSS,
                    columns.PUBLISHED_LOSS,
                    *columns.CHANGE_COLUMNS,
                    columns.PAPER_P_VALUE,
                    *columns.TEST_COLUMNS,
                ],
            ),
            *logloss.build_forest_plot(
                "baselines",
                f"Each model against {label}, with intervals. Right of zero, {label} is better.",
                f"Δ logloss against {label}, %",
            ),
            zero_one.build_table(
                "baselines_zero_one",
                f"Test zero-one loss, and its change against {label}.",
                "Model",
                [
                    columns.LOSS.with_heading("Zero-one"),
                    columns.PUBLISHED_LOSS,
                    *columns.CHANGE_COLUMNS,
                    columns.MCNEMAR_P_VALUE,
                    *columns.TEST_COLUMNS,
                ],
            ),
            *self._build_second_reference_table(results),
            build_cost_table(results, "baselines_cost", reference),
            *build_tuning_table(results),
        ]

    def format_headline(self, results: ExperimentResults) -> str:
        subject = "With the paper's algorithm, our engine"
        headline = summarize_model(results, subject, self.second_reference, self.reference)
        if headline and results.run.tuning.method == "search":
            headline += " Each has the settings that its own search selected."
        return headline

    def list_reductions(self, results: ExperimentResults) -> list[str]:
        tuning, methods = results.run.tuning, _get_tuning_methods(results)
        limits = []
        if "search" in methods:
            limits.append(TuningLimit("trial", tuning.trials, PAPER_PROTOCOL["trials"]))
        if methods & CROSS_VALIDATED_METHODS:
            limits.append(TuningLimit("fold", tuning.folds, PAPER_PROTOCOL["folds"]))
            limits.append(TuningLimit("tree", tuning.max_trees, PAPER_PROTOCOL["max_trees"]))
        reductions = results.list_size_reductions()
        if reduced_limits := [limit for limit in limits if limit.value < limit.paper_value]:
            values = format_list(
                [format_count(limit.value, limit.unit) for limit in reduced_limits]
            )
            paper_values = format_list([f"{limit.paper_value:,}" for limit in reduced_limits])
            reductions.append(f"any tuning with {values} (the paper: {paper_values})")
        if "search" in methods and tuning.budget_seconds:
            reductions.append(f"{tuning.budget_seconds:g} s for each search")
        return reductions

    def list_deviations(self, results: ExperimentResults) -> list[str]:
        methods = _get_tuning_methods(results)
        deviations = []
        if "published" in methods:
            deviations.append(
                "The main table does not repeat the search: it uses the settings that the authors "
                "found with the libraries of 2017."
            )
        if "defaults" in methods:
            dataset_names = dict.fromkeys(
                tuning_result.dataset
                for tuning_result in results.record.tuning_results
                if tuning_result.method == "defaults"
            )
            labels = format_list([results.run.datasets[name].label for name in dataset_names])
            deviations.append(f"On {labels}, the main table tunes only the tree count.")
        if "search" in methods:
            deviations.append("The search uses Optuna's TPE; the paper used Hyperopt's.")
        early_stopping_rounds = results.run.tuning.early_stopping_rounds
        if early_stopping_rounds and methods & CROSS_VALIDATED_METHODS:
            deviations.append(
                f"Cross-validation stops a fold early after {early_stopping_rounds} trees without "
                "improvement."
            )
        return deviations

    def _select_reference(self, results: ExperimentResults) -> str:
        return self.reference if self.reference in results.models else results.models[0]

    def _build_second_reference_table(self, results: ExperimentResults) -> list[Block]:
        reference = self.second_reference
        if reference not in results.models or reference == self._select_reference(results):
            return []
        rows = build_model_rows(results, reference, "baselines")
        table = Comparisons(results, [row for row in rows if not row.is_reference]).build_table(
            "baselines_against_second",
            f"The same fits against {results.get_label(reference)}: the change of logloss with its "
            "tests, then that of zero-one loss.",
            "Model",
            [
                *columns.CHANGE_COLUMNS,
                columns.PAPER_P_VALUE,
                *columns.TEST_COLUMNS,
                columns.ZERO_ONE_CHANGE,
                columns.MCNEMAR_P_VALUE,
            ],
        )
        return [table]


def _get_tuning_methods(results: ExperimentResults) -> set[str]:
    return {tuning_result.method for tuning_result in results.record.tuning_results}
