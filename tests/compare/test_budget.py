"""The number of splits that a budget allows."""

import pytest

from harness.compare.budget import Budget, choose_final_split_count


@pytest.mark.parametrize(
    ("seconds_per_split", "budget", "expected"),
    [
        (5, Budget(), 10),
        (20, Budget(), 5),
        (20, Budget(splits=10), 10),
        (20, Budget(minutes=1.1), 3),
    ],
)
def test_split_count_follows_budget(seconds_per_split, budget, expected):
    assert choose_final_split_count(budget, 10, seconds_per_split) == expected
