"""The rules that turn estimates into a claim's status."""

from harness.config import load_config
from harness.paper.claims.rules import (
    ClaimResult,
    ClaimStatus,
    classify_effect_size,
    classify_equivalence,
    classify_positive_effect,
    combine_statuses,
)
from harness.stats.estimate import Estimate


def test_estimate_compatible_with_published_value_and_zero_is_not_tested():
    config, imprecise = load_config(), Estimate(0.1, 2, 100)
    statuses = [
        classify_effect_size(imprecise, 0.19, config.claims, 0.05),
        classify_positive_effect(imprecise, config.statistics),
        classify_equivalence(imprecise, 0, 0.5, 0.05),
    ]
    expected = ClaimResult(ClaimStatus.NOT_TESTED, "evidence", "the intervals are too wide")
    assert combine_statuses(statuses, "evidence") == expected
