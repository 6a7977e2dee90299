"""The calendar parts of a date column, which a model cannot derive from Unix time."""

from collections.abc import Sequence

import numpy as np

from harness.tabular.numeric import Float64Array

_SECONDS_PER_DAY = 86_400
# Part -> the length of its cycle, in seconds. The names are part of the stored formats.
CALENDAR_PERIODS = {
    "weekday": 7 * _SECONDS_PER_DAY,
    "day_of_year": 365 * _SECONDS_PER_DAY,
    "month": 365 * _SECONDS_PER_DAY,
    "day_of_month": 31 * _SECONDS_PER_DAY,
    "time_of_day": _SECONDS_PER_DAY,
}
_MIN_CYCLE_FRACTION = 0.8  # in a shorter range of dates, a part only repeats the time's order
_EPOCH_WEEKDAY = 3  # 1970-01-01 was a Thursday


def select_calendar_parts(local_seconds: Float64Array) -> list[str]:
    """Return the parts that vary in a training column, and that its time does not determine."""
    seconds = np.unique(local_seconds[~np.isnan(local_seconds)])
    if len(seconds) < 2:
        return []
    parts = [
        part
        for part, period in CALENDAR_PERIODS.items()
        if seconds[-1] - seconds[0] >= _MIN_CYCLE_FRACTION * period
    ]
    # In monthly data, each date is on the same day of its month, or on the last.
    if any(
        np.ptp(compute_calendar_parts(seconds + shift, ["day_of_month"])) == 0
        for shift in (0, _SECONDS_PER_DAY)
    ):
        parts = [part for part in parts if part in ("month", "time_of_day")]
    values = compute_calendar_parts(seconds, parts)
    return [part for part, row in zip(parts, values, strict=True) if np.ptp(row) > 0]


def compute_calendar_parts(local_seconds: Float64Array, parts: Sequence[str]) -> Float64Array:
    """Return an array of shape (n_parts, n_rows), with NaN for a missing date.

    Monday is weekday 0, days and months count from 1, and the time of day is in seconds.
    """
    is_missing = np.isnan(local_seconds)
    days = np.floor(np.where(is_missing, 0, local_seconds) / _SECONDS_PER_DAY).astype(np.int64)
    first_day, last_day = days.min(), days.max()
    # NumPy's calendar conversion is slow, so a long column converts each day of its range once.
    has_lookup_table = last_day - first_day < len(days) // 2
    dates = (np.arange(first_day, last_day + 1) if has_lookup_table else days).view("datetime64[D]")
    values = np.empty((len(parts), len(days)))
    for part, out in zip(parts, values, strict=True):
        if part == "time_of_day":
            out[:] = local_seconds - days * _SECONDS_PER_DAY
        else:
            by_date = _compute_date_part(dates, part)
            out[:] = by_date[days - first_day] if has_lookup_table else by_date
    values[:, is_missing] = np.nan
    return values


def _compute_date_part(dates: np.ndarray, part: str) -> np.ndarray:
    if part == "weekday":
        return (dates.view(np.int64) + _EPOCH_WEEKDAY) % 7
    if part == "month":
        return dates.astype("datetime64[M]").view(np.int64) % 12 + 1
    period_starts = dates.astype("datetime64[Y]" if part == "day_of_year" else "datetime64[M]")
    return (dates - period_starts).view(np.int64) + 1
