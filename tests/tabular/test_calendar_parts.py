"""The calendar parts that `Schema` appends for dates."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from harness.tabular import Schema

pytestmark = pytest.mark.filterwarnings("error")

DATE_PARTS = ["weekday", "day_of_year", "month", "day_of_month"]


@pytest.mark.parametrize("n_rows", [40, 4000])  # with and without the lookup table
@pytest.mark.parametrize("time_zone", [None, "America/New_York"])
@pytest.mark.parametrize("dtype", [None, "str", object])
def test_parts_are_local_and_follow_other_numbers(n_rows, time_zone, dtype):
    dates = pd.Series(pd.date_range("1969-01-01", "1971-06-01", n_rows, tz=time_zone, unit="s"))
    dates[3] = pd.NaT
    frame = pd.DataFrame({"date": dates.astype(dtype or dates.dtype), "x": 1.0})
    schema, columns = Schema.fit_transform(frame)
    local = dates.dt
    seconds = 3600 * local.hour + 60 * local.minute + local.second
    expected = [local.day_of_week, local.day_of_year, local.month, local.day, seconds]
    assert schema.numeric_indices == [0, 1, 0, 0, 0, 0, 0]
    assert_array_equal(columns.numbers[2:], expected)
    plain_numbers = Schema.fit_transform(frame, calendar_features=False)[1].numbers
    assert_array_equal(plain_numbers, columns.numbers[:2])
    restored = Schema.from_json(json.loads(json.dumps(schema.to_json())))
    assert_array_equal(restored.transform(frame[5:6]).numbers, columns.numbers[:, 5:6])


@pytest.mark.parametrize(
    ("frequency", "n_rows", "expected"),
    [
        ("D", 800, DATE_PARTS),
        ("D", 90, ["weekday", "day_of_month"]),
        ("h", 72, ["time_of_day"]),
        ("W", 200, DATE_PARTS[1:]),
        ("MS", 40, ["month"]),
        ("QE", 40, ["month"]),
        ("YS", 40, []),
    ],
)
def test_uninformative_parts_are_omitted(frequency, n_rows, expected):
    frame = pd.DataFrame({"date": pd.date_range("2020-01-01", periods=n_rows, freq=frequency)})
    assert Schema.fit_transform(frame)[0].calendar_parts.get(0, []) == expected


def test_durations_have_no_parts():
    frame = pd.DataFrame({"duration": pd.to_timedelta(np.arange(900) * 17, "h")})
    assert Schema.fit_transform(frame)[0].numeric_indices == [0]


def test_zoned_times_use_training_zone():
    dates = pd.Series(pd.date_range("2024-01-01", periods=300, freq="h", tz="Asia/Tokyo"))
    schema, columns = Schema.fit_transform(dates.to_frame("date"))
    in_utc = dates.dt.tz_convert("UTC").to_frame("date")
    assert_array_equal(schema.transform(in_utc).numbers, columns.numbers)
