"""Evaluating the claims about prediction shift, and about ordered boosting's benefit and cost."""

import math

from harness.models.registry import CATBOOST
from harness.paper.claims.rules import (
    ClaimResult,
    ClaimStatus,
    classify_effect_size,
    classify_equivalence,
    classify_positive_effect,
    combine_statuses,
    make_untested_result,
)
from harness.paper.experiments.base.results import ExperimentResults
from harness.paper.experiments.dataset_size import DatasetSize, estimate_changes_by_size
from harness.paper.experiments.prediction_shift import PredictionShift
from harness.paper.experiments.running_time import (
    RunningTime,
    TimedModel,
    format_ratio,
    has_synthetic_dataset,
)
from harness.paper.published import PUBLISHED_RESULTS
from harness.reporting.formatting import format_estimate
from harness.stats.estimate import average_estimates, compute_weighted_sum


def evaluate_small_data_effect(_: DatasetSize, results: ExperimentResults) -> ClaimResult:
    """Evaluate whether Plain's excess loss is positive on the smallest samples, and decreases."""
    statistics, alpha = results.run.statistics, results.alpha
    effect_statuses, trend_statuses, evidence = [], [], []
    for model in results.models:
        curves = [
            list(changes.values())
            for dataset in results.paper_datasets
            if len(changes := estimate_changes_by_size(results, dataset, model)) > 1
        ]
        if not curves:
            continue
        smallest = average_estimates([curve[0] for curve in curves])
        largest = average_estimates([curve[-1] for curve in curves])
        effect_status = classify_positive_effect(smallest, statistics)
        effect_statuses.append(effect_status)
        if effect_status is ClaimStatus.REPRODUCED:  # a trend without an effect is no evidence
            difference = compute_weighted_sum([smallest, largest], [1, -1])
            trend_statuses.append(classify_positive_effect(difference, statistics))
        evidence.append(
            f"{results.get_label(model)}: Plain {format_estimate(smallest, alpha)} on the smallest "
            f"samples, {format_estimate(largest, alpha)} on the largest"
        )
    if not effect_statuses:
        return make_untested_result("needs two sizes of one of the paper's datasets")
    has_trend = ClaimStatus.REPRODUCED in trend_statuses
    remark = "" if has_trend else "an improvement, but no clear trend with size"
    return combine_statuses(effect_statuses + trend_statuses, ". ".join(evidence), remark)


def evaluate_slowdown(experiment: RunningTime, results: ExperimentResults) -> ClaimResult:
    """Evaluate whether CatBoost's ratio of Ordered to Plain time per tree is the published one."""
    log_ratios, ratio_texts = {}, []
    for model in results.models:
        ordered, plain = TimedModel(model, "ordered"), TimedModel(model, "plain")
        if log_ratio := experiment.estimate_log_ratio(results, ordered, plain):
            log_ratios[model] = log_ratio
            ratio, interval = format_ratio(log_ratio, results.alpha)
            ratio_texts.append(f"{results.get_label(model)} {ratio.text}× {interval.text}")
    evidence = "; ".join(ratio_texts)
    if CATBOOST.name not in log_ratios:
        return make_untested_result("needs CatBoost", evidence)
    if has_synthetic_dataset(results):
        evidence += ", on a generated table"
    published_seconds = PUBLISHED_RESULTS["running_time"][CATBOOST.name]
    published_log_ratio = math.log(published_seconds["ordered"] / published_seconds["plain"])
    status = classify_effect_size(
        log_ratios[CATBOOST.name], published_log_ratio, results.run.claims, results.alpha
    )
    return combine_statuses([status], evidence, "slower, by another factor")


def evaluate_theorem_1(experiment: PredictionShift, results: ExperimentResults) -> ClaimResult:
    """Evaluate whether the bias is the theorem's with a shared sample, and otherwise zero."""
    shared = experiment.estimate_bias_ratio(results, "shared")
    independent = experiment.estimate_bias_ratio(results, "independent")
    margin, alpha = results.run.claims.theorem_tolerance, results.alpha
    evidence = (
        f"{format_estimate(shared, alpha, '', '.2f')} times the formula with a shared sample, "
        f"{format_estimate(independent, alpha, '', '.2f')} with independent ones"
    )
    statuses = [
        classify_equivalence(shared, 1, margin, alpha),
        classify_equivalence(independent, 0, margin, alpha),
    ]
    return combine_statuses(statuses, evidence)
