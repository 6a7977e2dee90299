"""Read the table in one sheet of an Excel or OpenDocument workbook."""

import io
from collections import Counter
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from harness.errors import HarnessError
from harness.tabular.categories import to_category_key
from harness.tabular.options import Diagnostic, TableOptions, resolve_name
from harness.tabular.readers.layout import (
    HEADER_SEARCH_ROWS,
    TableHeader,
    assign_column_names,
    find_header,
)
from harness.tabular.readers.limits import check_table_shape
from harness.tabular.readers.sheets import SheetRow, Workbook

# A longer run of empty rows is unused space, not a run of empty records.
_MAX_EMPTY_RECORDS = 100
_MAX_EXACT_INTEGER = 2**53


class _Worksheet(NamedTuple):
    name: str
    rows: list[SheetRow]
    header: TableHeader


def read_workbook(
    file: io.BytesIO, options: TableOptions, diagnostics: list[Diagnostic], preserve_records: bool
) -> pd.DataFrame:
    """Return the table of a workbook. A column is numeric if all its cells are, and else text."""
    _, rows, header = _select_sheet(Workbook(file), options, diagnostics, preserve_records)
    diagnostics += header.diagnostics
    body = rows[header.first_data_row :]
    column_indices = _select_columns(body, len(header.names))
    header_row_index = rows[header.first_data_row - 1].row_index if any(header.names) else None
    records = _select_records(body, column_indices, header_row_index, diagnostics)
    if not preserve_records:
        records = list(filter(None, records))
    check_table_shape(len(records), len(column_indices))
    columns = {
        index: _convert_cells([cells[index] if index < len(cells) else "" for cells in records])
        for index in column_indices
    }
    names = header.names + [f"column_{index + 1}" for index in column_indices[len(header.names) :]]
    return assign_column_names(
        pd.DataFrame(columns), names, diagnostics, keep_empty_columns=preserve_records
    )


def _select_sheet(
    workbook: Workbook, options: TableOptions, diagnostics: list[Diagnostic], preserve_records: bool
) -> _Worksheet:
    """Return `options.sheet`, or the first visible sheet with the target, or else the longest."""
    if options.sheet:
        sheet_names = [resolve_name("sheet", options.sheet, workbook.sheet_names)]
    else:
        sheet_names = workbook.visible_sheet_names
    if not sheet_names:
        raise HarnessError("The workbook has no visible worksheet. Name a hidden one with --sheet.")
    candidates = []
    for name in sheet_names:
        rows = workbook.read_rows(name)
        leading_rows = [_to_strings(row.cells) for row in rows[:HEADER_SEARCH_ROWS]]
        header = find_header(leading_rows, options, preserve_records)
        candidates.append(_Worksheet(name, rows, header))
        if header.has_target:
            break
    sheet = max(candidates, key=lambda sheet: (sheet.header.has_target, len(sheet.rows)))
    if not options.sheet and (n_sheets := len(workbook.sheet_names)) > 1:
        message = f"Read the sheet '{sheet.name}', one of {n_sheets}; --sheet selects another."
        diagnostics.append(Diagnostic(message))
    return sheet


def _select_columns(body: list[SheetRow], header_length: int) -> list[int]:
    """Return the indices of the header's columns, and of later columns with several values."""
    value_counts = Counter(
        index
        for row in body
        for index in range(header_length, len(row.cells))
        if row.cells[index] != ""
    )
    later_indices = sorted(index for index, count in value_counts.items() if count > 1)
    return [*range(header_length), *later_indices]


def _select_records(
    body: list[SheetRow],
    column_indices: list[int],
    previous_row_index: int | None,
    diagnostics: list[Diagnostic],
) -> list[list[Any]]:
    """Return the cells of each record, and [] for an empty one. Stray cells are skipped."""
    n_columns = max(column_indices, default=-1) + 1
    records: list[list[Any]] = []
    stray_cells = []
    for row_index, cells in body:
        stray_cells += [cell for cell in cells[n_columns:] if cell != ""]
        cells = cells[:n_columns]
        n_values = len(cells) - cells.count("")
        gap = 0 if previous_row_index is None else row_index - previous_row_index - 1
        if gap > _MAX_EMPTY_RECORDS and n_values == 1 and n_columns > 1:
            stray_cells += [cell for cell in cells if cell != ""]
        elif n_values:
            records += [[]] * (gap if gap <= _MAX_EMPTY_RECORDS else 0)
            records.append(cells)
            previous_row_index = row_index
    if stray_cells:
        message = f"Skipped {len(stray_cells):,} cell(s) outside the table."
        diagnostics.append(Diagnostic(message, example=str(stray_cells[0])))
    return records


def _convert_cells(cells: list[Any]) -> pd.Series:
    if {type(cell) for cell in cells if cell != ""} not in ({int}, {float}, {int, float}):
        return pd.Series(_to_strings(cells), dtype="str")
    numbers = pd.Series([np.nan if cell == "" else cell for cell in cells], dtype=np.float64)
    is_integer = (numbers % 1 == 0) & (numbers.abs() <= _MAX_EXACT_INTEGER)
    return numbers.astype(np.int64) if is_integer.all() else numbers


def _to_strings(cells: list[Any]) -> list[str]:
    return [to_category_key(cell) or "" for cell in cells]
