"""Evaluating the claims about ordered, greedy, holdout and leave-one-out target statistics."""

from harness.datasets.dataset import DatasetInfo
from harness.paper.claims.rules import (
    ClaimResult,
    ClaimStatus,
    classify_positive_effect,
    classify_universal,
    combine_statuses,
    make_untested_result,
)
from harness.paper.experiments.base.results import ExperimentResults
from harness.paper.experiments.target_statistics import STATISTIC_LABELS, TargetStatistics
from harness.reporting.formatting import format_estimate
from harness.stats.estimate import Estimate, average_estimates

ALTERNATIVE_STATISTICS = ("greedy", "holdout", "leave_one_out")


def evaluate_ordered_statistics(_: TargetStatistics, results: ExperimentResults) -> ClaimResult:
    """Evaluate whether ordered statistics have the lowest logloss on every dataset."""
    statuses, outcomes, mean_texts = [], [], []
    for statistic in ALTERNATIVE_STATISTICS:
        changes = [
            change
            for dataset in results.paper_datasets
            if (change := _estimate_change(results, dataset, statistic))
        ]
        if changes:
            outcomes += [change.value > 0 for change in changes]
            mean = format_estimate(average_estimates(changes), results.alpha)
            mean_texts.append(f"{STATISTIC_LABELS[statistic].lower()} {mean}")
        else:
            statuses.append(ClaimStatus.NOT_TESTED)
    if not outcomes:
        return make_untested_result("needs one of the paper's datasets")
    statuses.append(classify_universal(outcomes, results.run.claims))
    evidence = f"Lower loss in {sum(outcomes)} of {len(outcomes)}. Means: {', '.join(mean_texts)}"
    return combine_statuses(statuses, evidence)


def evaluate_leakage_pattern(_: TargetStatistics, results: ExperimentResults) -> ClaimResult:
    """Evaluate whether greedy statistics fail on rare levels, and leave-one-out on frequent ones.

    The affected statistic must be worse than ordered statistics, by more than the other one is.
    """
    thresholds = results.run.claims
    statuses, evidence, tested_statistics = [], [], set()
    for dataset in results.paper_datasets:
        if dataset.rare_fraction <= thresholds.frequent_fraction:
            affected, unaffected = "leave_one_out", "greedy"
        elif dataset.rare_fraction >= thresholds.rare_fraction:
            affected, unaffected = "greedy", "leave_one_out"
        else:
            continue
        change = _estimate_change(results, dataset, affected)
        unaffected_change = _estimate_change(results, dataset, unaffected)
        if change is None or unaffected_change is None:
            continue
        status = classify_positive_effect(change, results.run.statistics)
        if status is ClaimStatus.REPRODUCED and change.value <= unaffected_change.value:
            status = ClaimStatus.PARTLY_REPRODUCED
        statuses.append(status)
        tested_statistics.add(affected)
        evidence.append(
            f"{STATISTIC_LABELS[affected]} on {dataset.display_label} "
            f"{format_estimate(change, results.alpha)}"
        )
    if not statuses:
        return make_untested_result("needs Amazon or Adult")
    if len(tested_statistics) == 2:
        return combine_statuses(statuses, "; ".join(evidence))
    missing_dataset = "Adult" if "greedy" in tested_statistics else "Amazon"
    result = combine_statuses([*statuses, ClaimStatus.NOT_TESTED], "; ".join(evidence))
    return result._replace(remark=f"one condition needs {missing_dataset}")


def _estimate_change(
    results: ExperimentResults, dataset: DatasetInfo, statistic: str
) -> Estimate | None:
    """Return the first model's change of logloss against ordered statistics, in percent."""
    return results.estimate_variant_change(dataset, results.models[0], statistic, "ordered")
