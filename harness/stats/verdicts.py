"""Classification of loss changes by significance and equivalence tests, with Holm's correction."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple, Protocol

import numpy as np

from harness.stats.estimate import Estimate


class Thresholds(Protocol):
    @property
    def alpha(self) -> float:
        """The significance level."""

    @property
    def margin_percent(self) -> float:
        """The equivalence margin, in percent of the reference's loss."""


class Verdict(StrEnum):
    """How the candidate compares with the reference."""

    BETTER = "better"
    WORSE = "worse"
    EQUIVALENT = "equivalent"
    INCONCLUSIVE = "inconclusive"
    IDENTICAL = "identical"


class HypothesisResult(NamedTuple):
    change: Estimate  # of the candidate's loss, in percent of the reference's loss
    adjusted_p_value: float  # the p-value after Holm's correction
    verdict: Verdict


def adjust_p_values(p_values: Sequence[float]) -> list[float]:
    """Return Holm's adjusted p-values, which control the family-wise error rate, in input order."""
    order = np.argsort(p_values)
    scaled_p_values = np.asarray(p_values, dtype=float)[order] * np.arange(len(order), 0, -1)
    adjusted_p_values = np.empty(len(order))
    adjusted_p_values[order] = np.minimum(np.maximum.accumulate(scaled_p_values), 1)
    return adjusted_p_values.tolist()


def classify_changes(changes: Sequence[Estimate], thresholds: Thresholds) -> list[HypothesisResult]:
    """Return a verdict for each percent change. `changes` form one family of hypotheses."""
    adjusted_p_values = adjust_p_values([change.p_value for change in changes])
    return [
        HypothesisResult(change, p_value, _classify_change(change, p_value, thresholds))
        for change, p_value in zip(changes, adjusted_p_values, strict=True)
    ]


def _classify_change(change: Estimate, adjusted_p_value: float, thresholds: Thresholds) -> Verdict:
    if change.value == 0 and change.standard_error == 0:
        return Verdict.IDENTICAL
    if adjusted_p_value < thresholds.alpha:
        return Verdict.WORSE if change.value > 0 else Verdict.BETTER
    if change.is_within(thresholds.margin_percent, thresholds.alpha):
        return Verdict.EQUIVALENT
    return Verdict.INCONCLUSIVE
