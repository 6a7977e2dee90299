"""Read dates such as 2024-01-31, 31/01/2024, 1/31/24 0:00, 31JAN2024 and 2024-01-31 10:00 UTC."""

import re
from contextlib import suppress
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from harness.tabular.frames import Column
from harness.tabular.numeric import Float64Array, Timestamps
from harness.tabular.parsing.durations import (
    MERIDIEM_PATTERN,
    compute_clock_seconds,
    compute_fraction,
)
from harness.tabular.strings import (
    Indices,
    Mask,
    Strings,
    cast_to_floats,
    extract_groups,
    map_distinct,
    match_pattern,
    to_numpy,
)

type DateOrder = Literal["day-first", "month-first", "year-first"]

NOT_A_TIME = np.datetime64("NaT", "us")

_MAX_DIRECT_CAST_ROWS = 1000  # a cast that fails still visits every cell
_MONTH_NAMES = (
    "january february march april may june july august september october november december",
    "januar februar märz april mai juni juli august september oktober november dezember",
    "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
)
_MONTH_BY_NAME = {
    name[:length]: month
    for names in _MONTH_NAMES
    for month, name in enumerate(names.split(), start=1)
    for length in (3, 4, 5, len(name))
    if name[:length] != "jui"  # juin or juillet
} | {"mrz": 3, "q1": 1, "q2": 4, "q3": 7, "q4": 10}
# Other abbreviations have several meanings, and count as UTC.
_ZONE_HOURS = {"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8}
_ZONE_HOURS |= {"pdt": -7, "bst": 1, "cet": 1, "cest": 2, "eet": 2, "eest": 3, "jst": 9}

_NAME, _YEAR = r"(?P<month>[a-zà-ÿ]{3,10})\.?", r"(?P<year>\d{4}|\d\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_DATE_PATTERNS = (
    r"(?P<year>\d{4})[-/.年] ?(?P<month>\d\d?|[a-z]{3,9})[-/.月] ?(?P<day>\d\d?)日?",
    rf"(?P<day>\d\d?)(?P<separator>[-/])(?P<month>\d\d?)[-/]{_YEAR}",
    rf"(?P<day>\d\d?)(?P<separator>\.) ?(?P<month>\d\d?)\. ?{_YEAR}",
    rf"{_DAY}(?: de |[-/. ]*){_NAME}(?: de |[-/, ]*){_YEAR}",
    rf"{_NAME}[-/ ]*{_DAY}[-/, ]+{_YEAR}",
    r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)",
    r"(?P<year>(?:1[6-9]|2[01])\d\d)[-/m年 ]?(?P<month>q[1-4]|[a-z]{3,9})",
    r"(?P<year>(?:1[6-9]|2[01])\d\d)[-/m年](?P<month>\d\d)月?",
    r"(?P<month>\d\d?|q[1-4]|[a-zà-ÿ]{3,10})\.?[-/ ](?P<year>(?:1[6-9]|2[01])\d\d)",
)
_TIME_PATTERN = (
    r"(?:(?:t|,? at |[ ,:_]+| - )(?P<hour>[01]?\d|2[0-4])"
    r"(?:[:.](?P<minute>[0-5]\d)(?:[:.](?P<second>[0-5]\d|60)(?:[.,:](?P<fraction>\d+))?)?)?"
    rf"{MERIDIEM_PATTERN}(?: uhr)?"
    r"(?P<zone> ?(?:z|utc|msk|[a-z]{2,3}t)?(?: ?[+-]\d\d?(?::?\d\d)?)?)"
    r"(?: ?[(\[].*[)\]]| [a-z]+/[a-z_/]+| [a-z]{3,4})?)?"
)
_REWRITES = (
    (r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +", ""),
    (r"^([a-z]{3}) +(\d\d?) (\d\d:.*) (\d{4})$", r"\1 \2 \4 \3"),  # C's ctime
    (r"^(\d{8})[t_ ]?(\d\d)(\d\d)(\d\d)", r"\1 \2:\3:\4"),  # ISO 8601's basic format
)
_ISO_PATTERN = r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?%s)"
# The pattern of each kind of ISO 8601 string that Arrow casts, and the length of its zone.
_ISO_VARIANTS = (
    (_ISO_PATTERN % "" + "?", 0),
    (_ISO_PATTERN % "Z", 1),
    (_ISO_PATTERN % r"[+-]\d\d:\d\d", 6),
)


class ScannedDates(NamedTuple):
    """The fields of each string as a date. An invalid string has the month 0."""

    years: NDArray[np.int64]
    months: NDArray[np.int64]  # the second field, where `is_order_dependent`
    days: NDArray[np.int64]  # the first field, where `is_order_dependent`
    microseconds: NDArray[np.int64]  # of local time, after the start of that day
    utc_offsets: Float64Array  # in seconds; NaN without a zone
    has_short_year: Mask
    is_order_dependent: Mask
    is_dotted: Mask

    def select_strings(self, indices: Indices) -> ScannedDates:
        """Return the fields of the strings at `indices`."""
        return ScannedDates._make(field[indices] for field in self)

    @property
    def is_ambiguous(self) -> Mask:
        """A mask of the strings that are different valid dates day first and month first."""
        days, months = self.days, self.months
        are_both_months = (np.minimum(days, months) >= 1) & (np.maximum(days, months) <= 12)
        return self.is_order_dependent & are_both_months & (days != months)

    def resolve_fields(self, order: DateOrder | None) -> tuple[NDArray[np.int64], ...]:
        """Return the years, months and days in `order`. Two-digit years stay below 100.

        Without an order, a date is day first unless its second field exceeds 12.
        """
        years, months, days = self.years, self.months, self.days
        if order in ("month-first", None):
            swap = self.is_order_dependent if order else self.is_order_dependent & (months > 12)
            return years, np.where(swap, days, months), np.where(swap, months, days)
        if order == "year-first":
            swap = self.is_order_dependent & self.has_short_year
            return np.where(swap, days, years), months, np.where(swap, years, days)
        return years, months, days

    def to_values(self, order: DateOrder | None, first_year: int) -> Timestamps:
        """Return the dates, NaT if invalid. Two-digit years are `first_year` or later."""
        years, months, days = self.resolve_fields(order)
        years = np.where(self.has_short_year, first_year + (years - first_year) % 100, years)
        month_starts = ((years - 1970) * 12 + months - 1).astype("datetime64[M]")
        dates = month_starts.astype("datetime64[D]") + (days - 1).astype("timedelta64[D]")
        is_valid = (months >= 1) & (months <= 12) & (dates.astype("datetime64[M]") == month_starts)
        offsets = (np.where(np.isnan(self.utc_offsets), 0, self.utc_offsets) * 1e6).astype(np.int64)
        instants = dates + (self.microseconds - offsets).astype("timedelta64[us]")
        instants[~is_valid] = NOT_A_TIME
        return Timestamps(instants, self.utc_offsets)


def try_cast_iso_dates(column: Column) -> Timestamps | None:
    """Return a short column of ISO 8601 strings without zones as dates, or else None.

    One cast is much faster than a scan, whose fixed cost would dominate a single prediction.
    """
    if not isinstance(column, pd.arrays.ArrowStringArray) or len(column) > _MAX_DIRECT_CAST_ROWS:
        return None
    try:
        return Timestamps(column.__arrow_array__().cast(pa.timestamp("us")).to_numpy())
    except pa.ArrowInvalid:
        return None


def scan_dates(strings: Strings) -> ScannedDates:
    """Parse each of the normalized `strings`, independently of the others."""
    years, months, days, microseconds = np.zeros((4, len(strings)), dtype=np.int64)
    flags = np.zeros((3, len(strings)), dtype=bool)
    scanned = ScannedDates(years, months, days, microseconds, np.full(len(years), np.nan), *flags)
    indices = np.flatnonzero(to_numpy(pc.binary_length(strings)) >= len("1/1/24"))
    strings = strings.take(indices)
    for pattern, zone_length in _ISO_VARIANTS:
        if len(indices) and (is_match := match_pattern(strings, pattern)).any():
            with suppress(pa.ArrowInvalid):  # for 2023-02-29; `_DATE_PATTERNS` match those too
                _store_iso_dates(strings.filter(is_match), zone_length, indices[is_match], scanned)
                strings, indices = strings.filter(~is_match), indices[~is_match]
    if len(indices):
        is_candidate = match_pattern(strings, r".*\d\d.*")
        strings, indices = pc.utf8_lower(strings.filter(is_candidate)), indices[is_candidate]
    for pattern, replacement in _REWRITES if len(indices) else ():
        strings = pc.replace_substring_regex(strings, pattern, replacement, max_replacements=1)
    for pattern in _DATE_PATTERNS:
        if not len(indices):
            break
        is_match, groups = extract_groups(strings, pattern + _TIME_PATTERN)
        if is_match.any():
            _store_groups(groups, indices[is_match], scanned)
            strings, indices = strings.filter(~is_match), indices[~is_match]
    return scanned


def _store_iso_dates(
    strings: Strings, zone_length: int, indices: Indices, out: ScannedDates
) -> None:
    """Write each date to `out` as the microseconds after 1970-01-01."""

    def cast_to_microseconds(strings: Strings, time_zone: str | None = None) -> NDArray[Any]:
        return to_numpy(pc.cast(strings, pa.timestamp("us", time_zone)).view(pa.int64()))

    if zone_length:
        local_times = cast_to_microseconds(pc.utf8_slice_codeunits(strings, 0, -zone_length))
        out.utc_offsets[indices] = (local_times - cast_to_microseconds(strings, "UTC")) / 1e6
    else:
        local_times = cast_to_microseconds(strings)
    out.years[indices], out.months[indices], out.days[indices] = 1970, 1, 1
    out.microseconds[indices] = local_times


def _store_groups(groups: dict[str, Strings], indices: Indices, out: ScannedDates) -> None:
    out.years[indices] = cast_to_floats(groups["year"])
    out.months[indices] = map_distinct(groups["month"], _parse_month)
    out.days[indices] = cast_to_floats(groups["day"]) if "day" in groups else 1
    out.has_short_year[indices] = to_numpy(pc.binary_length(groups["year"])) == 2
    if "separator" in groups:
        out.is_order_dependent[indices] = True
        out.is_dotted[indices] = to_numpy(pc.equal(groups["separator"], "."))
    if pc.any(pc.not_equal(groups["hour"], "")).as_py():
        seconds = compute_clock_seconds(groups) + compute_fraction(groups["fraction"])
        out.microseconds[indices] = np.round(seconds * 1e6)
        out.utc_offsets[indices] = map_distinct(groups["zone"], _parse_utc_offset)


def _parse_month(text: str) -> int:
    return int(text) if text.isdecimal() else _MONTH_BY_NAME.get(text, 0)


def _parse_utc_offset(zone: str) -> float:
    """Return the seconds in a `zone` such as "z", "cet" or "gmt+05:30", or NaN if it is empty."""
    if offset := re.search(r"([+-])(\d\d??):?(\d\d)?$", zone):
        sign, hours, minutes = offset.groups("0")
        return (3600 * int(hours) + 60 * int(minutes)) * (-1 if sign == "-" else 1)
    return 3600 * _ZONE_HOURS.get(zone.strip(), 0) if zone.strip() else np.nan
