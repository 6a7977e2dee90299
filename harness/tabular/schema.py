"""The fitted schema of a table, which converts the training table and later tables to arrays."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from harness.tabular.calendar_parts import (
    CALENDAR_PERIODS,
    compute_calendar_parts,
    select_calendar_parts,
)
from harness.tabular.categories import factorize_column
from harness.tabular.frames import (
    Column,
    ColumnName,
    ExtractedColumns,
    extract_columns,
    format_values,
    resolve_categorical_indices,
)
from harness.tabular.numeric import has_categorical_dtype, is_rounded_by_float
from harness.tabular.parsing.column_parser import ColumnParser, ParsedColumn, parse_columns
from harness.tabular.parsing.inference import DeclaredType, ParserInference, fit_categories
from harness.tabular.parsing.issues import ColumnError, IssueKind, ParseIssue

MAX_COLUMNS = 100_000

# Copying the columns of a row-major matrix in chunks of rows keeps those rows in the CPU cache.
_COPY_CHUNK_ROWS = 2048
_NUMBER_PARSER = ColumnParser("number")
_ADVICE: dict[IssueKind, str] = {
    "mixed_cells": "Correct those cells, or list the column in categorical_features.",
    "ambiguous_decimal_mark": "It is read with a decimal point. Otherwise convert it first, for "
    "example with pandas.read_csv(..., decimal=',', thousands='.').",
    "ambiguous_date_order": "It is read {parser.date_order}. Otherwise convert it first, with "
    "pandas.to_datetime(..., format=...).",
    "ambiguous_century": "If that is wrong, write the years with four digits.",
    "numeric_strings": "If they are category codes, list it in categorical_features.",
    "integer_strings": "Convert it with pandas.to_numeric if it is numeric, or list it in "
    "categorical_features.",
    "ambiguous_codes": "Pass it as strings, for example with pandas.read_csv(..., dtype=str).",
}


class ColumnArrays(NamedTuple):
    """A table in column-major form: each column is contiguous in memory."""

    numbers: NDArray[np.float64]  # (n_numeric, n_rows); NaN is missing; dates are in seconds
    codes: NDArray[np.int32]  # (n_categorical, n_rows); from 0, or -1 for an unseen category


class Schema:
    """The names of a table's columns, and the fitted parser of each.

    Attributes
    ----------
    names : tuple of str or int, or None
        The column names, or None if the training table was an array or a list.
    parsers : list of ColumnParser
        The parser of each column.
    calendar_parts : dict of int to list of str
        The calendar parts of each date column that has any. They are the last rows of
        `ColumnArrays.numbers`, in this order.
    n_columns : int
        The number of columns.
    numeric_indices, categorical_indices : list of int
        The table's column index for each row of `ColumnArrays.numbers` and `ColumnArrays.codes`.
        A date column occurs first for its time, and again for each calendar part.
    category_counts : ndarray of shape (n_categorical,), dtype int64
        The number of categories in each categorical column, including the missing value.
    """

    def __init__(
        self,
        names: tuple[ColumnName, ...] | None,
        parsers: list[ColumnParser],
        calendar_parts: dict[int, list[str]],
    ) -> None:
        self.names = names
        self.parsers = parsers
        self.calendar_parts = calendar_parts
        self.n_columns = len(parsers)
        self.numeric_indices: list[int] = []
        self.categorical_indices: list[int] = []
        for index, parser in enumerate(parsers):
            is_categorical = parser.column_type == "category"
            (self.categorical_indices if is_categorical else self.numeric_indices).append(index)
        self._value_rows = {index: row for row, index in enumerate(self.numeric_indices)}
        self._calendar_rows = {}
        for index, parts in calendar_parts.items():
            first_row = len(self.numeric_indices)
            self._calendar_rows[index] = slice(first_row, first_row + len(parts))
            self.numeric_indices += [index] * len(parts)
        self.category_counts = np.array(
            [len(parsers[index].categories) for index in self.categorical_indices], dtype=np.int64
        )

    @classmethod
    def fit_transform(
        cls, X: Any, categorical_features: Any = None, *, calendar_features: bool = True
    ) -> tuple[Schema, ColumnArrays]:
        """Infer the schema of the training table `X`, and return it with `X` as arrays.

        `category` columns are categorical, as are strings that are not numbers, dates or
        durations. `categorical_features` selects additional columns by name, by index or with a
        boolean mask. With `calendar_features`, dates also give their calendar parts.
        """
        table = extract_columns(X)
        if len(table.columns) > MAX_COLUMNS:
            raise ValueError(f"X has {len(table.columns):,} columns; the limit is {MAX_COLUMNS:,}.")
        parsed_columns = _fit_columns(table, categorical_features)
        parsers, calendar_parts = [_NUMBER_PARSER] * len(table.columns), {}
        for index, (parser, values, _) in sorted(parsed_columns.items()):
            parsers[index] = parser
            if calendar_features and parser.column_type == "date":
                local_seconds = values.localize_seconds(values.to_seconds())
                if parts := select_calendar_parts(local_seconds):
                    calendar_parts[index] = parts
        schema = cls(table.names, parsers, calendar_parts)
        codes = [parsed_columns.pop(index).values for index in schema.categorical_indices]
        numbers = schema._convert_numeric_columns(table.columns, table.n_rows, parsed_columns)
        return schema, ColumnArrays(numbers, np.array(codes, np.int32).reshape(-1, table.n_rows))

    def transform(self, X: Any) -> ColumnArrays:
        """Return `X` as arrays. Columns are matched by name, and categories by category key."""
        table = extract_columns(X)
        columns = self._align_columns(table)
        codes = np.empty((len(self.categorical_indices), table.n_rows), dtype=np.int32)
        for index, out in zip(self.categorical_indices, codes, strict=True):
            parser, column = self.parsers[index], columns[index]
            try:
                parser.category_index.encode_column(column, out)
            except TypeError as error:
                raise _make_column_error(self.names, index, error) from error
            if ambiguity := parser.category_index.describe_ambiguity(column):
                _emit_warnings(
                    self.names, index, parser, [ParseIssue("ambiguous_codes", ambiguity)]
                )
        return ColumnArrays(self._convert_numeric_columns(columns, table.n_rows, {}), codes)

    def set_feature_attributes(self, estimator: Any) -> None:
        """Set scikit-learn's `n_features_in_` and `feature_names_in_` on `estimator`."""
        estimator.n_features_in_ = self.n_columns
        if self.names and all(isinstance(name, str) for name in self.names):
            estimator.feature_names_in_ = np.array(self.names, dtype=object)
        else:
            vars(estimator).pop("feature_names_in_", None)

    def to_json(self) -> dict[str, Any]:
        """Return the JSON form. Its keys and values are part of the saved model format."""
        return {
            "names": None if self.names is None else list(self.names),
            "parsers": [parser.to_json() for parser in self.parsers],
            "calendar_parts": [[index, parts] for index, parts in self.calendar_parts.items()],
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Schema:
        """Return the schema whose `to_json` gave `data`, in this format or in format 1."""
        if "parsers" not in data:
            data = _convert_format_1(data)
        names = None if data["names"] is None else tuple(data["names"])
        parsers = [ColumnParser.from_json(fields) for fields in data["parsers"]]
        if names is not None and len(names) != len(parsers):
            raise ValueError(f"The schema has {len(names)} names for {len(parsers)} columns.")
        date_indices = {i for i, parser in enumerate(parsers) if parser.column_type == "date"}
        for index, parts in data["calendar_parts"]:
            if index not in date_indices or not set(parts) <= set(CALENDAR_PERIODS):
                raise ValueError(f"The schema's calendar_parts of column {index!r} are invalid.")
        return cls(names, parsers, dict(data["calendar_parts"]))

    def _align_columns(self, table: ExtractedColumns) -> list[Column]:
        """Return the columns of `table` in training order: by name if both have names."""
        if self.names is not None and table.names is not None:
            if table.names == self.names:
                return table.columns
            column_by_name = dict(zip(table.names, table.columns, strict=True))
            if missing_names := [name for name in self.names if name not in column_by_name]:
                message = f"X lacks the column(s) {format_values(missing_names)} seen at fit time."
                fitted_names = set(self.names)
                if unseen_names := [name for name in table.names if name not in fitted_names]:
                    message += f" It has the unseen column(s) {format_values(unseen_names)}."
                raise ValueError(message)
            return [column_by_name[name] for name in self.names]
        if len(table.columns) != self.n_columns:
            raise ValueError(
                f"X has {len(table.columns)} features, but model is expecting "
                f"{self.n_columns} features as input."
            )
        if (self.names or table.names) not in (None, tuple(range(self.n_columns))):
            prefix = "X does not have valid" if self.names else "The model was fitted without"
            warnings.warn(f"{prefix} feature names: columns are read by position.", stacklevel=2)
        return table.columns

    def _convert_numeric_columns(
        self, columns: list[Column], n_rows: int, parsed_columns: Mapping[int, ParsedColumn]
    ) -> NDArray[np.float64]:
        """Return the array `ColumnArrays.numbers`. `parsed_columns` are not parsed again."""
        numbers = np.empty((len(self.numeric_indices), n_rows))
        direct_copies, unparsed_indices = [], []
        for index, out in zip(self._value_rows, numbers, strict=False):
            column, parser = columns[index], self.parsers[index]
            if index in parsed_columns:
                self._store_values(index, parsed_columns[index], numbers)
            elif parser.column_type == "number" and _is_numeric_array(column):
                direct_copies.append((column, out))
            else:
                unparsed_indices.append(index)
        for start in range(0, n_rows, _COPY_CHUNK_ROWS):
            chunk = slice(start, start + _COPY_CHUNK_ROWS)
            for column, out in direct_copies:
                out[chunk] = column[chunk]
        if unparsed_indices:
            self._parse_into(numbers, columns, unparsed_indices)
        return numbers

    def _parse_into(
        self, numbers: NDArray[np.float64], columns: list[Column], indices: Sequence[int]
    ) -> None:
        parsers = {index: self.parsers[index] for index in indices}
        try:
            for index, parsed in parse_columns(parsers, columns):
                self._store_values(index, parsed, numbers)
                _emit_warnings(self.names, index, parsed.parser, parsed.issues)
        except ColumnError as error:
            raise _make_column_error(self.names, error.index, error.cause) from error

    def _store_values(self, index: int, parsed: ParsedColumn, numbers: NDArray[np.float64]) -> None:
        if parsed.parser.column_type != "date":
            numbers[self._value_rows[index]] = parsed.values
            return
        numbers[self._value_rows[index]] = seconds = parsed.values.to_seconds()
        if parts := self.calendar_parts.get(index):
            local_seconds = parsed.values.localize_seconds(seconds)
            numbers[self._calendar_rows[index]] = compute_calendar_parts(local_seconds, parts)


def _fit_columns(table: ExtractedColumns, categorical_features: Any) -> dict[int, ParsedColumn]:
    """Parse the columns by index, except the NumPy arrays of numbers, which need only a copy."""
    declared_indices = resolve_categorical_indices(categorical_features, table)
    parsed_columns: dict[int, ParsedColumn] = {}
    inferred_types: dict[int, DeclaredType | None] = {}
    for index, column in enumerate(table.columns):
        if index in declared_indices or has_categorical_dtype(column):
            try:
                parsed_columns[index] = fit_categories(*factorize_column(column))
            except TypeError as error:
                raise _make_column_error(table.names, index, error) from error
        elif not _is_numeric_array(column) or _is_all_nan(column) or is_rounded_by_float(column):
            inferred_types[index] = None
    inference = ParserInference(
        table.columns, integer_strings_are_codes=categorical_features is None
    )
    try:
        parsed_columns |= inference.fit_columns(inferred_types)
    except ColumnError as error:
        raise _make_column_error(table.names, error.index, error.cause) from error
    for index, parsed in parsed_columns.items():
        _emit_warnings(table.names, index, parsed.parser, parsed.issues)
    return parsed_columns


def _is_numeric_array(column: Column) -> bool:
    return type(column) is np.ndarray and column.dtype.kind in "fiub"


def _is_all_nan(numbers: NDArray[Any]) -> bool:
    return bool(np.isnan(numbers[0]) and np.isnan(numbers).all())


def _convert_format_1(data: dict[str, Any]) -> dict[str, Any]:
    if len(data["levels"]) != data["kinds"].count("category"):
        raise ValueError("The schema's levels do not match its categorical columns.")
    levels = iter(data["levels"])
    parsers = [
        {"column_type": kind, "categories": next(levels), "matches_variants": False}
        if kind == "category"
        else {"column_type": kind}
        for kind in data["kinds"]
    ]
    return {"names": data["names"], "parsers": parsers, "calendar_parts": []}


def _emit_warnings(
    names: tuple[ColumnName, ...] | None,
    index: int,
    parser: ColumnParser,
    issues: Iterable[ParseIssue],
) -> None:
    for issue in issues:
        if issue.kind != "century":
            advice = _ADVICE.get(issue.kind, "").format(parser=parser)
            warnings.warn(
                issue.format_warning(names[index] if names else index, advice), stacklevel=2
            )


def _make_column_error(
    names: tuple[ColumnName, ...] | None, index: int, error: Exception
) -> Exception:
    """Return a TypeError or ValueError, like `error`, whose message starts with the column name."""
    error_class = TypeError if isinstance(error, TypeError) else ValueError
    return error_class(f"Column {names[index] if names else index!r}: {error}")
