"""The CSV renderer. Numbers are written unrounded."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import Any

from harness.reporting.document import Span, Table, Text, to_plain_text
from harness.reporting.formatting import MISSING_CELL
from harness.text import escape_control_characters

FORMULA_PREFIXES = ("=", "+", "-", "@", "\t", "\r")


def render_csv(columns: Sequence[str], rows: Iterable[Iterable[Any]]) -> bytes:
    """Return UTF-8 CSV with `columns` as its header row, escaped against formula injection."""
    stream = io.StringIO()
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerows(map(_escape_formula, row) for row in (columns, *rows))
    return escape_control_characters(stream.getvalue()).encode()


def render_table_csv(table: Table) -> bytes:
    """Return `table` as UTF-8 CSV, with every column and with the group's name in every row."""
    return render_csv(table.columns, (map(_get_cell_value, row) for row in table.rows))


def _escape_formula(value: Any) -> Any:
    """Prefix an apostrophe to a string that a spreadsheet would evaluate as a formula."""
    if isinstance(value, str) and value.startswith(FORMULA_PREFIXES):
        return f"'{value}"
    return value


def _get_cell_value(cell: Text) -> str | float | list[float] | None:
    """Return the unrounded number or interval of `cell`, else its text; None if it is missing."""
    if cell is MISSING_CELL:
        return None
    if not isinstance(cell, Span) or cell.value is None:
        return to_plain_text(cell)
    if isinstance(cell.value, tuple):
        return [float(bound) for bound in cell.value]
    return cell.value
