"""Beyond the paper: the libraries with their current default settings."""

from collections.abc import Iterator

from harness.models.estimator_config import EstimatorConfig
from harness.models.registry import CATBOOST, OURS
from harness.paper.experiments.base import columns
from harness.paper.experiments.base.comparisons import Comparisons, build_model_rows
from harness.paper.experiments.base.experiment import Experiment, ModelNames
from harness.paper.experiments.base.planning import PlannedFit, Planner
from harness.paper.experiments.base.results import ExperimentResults
from harness.paper.experiments.base.summaries import format_min_to_max, summarize_model
from harness.reporting.document import Block, Figure, Paragraph
from harness.reporting.figures import Series, plot_curves


class CurrentDefaults(Experiment):
    models: ModelNames
    refit: bool

    title = "Beyond the paper: today's defaults"
    ranking_caption = "at today's defaults"

    def plan_fits(self, planner: Planner) -> Iterator[PlannedFit]:
        config = planner.config
        for dataset in planner.datasets:
            for model in planner.select_models(self.models):
                spec = config.model[model]
                estimator_config = EstimatorConfig.from_spec(spec).with_tree_limit(config.max_trees)
                stopping = spec.stopping
                if stopping:
                    stopping = stopping.model_copy(update={"refit": self.refit})
                yield from planner.plan_seeded_fits(
                    dataset, model, "", estimator_config, config.seeds, stopping=stopping
                )

    def build_section(self, results: ExperimentResults) -> list[Block]:
        comparisons = _compare_models(results)
        panels = {
            dataset.display_label: [
                Series(results.get_plot_style(model), [seconds], [loss])
                for model in results.models
                if (seconds := results.get_group(dataset, model).mean_fit_seconds)
                and (loss := results.get_group(dataset, model).compute_mean_loss()) is not None
            ]
            for dataset in results.datasets
        }
        refit_text = "are then refitted on all of it" if self.refit else "are not refitted"
        return [
            Paragraph(
                "The paper's baselines did not use their native categorical splits. Here they do, "
                "and every model has its default settings. The libraries use early stopping on "
                f"rows held out of the training set, and {refit_text}; ours selects its own tree "
                f"count. Times include all of that. {_summarize_baselines(results, comparisons)}"
            ),
            comparisons.build_table(
                "today",
                f"Today's defaults against {results.get_label(results.models[0])}, beside the "
                "paper's changes for tuned models on encoded columns. For our engine, Trees counts "
                "boosting rounds, in each of which up to four ensemble members grow a tree.",
                "Model",
                [
                    columns.TREE_COUNT,
                    columns.FIT_SECONDS,
                    columns.LOSS,
                    *columns.CHANGE_COLUMNS,
                    *columns.TEST_COLUMNS,
                ],
            ),
            Figure(
                "today",
                "Loss against training time. The lower left is best.",
                plot_curves(panels, "Seconds to fit", "Test logloss", log_x=True),
            ),
        ]

    def format_headline(self, results: ExperimentResults) -> str:
        headline = _summarize_baselines(results, _compare_models(results))
        if our_model := results.find_model(OURS):
            subject = "With its own defaults, tuned partly on the paper's training rows, our engine"
            summary = summarize_model(results, subject, our_model, results.models[0])
            headline += summary
            if summary and self.refit:
                headline += (
                    " That counts two fits for each library: one with early stopping, and a refit "
                    "on all rows."
                )
        return headline

    def list_reductions(self, results: ExperimentResults) -> list[str]:
        return results.list_size_reductions()

    def list_deviations(self, results: ExperimentResults) -> list[str]:
        if not results.find_model(OURS):
            return []
        return [
            "Our engine's defaults were tuned within the training sets of 14 tables, among them "
            "Adult, Amazon, Internet, Kick and Click (small), which favors it on those."
        ]


def _compare_models(results: ExperimentResults) -> Comparisons:
    return Comparisons(results, build_model_rows(results, results.models[0], "baselines"))


def _summarize_baselines(results: ExperimentResults, comparisons: Comparisons) -> str:
    rows = comparisons.baseline_rows
    if not rows or results.get_library(results.models[0]) is not CATBOOST:
        return ""
    changes = [comparisons.tests[row].change.value for row in rows]
    return (
        "At today's defaults, with native categorical splits, the baselines differ from "
        f"CatBoost by {format_min_to_max(changes, '+.1f', '%')} in logloss. "
        + comparisons.summarize_verdicts("They are", rows)
    )
