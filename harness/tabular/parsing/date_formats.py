"""Infer the order of the fields of a date column, and the century of its two-digit years."""

import datetime

import numpy as np

from harness.tabular.parsing.column_parser import POSIX_FIRST_YEAR
from harness.tabular.parsing.dates import DateOrder, ScannedDates
from harness.tabular.parsing.text_columns import TextColumn
from harness.tabular.strings import Mask

_MIN_PAST_GAP = 20  # unused years around the current one, which imply only past dates
_MAX_MEDIAN_YEARS_AHEAD = 15
_MIN_DISTINCT_DAYS = 20


def infer_date_order(text: TextColumn, is_present: Mask) -> DateOrder | None:
    """Return the order under which most cells are valid, or None for a tie."""
    scanned = text.dates
    is_dependent = scanned.is_order_dependent & is_present
    if not is_dependent.any():
        return None

    def count_valid_rows(order: DateOrder) -> int:
        instants = scanned.to_values(order, POSIX_FIRST_YEAR).instants
        return text.count_rows(is_dependent & ~np.isnat(instants))

    day_count, month_count = count_valid_rows("day-first"), count_valid_rows("month-first")
    if scanned.has_short_year[is_dependent].all():
        year_first_excess = count_valid_rows("year-first") - max(day_count, month_count)
        if year_first_excess > max(1, day_count // 10) or (
            year_first_excess >= 0 and _has_day_in_last_field(scanned, is_dependent)
        ):
            return "year-first"
    if day_count != month_count:
        return "day-first" if day_count > month_count else "month-first"
    return "day-first" if scanned.is_dotted[is_dependent].all() else None


def guess_date_order(scanned: ScannedDates) -> DateOrder:
    """Return the order that spaces the dates most evenly, such as the first of every month."""

    def compute_largest_gap(order: DateOrder) -> int:
        instants = scanned.to_values(order, POSIX_FIRST_YEAR).instants
        return int(np.diff(np.sort(instants[~np.isnat(instants)].view(np.int64))).max(initial=0))

    orders: list[DateOrder] = ["month-first", "day-first"]
    return min(orders, key=compute_largest_gap)


def infer_century(short_years: np.ndarray, row_counts: np.ndarray) -> int:
    """Return the first year of the 100 years that contain the two-digit `short_years`.

    The pivot is the middle of a gap between the years, modulo 100: the gap that contains the
    current year if it spans `_MIN_PAST_GAP` years, and otherwise the widest. The median year is
    then at most `_MAX_MEDIAN_YEARS_AHEAD` years in the future.
    """
    current_year = datetime.date.today().year
    past_years = current_year - (current_year - short_years) % 100
    years = np.unique(past_years)
    gaps = np.diff(years, append=years[0] + 100)
    gap_index = -1 if gaps[-1] >= min(gaps.max(), _MIN_PAST_GAP) else gaps.argmax()
    first_year = int(years[gap_index] + (gaps[gap_index] + 1) // 2)
    full_years = first_year + (short_years - first_year) % 100
    median = np.quantile(full_years, 0.5, weights=row_counts, method="inverted_cdf")
    return first_year + 100 * int((current_year + _MAX_MEDIAN_YEARS_AHEAD - median) // 100)


def _has_day_in_last_field(scanned: ScannedDates, mask: Mask) -> bool:
    """Return whether the last field covers the days of a month, and the first has few values."""
    first_fields, last_fields = np.unique(scanned.days[mask]), np.unique(scanned.years[mask])
    has_many_days = len(last_fields) >= max(_MIN_DISTINCT_DAYS, 2 * len(first_fields))
    return has_many_days and last_fields[-1] in (30, 31) and last_fields[0] <= 2
