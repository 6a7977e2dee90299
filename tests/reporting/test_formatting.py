import math

import pytest

from harness.reporting.formatting import format_estimate, format_significant
from harness.stats.estimate import Estimate


def test_format_estimate_omits_unbounded_interval():
    assert format_estimate(Estimate(1.0, math.inf, 1), 0.05) == "+1.00%"


@pytest.mark.parametrize(
    ("value", "expected"), [(0.012345, "0.0123"), (12.34, "12.3"), (1234.6, "1,235")]
)
def test_format_significant_keeps_at_least_three_digits(value, expected):
    assert format_significant(value).text == expected
