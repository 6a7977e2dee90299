"""Read durations and times of day, such as 37:05:24, 1:05 PM, 2 days 03:00:00 and 1h 30m."""

from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from harness.tabular.numeric import Float64Array
from harness.tabular.strings import (
    Indices,
    Mask,
    Strings,
    cast_to_floats,
    extract_groups,
    match_pattern,
    to_numpy,
)

MERIDIEM_PATTERN = r"(?: ?(?P<meridiem>[ap])\.?m\.?)?"

_CLOCK_PATTERN = (
    r"(?:(?P<days>-?\d+) days?,? \+?)?(?P<sign>-?)(?P<hour>\d+):(?P<minute>[0-5]\d)"
    rf"(?::(?P<second>[0-5]\d))?(?:[.,](?P<fraction>\d+))?{MERIDIEM_PATTERN}"
)
_COMPONENTS = {"d": ("d|days?", 86_400), "h": ("h|hrs?|hours?", 3600)}
_COMPONENTS |= {"m": ("m|mins?|minutes?", 60), "s": ("s|secs?|seconds?", 1)}
_COMPONENT_PATTERN = "p?" + "".join(
    rf"(?:t?(?P<{group}>\d+(?:\.\d+)?) ?(?:{names}),? ?)?"
    for group, (names, _) in _COMPONENTS.items()
)


class ScannedDurations(NamedTuple):
    """Each string parsed as a duration."""

    seconds: Float64Array  # NaN if invalid
    has_two_fields: Mask  # "12:30" is in `seconds` as hours and minutes, but may be minutes
    has_one_component: Mask  # "5 min" is also a number with a unit

    def select_strings(self, indices: Indices) -> ScannedDurations:
        """Return the fields of the strings at `indices`."""
        return ScannedDurations._make(field[indices] for field in self)

    def to_values(self, minutes_first: bool) -> Float64Array:
        """Return the durations in seconds. With `minutes_first`, "12:30" is 750 seconds."""
        return np.where(self.has_two_fields & minutes_first, self.seconds / 60, self.seconds)


def scan_durations(strings: Strings) -> ScannedDurations:
    """Parse each of the normalized `strings`, independently of the others."""
    strings = pc.ascii_lower(strings)
    seconds = np.full(len(strings), np.nan)
    has_two_fields, has_one_component = np.zeros((2, len(strings)), dtype=bool)

    is_match, groups = extract_groups(strings, _CLOCK_PATTERN)
    if is_match.any():
        has_seconds, has_fraction, has_meridiem, has_days, is_negative = (
            to_numpy(pc.not_equal(groups[name], ""))
            for name in ("second", "fraction", "meridiem", "days", "sign")
        )
        clock = compute_clock_seconds(groups)
        clock = np.where(has_fraction & ~has_seconds, clock / 60, clock)  # 1:23.45 is in minutes
        clock += compute_fraction(groups["fraction"])
        seconds[is_match] = np.where(is_negative, -clock, clock)
        seconds[is_match] += 86_400 * cast_to_floats(groups["days"])
        has_two_fields[is_match] = ~(has_seconds | has_fraction | has_meridiem | has_days)

    is_match, groups = extract_groups(strings, _COMPONENT_PATTERN)
    if is_match.any():
        components = np.array(
            [size * cast_to_floats(groups[name], np.nan) for name, (_, size) in _COMPONENTS.items()]
        )
        counts = (~np.isnan(components)).sum(axis=0)
        seconds[is_match] = np.where(counts > 0, np.nansum(components, axis=0), np.nan)
        has_one_component[is_match] = (counts == 1) & ~match_pattern(strings, "pt.*")[is_match]
    return ScannedDurations(seconds, has_two_fields, has_one_component)


def compute_clock_seconds(groups: dict[str, Strings]) -> Float64Array:
    """Return the whole seconds in the regex groups hour, minute, second and meridiem."""
    hours = cast_to_floats(groups["hour"])
    is_am, is_pm = (to_numpy(pc.equal(groups["meridiem"], letter)) for letter in "ap")
    hours += 12 * (is_pm & (hours < 12)) - 12 * (is_am & (hours == 12))
    return 3600 * hours + 60 * cast_to_floats(groups["minute"]) + cast_to_floats(groups["second"])


def compute_fraction(digits: Strings) -> Float64Array:
    """Return the value of the `digits` after a decimal mark, truncated to microseconds."""
    return cast_to_floats(pc.utf8_rpad(pc.utf8_slice_codeunits(digits, 0, 6), 6, "0")) / 1e6
