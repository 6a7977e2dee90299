"""Infer the type and format of each column of a table, and fit its parser."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from harness.tabular.categories import CategoryIndex, CategoryKey, factorize_column
from harness.tabular.frames import Column
from harness.tabular.numeric import (
    get_time_zone,
    has_categorical_dtype,
    infer_value_type,
    is_rounded_by_float,
)
from harness.tabular.parsing import date_formats, units
from harness.tabular.parsing.column_parser import (
    ColumnParser,
    ParsedColumn,
    make_invalid_cells_issue,
    process_columns,
)
from harness.tabular.parsing.dates import DateOrder
from harness.tabular.parsing.issues import ParseIssue, format_examples
from harness.tabular.parsing.numbers import DecimalMark
from harness.tabular.parsing.text_columns import TextColumn, scan_columns, to_strings
from harness.tabular.strings import Mask, normalize_text

type DeclaredType = Literal["number", "category", "date"]

_MAX_OUTLIER_FRACTION = 0.05
_MIN_ROWS_FOR_OUTLIER = 5  # from this many cells, a single one is always an outlier
_MIN_NON_ORDINAL_VALUES = 10  # fewer distinct numbers plus a string are ordinal: 1, 2, 3, "4+"
_MAX_ORDINAL_OUTLIER_FRACTION = 0.01
# A few distinct strings among many distinct values are missing-value tokens, however frequent.
_MAX_TOKENS, _MIN_VALUES_FOR_TOKENS = 3, 20
_MAX_LEARNED_NA_VALUES = 10
_MAX_UNAMBIGUOUS_YEAR_SPAN = 95
_SAMPLE_ROWS = 1000
_MAX_UNSAMPLED_STRINGS = 20_000  # with more, a sample first rules out types, as for identifiers


class _TypeCandidate(NamedTuple):
    """A text column parsed as one type. The arrays have one element per distinct string."""

    parser: ColumnParser
    values: np.ndarray
    is_valid: Mask
    issues: Sequence[ParseIssue] = ()


@dataclass(frozen=True)
class ParserInference:
    """Fits parsers to the `columns` of one table. Options that are None are inferred."""

    columns: Sequence[Column]
    na_values: Sequence[str] = ()
    decimal_mark: DecimalMark | None = None
    date_order: DateOrder | None = None
    # True for a frame whose reader converted the integers, so that any left as strings are codes.
    integer_strings_are_codes: bool = False

    def fit_columns(
        self, declared_types: Mapping[int, DeclaredType | None]
    ) -> dict[int, ParsedColumn]:
        """Parse the column at each key of `declared_types`. A type of None is inferred.

        Raises `ColumnError` for a column that cannot be parsed.
        """
        parsed_columns = dict(
            process_columns(
                {index: self.columns[index] for index in declared_types},
                lambda index, column: self._fit_typed(column, declared_types[index]),
                lambda index, text: self._fit_text(text, declared_types[index]),
            )
        )
        # New rows may need a format that a column's own training cells did not show.
        for column_type, field_name in (("number", "decimal_mark"), ("date", "date_order")):
            formats = {
                index: getattr(parsed.parser, field_name)
                for index, parsed in parsed_columns.items()
                if parsed.parser.column_type == column_type
            }
            if table_format := _get_consensus(formats.values()):
                for index in (index for index, value in formats.items() if value is None):
                    parser = replace(parsed_columns[index].parser, **{field_name: table_format})
                    parsed_columns[index] = parsed_columns[index]._replace(parser=parser)
        return {index: parsed_columns[index] for index in declared_types}

    @cached_property
    def _na_values(self) -> tuple[str, ...]:
        return tuple(map(normalize_text, self.na_values))

    @cached_property
    def _sample(self) -> list[TextColumn]:
        """Evenly spaced rows of the string columns, to resolve another column's ambiguity."""
        step = max(1, len(self.columns[0]) // _SAMPLE_ROWS)
        columns = [column[::step] for column in self.columns if infer_value_type(column) == "other"]
        return list(scan_columns((column, to_strings(column)) for column in columns))

    @cached_property
    def _table_decimal_mark(self) -> DecimalMark | None:
        return self._find_consensus(_infer_decimal_mark)

    @cached_property
    def _table_date_order(self) -> DateOrder | None:
        def infer_order(text: TextColumn, is_present: Mask) -> DateOrder | None:
            is_date = text.dates.is_order_dependent & ~text.dates.is_dotted
            has_dates = 2 * text.count_rows(is_date) > text.count_rows(is_present)
            return date_formats.infer_date_order(text, is_present) if has_dates else None

        return self._find_consensus(infer_order)

    def _find_consensus[Value](
        self, infer: Callable[[TextColumn, Mask], Value | None]
    ) -> Value | None:
        """Return the result of `infer` if all columns that have one agree."""
        return _get_consensus(
            infer(text, ~text.find_missing(self._na_values)) for text in self._sample
        )

    def _fit_typed(self, column: Column, declared_type: DeclaredType | None) -> ParsedColumn | None:
        value_type = infer_value_type(column)
        if declared_type == "category" or value_type == "other":
            return None
        if declared_type is None and pd.isna(column[0]) is True and pd.isna(column).all():
            return ColumnParser("empty").parse_typed(column)
        if value_type == "number":
            if declared_type == "date":
                return None
            if declared_type is None and is_rounded_by_float(column):
                return fit_categories(*factorize_column(column), self._na_values)
            return ColumnParser("number", self._na_values, self.decimal_mark).parse_typed(column)
        parser = ColumnParser(
            value_type, self._na_values, date_order=self.date_order, time_zone=get_time_zone(column)
        )
        return parser.parse_typed(column)

    def _fit_text(self, text: TextColumn, declared_type: DeclaredType | None) -> ParsedColumn:
        if declared_type == "category" or (
            not declared_type and has_categorical_dtype(text.source)
        ):
            return self._fit_categories(text)
        is_present = ~text.find_missing(self._na_values)
        if declared_type is None and not is_present.any():
            if any(text.get_labels(self._na_values)):
                return self._fit_categories(text)  # "?" against "" may carry information
            return ParsedColumn(ColumnParser("empty"), np.full(len(text.row_indices), np.nan))
        if (candidate := self._select_candidate(text, is_present, declared_type)) is None:
            return self._fit_categories(text)
        is_invalid = is_present & ~candidate.is_valid
        if declared_type is None:
            issues = self._check_for_categories(text, candidate, is_present)
            if issues is not None:
                return self._fit_categories(text)._replace(issues=issues)
        parser, issues = candidate.parser, list(candidate.issues)
        if is_invalid.any() and candidate.is_valid.any():
            # At prediction these strings are missing too, even in a table of one row.
            tokens = text.get_strings(is_invalid, _MAX_LEARNED_NA_VALUES + 1)
            if len(tokens) <= _MAX_LEARNED_NA_VALUES:
                parser = replace(parser, na_values=(*parser.na_values, *tokens))
                n_invalid, example = text.count_rows(is_invalid), format_examples(tokens[:3])
                issues.append(make_invalid_cells_issue(parser.column_type, n_invalid, example))
        parsed = parser.parse_text(text)
        if parser.column_type == "number" and declared_type is None:
            issues.append(_describe_numeric_strings(text, is_present))
        return parsed._replace(issues=[*issues, *parsed.issues])

    def _select_candidate(
        self, text: TextColumn, is_present: Mask, declared_type: DeclaredType | None
    ) -> _TypeCandidate | None:
        """Return the candidate with the most valid rows, or None if a sample rules out all."""
        parse_functions = {
            None: [self._parse_as_numbers, self._parse_as_dates, self._parse_as_durations],
            "number": [self._parse_as_numbers, self._parse_as_durations],
            "date": [self._parse_as_dates, self._parse_as_durations],
        }[declared_type]
        if declared_type is None and len(is_present) > _MAX_UNSAMPLED_STRINGS:
            sample = text.sample_strings(_SAMPLE_ROWS)
            is_sampled = ~sample.find_missing(self._na_values)
            parse_functions = [
                parse
                for parse in parse_functions
                if parse(sample, is_sampled).is_valid.mean() > _MAX_OUTLIER_FRACTION
            ]
        candidates = []
        for parse in parse_functions:
            candidates.append(parse(text, is_present))
            if np.array_equal(candidates[-1].is_valid, is_present):
                break
        return max(
            candidates, key=lambda candidate: text.count_rows(candidate.is_valid), default=None
        )

    def _parse_as_numbers(self, text: TextColumn, is_present: Mask) -> _TypeCandidate:
        scanned, issues = text.numbers, []
        decimal_mark = self.decimal_mark or _infer_decimal_mark(text, is_present)
        unit = _infer_unit(text, is_present)
        is_ambiguous = scanned.is_ambiguous & is_present
        if decimal_mark is None and is_ambiguous.any():
            decimal_mark = self._table_decimal_mark
            if decimal_mark is None and _is_single_outlier(text, is_ambiguous, is_present):
                is_present = is_present & ~is_ambiguous
            elif decimal_mark is None:
                decimal_mark, message = "point", "may use a decimal mark or a thousands separator."
                example = format_examples(text.get_strings(is_ambiguous, 1))
                issues.append(ParseIssue("ambiguous_decimal_mark", message, example))
        parser = ColumnParser("number", self._na_values, decimal_mark, unit)
        values = scanned.to_values(decimal_mark or "point", unit)
        return _TypeCandidate(parser, values, is_present & ~np.isnan(values), issues)

    def _parse_as_dates(self, text: TextColumn, is_present: Mask) -> _TypeCandidate:
        scanned, parser, issues = text.dates, ColumnParser("date", self._na_values), []
        if not scanned.months.any():
            return _TypeCandidate(parser, scanned.months, np.zeros_like(is_present))
        order = self.date_order or date_formats.infer_date_order(text, is_present)
        if order is None and scanned.is_order_dependent.any():
            order = self._table_date_order
        if order is None and (is_ambiguous := scanned.is_ambiguous & is_present).any():
            if _is_single_outlier(text, is_ambiguous, is_present):
                is_present = is_present & ~is_ambiguous
            else:
                order = date_formats.guess_date_order(scanned)
                message = "has dates whose order of day and month is ambiguous."
                example = format_examples(text.get_strings(is_ambiguous, 1))
                issues.append(ParseIssue("ambiguous_date_order", message, example))
        parser = replace(parser, date_order=order)
        instants = scanned.to_values(parser.date_order, parser.first_year).instants
        is_valid = is_present & ~np.isnat(instants)
        if (is_short := is_valid & scanned.has_short_year).any():
            short_years = scanned.resolve_fields(parser.date_order)[0][is_short]
            first_year = date_formats.infer_century(short_years, text.row_counts[is_short])
            parser = replace(parser, first_year=first_year)
            issues.append(_describe_century(first_year + (short_years - first_year) % 100))
        return _TypeCandidate(parser, instants, is_valid, issues)

    def _parse_as_durations(self, text: TextColumn, is_present: Mask) -> _TypeCandidate:
        seconds, has_two_fields, has_one_component = text.durations
        is_valid = is_present & ~np.isnan(seconds)
        if has_one_component[is_valid].all():  # such as "5m", which may be in meters
            is_valid = np.zeros_like(is_valid)
        # Race times such as 59:30 and 1:02:03: as hours, the short form would be the longer time.
        short, long = is_valid & has_two_fields, is_valid & ~has_two_fields
        minutes_first = bool(
            short.any()
            and text.count_rows(long) > 1
            and np.median(seconds[short]) > seconds[long].max()
        )
        parser = ColumnParser("duration", self._na_values, minutes_first=minutes_first)
        return _TypeCandidate(parser, seconds, is_valid)

    def _check_for_categories(
        self, text: TextColumn, candidate: _TypeCandidate, is_present: Mask
    ) -> list[ParseIssue] | None:
        """Return the issues of reading `text` as categories, or None if `candidate` is better."""
        column_type, is_valid = candidate.parser.column_type, candidate.is_valid
        n_present, n_valid = text.count_rows(is_present), text.count_rows(is_valid)
        if not n_valid:
            return []
        # The thresholds on distinct values are small, so the first strings suffice.
        n_values = len(set(candidate.values[is_valid][:_SAMPLE_ROWS].tolist()))
        is_ordinal = n_values < _MIN_NON_ORDINAL_VALUES
        if column_type == "number":
            if _has_codes(text, is_valid):
                return []
            n_unknown = text.count_rows(is_valid & text.numbers.has_unknown_suffix)
            if is_ordinal and not _are_outliers(n_unknown, n_present):
                return []
            if self.integer_strings_are_codes and _has_only_integers(text):
                message = "contains integers as strings and is read as categorical."
                return [] if is_ordinal else [ParseIssue("integer_strings", message)]
        is_invalid, n_invalid = is_present & ~is_valid, n_present - n_valid
        if is_ordinal and column_type == "number":
            return (
                None if _are_outliers(n_invalid, n_present, _MAX_ORDINAL_OUTLIER_FRACTION) else []
            )
        has_tokens = is_invalid.sum() <= _MAX_TOKENS and n_values >= _MIN_VALUES_FOR_TOKENS
        if has_tokens or _are_outliers(n_invalid, n_present):
            return None
        if is_ordinal or n_valid <= n_invalid:
            return []
        message = f"mixes {column_type}s with other strings, and is read as categorical."
        example = format_examples(text.get_strings(is_invalid, 3))
        declared_type = "date" if column_type == "date" else "number"
        return [ParseIssue("mixed_cells", message, example, declared_type)]

    def _fit_categories(self, text: TextColumn) -> ParsedColumn:
        return fit_categories(text.row_indices, text.get_labels(self._na_values), self._na_values)


def fit_categories(
    key_indices: np.ndarray, keys: list[CategoryKey], na_values: tuple[str, ...] = ()
) -> ParsedColumn:
    """Return the categorical column whose rows are `keys` at `key_indices`."""
    parser = ColumnParser("category", na_values, categories=CategoryIndex.sort_keys(keys))
    codes = np.empty(len(key_indices), dtype=np.int32)
    parser.category_index.encode_factorized(key_indices, keys, codes)
    return ParsedColumn(parser, codes)


def _are_outliers(n_cells: int, n_rows: int, max_fraction: float = _MAX_OUTLIER_FRACTION) -> bool:
    """Return whether `n_cells` of `n_rows` are too few to decide the type of their column."""
    return n_cells <= max_fraction * n_rows or (n_cells == 1 and n_rows >= _MIN_ROWS_FOR_OUTLIER)


def _is_single_outlier(text: TextColumn, mask: Mask, is_present: Mask) -> bool:
    return text.count_rows(mask) == 1 and text.count_rows(is_present) >= _MIN_ROWS_FOR_OUTLIER


def _infer_decimal_mark(text: TextColumn, is_present: Mask) -> DecimalMark | None:
    """Return the mark under which more cells are valid; None for a tie, or if few are numbers."""
    is_point, is_comma = ~np.isnan(text.numbers.point), ~np.isnan(text.numbers.comma)
    point_count, comma_count = (text.count_rows(is_present & mask) for mask in (is_point, is_comma))
    if point_count == comma_count or 2 * max(point_count, comma_count) < text.count_rows(
        is_present
    ):
        return None
    return "point" if point_count > comma_count else "comma"


def _infer_unit(text: TextColumn, is_present: Mask) -> str:
    """Return the most frequent unit, or "" if only outliers have one."""
    has_unit = text.numbers.has_unit & is_present
    if not has_unit.any() or _are_outliers(text.count_rows(has_unit), text.count_rows(is_present)):
        return ""
    counts: Counter[str] = Counter()
    for name, count in zip(
        text.numbers.unit_names[has_unit].tolist(), text.row_counts[has_unit].tolist(), strict=True
    ):
        counts[name] += count
    name = max(sorted(counts), key=counts.__getitem__)
    # A letter after some of the numbers, as in house number "12a", is part of a label.
    is_known = name in units.KNOWN_UNITS or units.get_unit(name).dimension == units.CURRENCY
    return name if is_known or 2 * counts[name] > text.count_rows(is_present) else ""


def _has_codes(text: TextColumn, is_valid: Mask) -> bool:
    """Return whether zero-padded or very long integers are frequent, or pad to a fixed width."""
    is_code, n_digits = text.numbers.is_code & is_valid, text.numbers.n_digits
    n_codes, n_valid = text.count_rows(is_code), text.count_rows(is_valid)
    if not _are_outliers(n_codes, n_valid):
        return True
    if n_codes < 2:
        return False
    width = int(np.bincount(n_digits[is_code]).argmax())
    return width > 2 and _are_outliers(text.count_rows(is_valid & (n_digits != width)), n_valid)


def _has_only_integers(text: TextColumn) -> bool:
    """Return whether every cell is empty or an integer that pandas would have converted."""
    has_fractions = (text.numbers.point != text.numbers.point.round()) & ~text.find_missing(())
    return not has_fractions.any() and bool(text.match_pattern(r"([+-]?\d+(\.0*)?)?").all())


def _describe_numeric_strings(text: TextColumn, is_present: Mask) -> ParseIssue:
    tokens = [] if is_present.all() else list(filter(None, text.get_strings(~is_present, 8)))
    na_clause = f", with {format_examples(tokens)} as missing" if tokens else ""
    return ParseIssue(
        "numeric_strings", f"contains numbers as strings and is read as numeric{na_clause}."
    )


def _describe_century(years: np.ndarray) -> ParseIssue:
    message = f"has two-digit years, read as {years.min()} to {years.max()}."
    is_ambiguous = np.ptp(years) > _MAX_UNAMBIGUOUS_YEAR_SPAN
    return ParseIssue("ambiguous_century" if is_ambiguous else "century", message)


def _get_consensus[Value](values: Iterable[Value | None]) -> Value | None:
    """Return the only distinct one of `values` besides None, or None."""
    distinct_values = {value for value in values if value is not None}
    return distinct_values.pop() if len(distinct_values) == 1 else None
