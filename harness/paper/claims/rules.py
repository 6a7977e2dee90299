"""The rules that turn estimates into a claim's status. The thresholds are in conf/claims.yaml."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple

from harness.config import ClaimThresholds, StatisticsConfig
from harness.stats.estimate import Estimate


class ClaimStatus(StrEnum):
    REPRODUCED = "reproduced"
    PARTLY_REPRODUCED = "partly reproduced"
    NOT_REPRODUCED = "not reproduced"
    NOT_TESTED = "not tested"


class ClaimResult(NamedTuple):
    status: ClaimStatus
    evidence: str = ""  # the measurements, as the scorecard shows them
    remark: str = ""  # the missing data, or the scope of the status


def make_untested_result(reason: str, evidence: str = "") -> ClaimResult:
    return ClaimResult(ClaimStatus.NOT_TESTED, evidence, reason)


def has_support(statuses: Iterable[ClaimStatus]) -> bool:
    """Return whether any of `statuses` is at least partly reproduced."""
    return not {ClaimStatus.REPRODUCED, ClaimStatus.PARTLY_REPRODUCED}.isdisjoint(statuses)


def combine_statuses(
    statuses: Iterable[ClaimStatus], evidence: str, partial_remark: str = ""
) -> ClaimResult:
    """Return the result of a claim from its conditions' `statuses`; reproduced only if all are.

    `partial_remark` is the remark if the claim is partly reproduced.
    """
    distinct_statuses = set(statuses)
    if distinct_statuses <= {ClaimStatus.NOT_TESTED}:
        return make_untested_result("the intervals are too wide", evidence)
    if distinct_statuses == {ClaimStatus.REPRODUCED}:
        return ClaimResult(ClaimStatus.REPRODUCED, evidence)
    if has_support(distinct_statuses):
        return ClaimResult(ClaimStatus.PARTLY_REPRODUCED, evidence, partial_remark)
    return ClaimResult(ClaimStatus.NOT_REPRODUCED, evidence)


def classify_universal(outcomes: Sequence[bool], thresholds: ClaimThresholds) -> ClaimStatus:
    """Classify a condition that must hold in every comparison, from each comparison's outcome."""
    if all(outcomes):
        return ClaimStatus.REPRODUCED
    if sum(outcomes) >= thresholds.partial_fraction * len(outcomes):
        return ClaimStatus.PARTLY_REPRODUCED
    return ClaimStatus.NOT_REPRODUCED


def classify_effect_size(
    measured: Estimate, published: float, thresholds: ClaimThresholds, alpha: float
) -> ClaimStatus:
    """Classify whether `measured` has the sign of `published`, and its size within tolerance."""
    low, high = measured.scale_by(1 / published).compute_interval(alpha)
    is_compatible = low <= 1 + thresholds.tolerance and high >= 1 - thresholds.tolerance
    if low > 0:
        return ClaimStatus.REPRODUCED if is_compatible else ClaimStatus.PARTLY_REPRODUCED
    return ClaimStatus.NOT_TESTED if is_compatible else ClaimStatus.NOT_REPRODUCED


def classify_positive_effect(measured: Estimate, statistics: StatisticsConfig) -> ClaimStatus:
    """Classify whether `measured` is positive. An interval below the margin refutes that."""
    low, high = measured.compute_interval(statistics.alpha)
    if low > 0:
        return ClaimStatus.REPRODUCED
    if high < statistics.margin_percent:
        return ClaimStatus.NOT_REPRODUCED
    return ClaimStatus.NOT_TESTED


def classify_equivalence(
    measured: Estimate, expected: float, margin: float, alpha: float
) -> ClaimStatus:
    """Classify whether `measured` is within `margin` of `expected`, by two one-sided tests."""
    difference = measured.shift_by(-expected)
    if difference.is_within(margin, alpha):
        return ClaimStatus.REPRODUCED
    low, high = difference.compute_interval(alpha)
    if low > margin or high < -margin:
        return ClaimStatus.NOT_REPRODUCED
    return ClaimStatus.NOT_TESTED
