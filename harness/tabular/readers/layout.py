"""Locate the header and the data rows in a file that may have a title, empty rows and totals."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from statistics import mode
from typing import NamedTuple

import pandas as pd

from harness.errors import HarnessError
from harness.tabular.options import Diagnostic, TableOptions, normalize_name
from harness.tabular.readers.limits import check_column_count

HEADER_SEARCH_ROWS = 100
MAX_CELL_CHARACTERS = 100_000

_NUMBER_PATTERN = re.compile(r"(?!(19|20)\d\d$)-?\d+([.,]\d+)?")
_TOTALS_LABEL_PATTERN = re.compile(
    r"(grand |sub)?(totals?|sum|summe|gesamt|итого|всего|合计|合計):?", re.IGNORECASE
)


class TableHeader(NamedTuple):
    """The column names of a file, and the index of the row at which its data starts."""

    names: list[str]  # empty strings with --no-header
    first_data_row: int
    has_target: bool

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """A diagnostic for the lines that were skipped above the table, if there are any."""
        if any(self.names):
            n_skipped, table_start = self.first_data_row - 1, "the header"
        else:
            n_skipped, table_start = self.first_data_row, "the first data row"
        if n_skipped <= 0:
            return []
        return [Diagnostic(f"Skipped {n_skipped} line(s) above {table_start}.")]


def find_header(
    rows: list[list[str]], options: TableOptions, preserve_records: bool = False
) -> TableHeader:
    """Return the first candidate row that contains `options.target`, or else the first candidate.

    A candidate has more than half of the most common number of non-empty cells per row.
    """
    cell_counts = [len(row) - list(map(str.strip, row)).count("") for row in rows]
    if not any(cell_counts):
        return TableHeader([], first_data_row=0, has_target=False)
    modal_count = mode(count for count in cell_counts if count)
    candidates = [index for index, count in enumerate(cell_counts) if count > modal_count / 2]
    first_index = candidates[0]
    check_column_count(len(rows[first_index]))
    if options.no_header:
        n_columns = mode(len(rows[index]) for index in candidates)
        return TableHeader([""] * n_columns, 0 if preserve_records else first_index, True)
    # Below a complete row of names, a row with numbers is data, whatever else it contains.
    is_complete = cell_counts[first_index] == max(cell_counts)
    has_names = is_complete and not _has_number(rows[first_index])
    target = normalize_name(options.target)
    for index in candidates:
        is_data = has_names and _has_number(rows[index])
        if not is_data and target in normalize_name("\0".join(rows[index])).split("\0"):
            return TableHeader(rows[index], index + 1, has_target=True)
    return TableHeader(rows[first_index], first_index + 1, has_target=False)


def _has_number(row: list[str]) -> bool:
    """Return whether `row` has a number other than a year, which may be a column's name."""
    return any(map(_NUMBER_PATTERN.fullmatch, row))


def assign_column_names(
    frame: pd.DataFrame,
    names: Sequence[str],
    diagnostics: list[Diagnostic] | None = None,
    *,
    keep_empty_columns: bool = False,
) -> pd.DataFrame:
    """Return `frame` with `names` as its columns, NFC-normalized and with whitespace collapsed.

    An unnamed column is named `column_N`, counting from 1, and is dropped if it is empty, unless
    `keep_empty_columns`. As in pandas, the repetitions of a name `x` become `x.1`, `x.2`, ...
    """
    check_column_count(len(names))
    names = [" ".join(unicodedata.normalize("NFC", name).split()) for name in names]
    name_by_index = {
        index: name or f"column_{index + 1}"
        for index, name in enumerate(names)
        if name or keep_empty_columns or not _is_empty_cell(frame.iloc[:, index]).all()
    }
    original_names = list(name_by_index.values())
    unique_names = _deduplicate_names(original_names)
    new_names = [new for old, new in zip(original_names, unique_names, strict=True) if new != old]
    if new_names and diagnostics is not None:
        message = (
            f"{len(new_names):,} column(s) repeat an earlier name, and were renamed: "
            f"{', '.join(new_names[:8])}. If the first row is data, pass --no-header."
        )
        diagnostics.append(Diagnostic(message, is_warning=True))
    return frame.iloc[:, list(name_by_index)].set_axis(unique_names, axis="columns")


def _deduplicate_names(names: list[str]) -> list[str]:
    reserved_names, unique_names = set(names), []
    suffixes: Counter[str] = Counter()
    for name in names:
        while suffixes[name] and f"{name}.{suffixes[name]}" in reserved_names:
            suffixes[name] += 1
        unique_names.append(f"{name}.{suffixes[name]}" if suffixes[name] else name)
        suffixes[name] += 1
    return unique_names


def select_data_rows(frame: pd.DataFrame, diagnostics: list[Diagnostic]) -> pd.DataFrame:
    """Return `frame` without empty rows, repeated headers and a final row of totals."""
    empty_rows, header_rows = frame, frame
    for name in frame:  # each column filters the candidates, so later columns scan few rows
        if len(empty_rows):
            empty_rows = empty_rows[_is_empty_cell(empty_rows[name])]
        if len(header_rows):
            header_rows = header_rows[header_rows[name].astype("str") == name]
    if len(header_rows):
        message = f"Dropped {len(header_rows):,} row(s) that repeat the header."
        diagnostics.append(Diagnostic(message))
    if len(empty_rows) or len(header_rows):
        frame = frame.drop(empty_rows.index.union(header_rows.index))
    if frame.empty:
        raise HarnessError("The table has no rows of data. Check the export that produced it.")
    if _has_totals_row(frame):
        diagnostics.append(Diagnostic("Dropped the last row, which contains totals."))
        frame = frame.iloc[:-1]
    return frame.reset_index(drop=True)


def _has_totals_row(frame: pd.DataFrame) -> bool:
    """Return whether the last row's first string is a label such as "Total" in no other row."""
    for name, cell in frame.iloc[-1].items():
        if isinstance(cell, str) and cell.strip():
            is_totals_label = bool(_TOTALS_LABEL_PATTERN.fullmatch(cell.strip()))
            return is_totals_label and (frame[name] == cell).sum() == 1
    return False


def _is_empty_cell(column: pd.Series) -> pd.Series:
    return column.isna() | (column.str.strip() == "") if column.dtype == "str" else column.isna()
