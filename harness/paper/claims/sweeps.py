"""Evaluating the claims about combinations and permutations, which are means over datasets."""

from harness.paper.claims.rules import (
    ClaimResult,
    ClaimStatus,
    classify_effect_size,
    classify_equivalence,
    combine_statuses,
    has_support,
    make_untested_result,
)
from harness.paper.experiments.base.results import ExperimentResults
from harness.paper.experiments.base.sweep import ParameterSweep, estimate_mean_change
from harness.paper.published import PAPER_DATASETS
from harness.reporting.formatting import format_count, format_estimate


def evaluate_sweep(
    sweep: ParameterSweep, results: ExperimentResults, plateau_start: int | None = None
) -> ClaimResult:
    """Evaluate whether the first model's mean changes have the published sizes.

    With `plateau_start`, the change from that value to the next must also be equivalent to zero.
    """
    thresholds, alpha, datasets = results.run.claims, results.alpha, results.paper_datasets
    model = results.models[0]
    statuses, change_texts = [], []
    for value, published in sweep.published_changes.items():
        if change := estimate_mean_change(results, datasets, model, value, 1):
            statuses.append(classify_effect_size(change, published, thresholds, alpha))
            change_texts.append(f"{format_estimate(change, alpha)} at {value}")
        else:
            statuses.append(ClaimStatus.NOT_TESTED)
    if plateau_start:
        status = ClaimStatus.NOT_TESTED
        change = estimate_mean_change(results, datasets, model, plateau_start + 1, plateau_start)
        if change:
            status = classify_equivalence(change, 0, results.run.statistics.margin_percent, alpha)
            change_texts.append(f"then {format_estimate(change, alpha)}")
        if has_support(statuses):  # a plateau is evidence only after an improvement
            statuses.append(status)
    if not change_texts:
        return make_untested_result("needs the paper's values on its datasets")

    evidence = (
        f"{results.get_label(model)}, mean of {format_count(len(datasets), 'dataset')}: "
        f"{', '.join(change_texts)}"
    )
    if len(datasets) < thresholds.min_dataset_count:
        reason = f"a mean needs {thresholds.min_dataset_count} of the paper's datasets"
        return make_untested_result(reason, evidence)
    has_all_datasets = len(datasets) == len(PAPER_DATASETS)
    remark = "" if has_all_datasets else "the paper's mean covers more datasets"
    return combine_statuses(statuses, evidence, remark)
