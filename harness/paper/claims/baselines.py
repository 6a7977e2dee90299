"""Evaluating the claims that CatBoost outperforms LightGBM and XGBoost."""

from typing import NamedTuple

from harness.datasets.dataset import DatasetInfo
from harness.models.registry import CATBOOST
from harness.paper.claims.rules import (
    ClaimResult,
    classify_effect_size,
    classify_universal,
    combine_statuses,
    make_untested_result,
)
from harness.paper.experiments.base.comparisons import Comparisons, build_model_rows
from harness.paper.experiments.base.results import ExperimentResults, FitGroup
from harness.paper.experiments.baselines import Baselines
from harness.paper.published import BASELINES, KDD_2009_DATASETS, get_published_values
from harness.reporting.formatting import format_estimate
from harness.stats.estimate import Estimate
from harness.stats.paired import compute_paper_p_value
from harness.stats.verdicts import Verdict

# The models in the paper's configuration have the names of their libraries.
REFERENCE_MODEL = CATBOOST.name
BASELINE_MODELS = [library.name for library in BASELINES]
MISSING_MODELS_RESULT = make_untested_result(
    "needs CatBoost and both baselines on the paper's data"
)


class BaselineChange(NamedTuple):
    """A baseline's change of logloss against CatBoost on one dataset, in percent."""

    dataset: DatasetInfo
    model: str
    group: FitGroup
    change: Estimate


def evaluate_lowest_loss(_: Baselines, results: ExperimentResults) -> ClaimResult:
    """Evaluate whether CatBoost's logloss is below both baselines' on every dataset."""
    if not (baselines := _list_baseline_changes(results)):
        return MISSING_MODELS_RESULT
    outcomes = [baseline.change.value > 0 for baseline in baselines]
    closest = min(baselines, key=lambda baseline: baseline.change.value)
    evidence = (
        f"Lower loss in {sum(outcomes)} of {len(outcomes)} comparisons. Smallest difference: "
        f"{results.get_label(closest.model)} on {closest.dataset.display_label}, "
        f"{format_estimate(closest.change, results.alpha)}"
    )
    return ClaimResult(classify_universal(outcomes, results.run.claims), evidence)


def evaluate_amazon_effect_size(_: Baselines, results: ExperimentResults) -> ClaimResult:
    """Evaluate whether each baseline's change on Amazon has the published size."""
    statuses, evidence = [], []
    for baseline in _list_baseline_changes(results):
        dataset, change = baseline.dataset, baseline.change
        if dataset.name != "amazon":
            continue
        published = get_published_values("baselines", dataset.name, baseline.model)["logloss"]
        statuses.append(classify_effect_size(change, published, results.run.claims, results.alpha))
        label = results.get_label(baseline.model)
        caveat_marker = dataset.display_label.removeprefix(dataset.label)
        evidence.append(f"{label} {format_estimate(change, results.alpha)}{caveat_marker}")
    if not statuses:
        return make_untested_result("needs Amazon")
    return combine_statuses(statuses, "; ".join(evidence))


def evaluate_significance(_: Baselines, results: ExperimentResults) -> ClaimResult:
    """Evaluate whether the paper's test is significant everywhere but on the KDD 2009 tasks."""
    thresholds = results.run.claims
    groups = [
        baseline.group
        for baseline in _list_baseline_changes(results)
        if baseline.dataset.name not in KDD_2009_DATASETS
    ]
    if not groups:
        return MISSING_MODELS_RESULT
    # All rows of the main table, so that Holm's correction has the same family as it has there.
    comparisons = Comparisons(results, build_model_rows(results, REFERENCE_MODEL, "baselines"))
    rows = [row for row in comparisons.tests if row.group in groups]
    outcomes = [
        compute_paper_p_value(losses.candidate, losses.reference) < thresholds.paper_alpha
        for row in rows
        if (losses := row.group.pair_losses(row.reference, "logloss"))
    ]
    worse_count = sum(comparisons.tests[row].verdict is Verdict.WORSE for row in rows)
    evidence = (
        f"p < {thresholds.paper_alpha:g} in {sum(outcomes)} of {len(groups)} by the paper's test; "
        f"{worse_count} of {len(groups)} are significant by ours"
    )
    return ClaimResult(classify_universal(outcomes, thresholds), evidence)


def _list_baseline_changes(results: ExperimentResults) -> list[BaselineChange]:
    """Return the changes on those of the paper's datasets where all three models have results."""
    changes = []
    for dataset in results.paper_datasets:
        reference = results.get_group(dataset, REFERENCE_MODEL)
        dataset_changes = []
        for model in BASELINE_MODELS:
            group = results.get_group(dataset, model)
            if change := group.estimate_change(reference):
                dataset_changes.append(BaselineChange(dataset, model, group, change))
        if len(dataset_changes) == len(BASELINE_MODELS):
            changes += dataset_changes
    return changes
