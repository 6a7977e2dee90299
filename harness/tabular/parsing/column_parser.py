"""The fitted parser of one column. It reads each cell independently of the other cells."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
import pandas as pd

from harness.tabular.categories import CategoryIndex, CategoryKey
from harness.tabular.frames import Column
from harness.tabular.numeric import (
    Float64Array,
    convert_to_floats,
    convert_to_timestamps,
    infer_value_type,
)
from harness.tabular.parsing import units
from harness.tabular.parsing.dates import NOT_A_TIME, DateOrder, try_cast_iso_dates
from harness.tabular.parsing.issues import ColumnError, ParseIssue, format_examples
from harness.tabular.parsing.numbers import DecimalMark
from harness.tabular.parsing.text_columns import TextColumn, scan_columns, to_strings
from harness.tabular.strings import BOOLEAN_LABELS, Mask

# An "empty" column had only missing values at fit time. It counts as numeric and is always NaN.
type ColumnType = Literal["number", "date", "duration", "category", "empty"]

POSIX_FIRST_YEAR = 1969


class ParsedColumn(NamedTuple):
    """The values of a column, one per row."""

    parser: ColumnParser
    # `Timestamps` for dates, int32 indices into `parser.categories` for categories, else float64.
    values: Any
    issues: Sequence[ParseIssue] = ()


@dataclass(frozen=True)
class ColumnParser:
    """The type and format of a column. The field names are keys of the stored formats."""

    column_type: ColumnType
    na_values: tuple[str, ...] = ()  # in addition to `NA_VALUES`
    decimal_mark: DecimalMark | None = None  # None, like `date_order`, if no cell showed it
    unit: str = ""
    date_order: DateOrder | None = None
    first_year: int = POSIX_FIRST_YEAR  # two-digit years are in the century that starts here
    time_zone: str = ""  # of the calendar parts of zoned times; "" for each cell's own zone
    minutes_first: bool = False  # whether the duration "12:30" is minutes and seconds
    categories: tuple[CategoryKey, ...] = ()
    matches_variants: bool = True  # see `CategoryIndex`; False in model format 1

    @cached_property
    def category_index(self) -> CategoryIndex:
        """The index of `categories`."""
        return CategoryIndex(self.categories, self.matches_variants)

    def to_json(self) -> dict[str, Any]:
        """Return the fields that differ from their defaults."""
        values = ((field, getattr(self, field.name)) for field in fields(self))
        return {
            field.name: list(value) if isinstance(value, tuple) else value
            for field, value in values
            if value != field.default
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> ColumnParser:
        """Return the parser whose `to_json` gave `data`. Raise ValueError for an invalid field."""
        values: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value for name, value in data.items()
        }
        for name, value in values.items():
            is_valid = (
                value in get_args(_LITERAL_FIELDS[name].__value__)
                if name in _LITERAL_FIELDS
                else type(value) is type(getattr(cls, name, None))
            )
            if not is_valid:
                raise ValueError(f"The column parser's {name} is invalid: {value!r:.60}.")
        return cls(**values)

    def parse_typed(self, column: Column) -> ParsedColumn | None:
        """Parse a column of numbers, dates or durations. Return None if it needs `parse_text`."""
        if self.column_type == "empty":
            return ParsedColumn(self, np.full(len(column), np.nan))
        value_type = infer_value_type(column)
        if value_type == "other":
            is_date = self.column_type == "date" and not self.na_values
            iso_dates = try_cast_iso_dates(column) if is_date else None
            return None if iso_dates is None else ParsedColumn(self, iso_dates)
        if self.column_type == "number":
            if value_type != "number":
                raise ValueError("it contains dates where numbers are expected.")
            return ParsedColumn(self, self._mask_sentinels(convert_to_floats(column)))
        if value_type == "number":
            return None  # only missing values, or dates such as 20240131, are valid
        timestamps = convert_to_timestamps(column)
        if self.column_type == "duration":
            return ParsedColumn(self, timestamps.to_seconds())
        return ParsedColumn(self, timestamps.convert_zone(self.time_zone))

    def parse_text(self, text: TextColumn) -> ParsedColumn:
        """Parse `text`. An invalid cell is missing, and is reported; no valid cell is an error."""
        is_missing = text.find_missing(self.na_values)
        issues: list[ParseIssue] = []
        if self.column_type == "date":
            dates = text.dates.to_values(self.date_order, self.first_year)
            dates.instants[is_missing | self._find_ambiguous_dates(text, is_missing)] = NOT_A_TIME
            is_valid = ~np.isnat(dates.instants)
            values: Any = dates.convert_zone(self.time_zone).select_rows(text.row_indices)
        else:
            numbers = np.where(is_missing, np.nan, self._parse_numbers(text, is_missing))
            is_valid = ~np.isnan(numbers)
            values = numbers[text.row_indices]
            if self.column_type == "number":
                issues += self._check_number_formats(text, is_valid)
                values = self._mask_sentinels(self._restore_floats(values, text.source))
        if (is_invalid := ~is_valid & ~is_missing).any():
            issues.append(self._report_invalid_cells(text, is_invalid, is_valid))
        return ParsedColumn(self, values, issues)

    def _find_ambiguous_dates(self, text: TextColumn, is_missing: Mask) -> Mask | bool:
        """Return a mask of a cell that needs the unknown `date_order`. Raise for several cells."""
        if self.date_order:
            return False
        is_ambiguous = text.dates.is_ambiguous & ~text.dates.is_dotted & ~is_missing
        if text.count_rows(is_ambiguous) > min(1, len(text.row_indices) - 1):
            example = format_examples(text.get_strings(is_ambiguous, 1))
            raise ValueError(
                f"the order of day and month in {example} is ambiguous, and the training dates "
                "did not show it. Write dates as 2024-01-31."
            )
        return is_ambiguous

    def _parse_numbers(self, text: TextColumn, is_missing: Mask) -> Float64Array:
        if self.column_type == "duration":
            return text.durations.to_values(self.minutes_first)
        numbers = text.numbers.to_values(self.decimal_mark or "point", self.unit)
        if (np.isnan(numbers) & ~is_missing).any():
            for value, label in enumerate(BOOLEAN_LABELS):
                numbers[text.match_values([label], ignore_case=True)] = value
        return numbers

    def _restore_floats(self, values: Float64Array, column: Column) -> Float64Array:
        """Undo the decimal comma for the cells of a mixed column that were floats already."""
        if self.decimal_mark == "comma" and not isinstance(column.dtype, pd.StringDtype):
            cells = np.asarray(column, dtype=object)
            is_float = np.array([isinstance(cell, float) for cell in cells])
            values[is_float] = cells[is_float]
        return values

    def _mask_sentinels(self, numbers: Float64Array) -> Float64Array:
        """Apply `na_values` by value, so that "-999" also matches -999.0."""
        if not self.na_values:
            return numbers
        sentinels = pd.to_numeric(list(self.na_values), errors="coerce")
        return np.where(np.isin(numbers, sentinels), np.nan, numbers)

    def _check_number_formats(self, text: TextColumn, is_valid: Mask) -> Iterator[ParseIssue]:
        """Report the valid cells whose value is uncertain because formats are mixed."""
        scanned = text.numbers
        mark = self.decimal_mark or "point"
        if (is_ambiguous := is_valid & scanned.is_ambiguous).any():
            is_uncertain = is_valid & np.isnan(getattr(scanned, mark))  # has the other mark
            if self.decimal_mark is None:
                is_uncertain |= is_ambiguous & (np.abs(scanned.point) > np.abs(scanned.comma))
            if is_uncertain.any():
                message = f"may use either decimal mark. Ambiguous cells use the decimal {mark}."
                examples = text.get_strings(is_ambiguous, 1) + text.get_strings(is_uncertain, 1)
                yield ParseIssue("mixed_formats", message, format_examples(dict.fromkeys(examples)))
        is_amount = not self.unit or units.get_unit(self.unit).dimension == units.CURRENCY
        if is_amount and scanned.has_unit.any():
            has_other_unit = is_valid & scanned.has_unit & (scanned.unit_names != self.unit)
            if has_other_unit.any():
                message = (
                    f"has {text.count_rows(has_other_unit):,} cell(s) with another currency or "
                    "percent sign than most of its training cells. They are not converted."
                )
                examples = text.get_strings(has_other_unit, 3)
                yield ParseIssue("mixed_formats", message, format_examples(examples))

    def _report_invalid_cells(
        self, text: TextColumn, is_invalid: Mask, is_valid: Mask
    ) -> ParseIssue:
        n_invalid = text.count_rows(is_invalid)
        example = format_examples(text.get_strings(is_invalid, 3))
        is_single_cell = n_invalid == 1 and len(text.row_indices) > 1
        if not is_valid.any() and not is_single_cell:
            raise ValueError(f"no cell is a {self.column_type}, for example {example}.")
        return make_invalid_cells_issue(self.column_type, n_invalid, example)


_LITERAL_FIELDS = {"column_type": ColumnType, "decimal_mark": DecimalMark, "date_order": DateOrder}


def make_invalid_cells_issue(column_type: ColumnType, n_invalid: int, example: str) -> ParseIssue:
    """Return the issue for `n_invalid` cells that are read as missing."""
    message = f"has {n_invalid:,} cell(s) that are not {column_type}s, read as missing."
    return ParseIssue("invalid_cells", message, example)


def parse_columns(
    parsers: Mapping[int, ColumnParser], columns: Sequence[Column]
) -> Iterator[tuple[int, ParsedColumn]]:
    """Apply the non-categorical `parsers` to the `columns` at their keys, in any order."""
    return process_columns(
        {index: columns[index] for index in parsers},
        lambda index, column: parsers[index].parse_typed(column),
        lambda index, text: parsers[index].parse_text(text),
    )


def process_columns[Result](
    columns: Mapping[int, Column],
    process_typed: Callable[[int, Column], Result | None],
    process_text: Callable[[int, TextColumn], Result],
) -> Iterator[tuple[int, Result]]:
    """Yield each index with `process_typed` of its column or, if that is None, `process_text`.

    A TypeError or ValueError is raised again as a `ColumnError`.
    """
    text_columns = {}
    try:
        for index, column in columns.items():
            if (result := process_typed(index, column)) is None:
                text_columns[index] = (column, to_strings(column))
            else:
                yield index, result
        for index, text in zip(text_columns, scan_columns(text_columns.values()), strict=True):
            yield index, process_text(index, text)
    except (TypeError, ValueError) as error:
        raise ColumnError(index, error) from error
