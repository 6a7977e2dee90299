"""Parse a user's columns under `TableOptions`, and convert the parse issues to diagnostics."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from harness.errors import HarnessError
from harness.tabular.frames import Column, extract_columns
from harness.tabular.numeric import Timestamps
from harness.tabular.options import Diagnostic, TableOptions
from harness.tabular.parsing.column_parser import ParsedColumn
from harness.tabular.parsing.inference import DeclaredType, ParserInference
from harness.tabular.parsing.issues import ColumnError, IssueKind, ParseIssue
from harness.tabular.readers.layout import MAX_CELL_CHARACTERS
from harness.tabular.strings import map_distinct

_ERRORS: dict[IssueKind, str] = {
    "ambiguous_decimal_mark": "In column '{name}', {example} may contain a decimal mark or a "
    "thousands separator. Pass --decimal comma or --decimal point.",
    "ambiguous_date_order": "In column '{name}', the order of day and month in {example} is "
    "ambiguous. Pass --date-order day-first or --date-order month-first.",
}
_WARNING_ADVICE: dict[IssueKind, str] = {
    "invalid_cells": " --category keeps every cell unchanged.",
    "mixed_cells": " --{column_type} reads those strings as missing instead.",
    "mixed_formats": "",
    "ambiguous_century": " If that is wrong, write the years with four digits.",
}


class ColumnReader:
    """Fits parsers to the columns of `frame`, and appends their issues to `diagnostics`."""

    def __init__(
        self, frame: pd.DataFrame, options: TableOptions, diagnostics: list[Diagnostic]
    ) -> None:
        self.frame, self.options, self.diagnostics = frame, options, diagnostics
        self.names: list[str] = frame.columns.tolist()
        self._inference = ParserInference(
            extract_columns(frame).columns, options.missing, options.decimal, options.date_order
        )

    def read_column(self, name: str, declared_type: DeclaredType | None = None) -> ParsedColumn:
        """Parse column `name`. If `declared_type` is None, the type is inferred."""
        return self.read_columns({name: declared_type})[name]

    def read_columns(
        self, declared_types: Mapping[str, DeclaredType | None]
    ) -> dict[str, ParsedColumn]:
        """Parse the columns that `declared_types` names, and return them in file order."""
        types_by_index = {
            index: declared_types[name]
            for index, name in enumerate(self.names)
            if name in declared_types
        }
        try:
            for index in types_by_index:
                _validate_cell_length(index, self._inference.columns[index])
            parsed_columns = self._inference.fit_columns(types_by_index)
        except ColumnError as error:
            message = f"Column '{self.names[error.index]}': {error} --ignore excludes it."
            raise HarnessError(message) from error
        for index, parsed in parsed_columns.items():
            for issue in parsed.issues:
                self._report_issue(self.names[index], issue)
        return {self.names[index]: parsed for index, parsed in parsed_columns.items()}

    def _report_issue(self, name: str, issue: ParseIssue) -> None:
        if issue.kind in _ERRORS:
            raise HarnessError(_ERRORS[issue.kind].format(name=name, example=issue.example))
        if issue.kind in _WARNING_ADVICE:
            advice = _WARNING_ADVICE[issue.kind].format(column_type=issue.column_type)
            self.diagnostics.append(
                Diagnostic(f"'{name}' {issue.text}{advice}", True, issue.example)
            )
        elif issue.kind == "century":
            self.diagnostics.append(Diagnostic(f"'{name}' {issue.text}"))


def to_frame_column(parsed: ParsedColumn) -> Column:
    """Return `parsed` as a column of `Dataset.features`: float64, `category` or datetime64.

    Zoned times are ISO 8601 strings, because no dtype stores a UTC offset per cell.
    """
    parser, values, _ = parsed
    if parser.column_type == "category":
        labels = pd.Index([label for label in parser.categories if label is not None], dtype="str")
        codes = np.where(values == len(labels), -1, values)  # the missing value is the last key
        return pd.Categorical.from_codes(codes, labels, validate=False)
    if parser.column_type != "date":
        return values
    instants = values.instants.astype(f"{values.instants.dtype.kind}8[us]")
    return (
        _format_zoned_times(values._replace(instants=instants))
        if values.has_utc_offsets
        else instants
    )


def _format_zoned_times(timestamps: Timestamps) -> Any:
    def format_offset(minutes: float) -> str:
        if np.isnan(minutes):
            return ""
        hours, remainder = divmod(int(abs(minutes)), 60)
        return f"{'-' if minutes < 0 else '+'}{hours:02}:{remainder:02}"

    offset_minutes = np.round(np.asarray(timestamps.utc_offsets) / 60)
    local_times = timestamps.instants + np.nan_to_num(offset_minutes).astype("timedelta64[m]")
    suffixes = pa.array(map_distinct(pa.array(offset_minutes), format_offset, object), pa.string())
    strings = pc.binary_join_element_wise(pa.array(local_times).cast(pa.string()), suffixes, "")
    return pd.array(strings, dtype="str")


def _validate_cell_length(index: int, column: Column) -> None:
    if not isinstance(column, pd.arrays.ArrowStringArray):
        return
    cells = column.__arrow_array__()
    if cells.nbytes > MAX_CELL_CHARACTERS:
        max_length = pc.max(pc.utf8_length(cells)).as_py() or 0
        if max_length > MAX_CELL_CHARACTERS:
            message = f"a cell has {max_length:,} characters; the limit is {MAX_CELL_CHARACTERS:,}."
            raise ColumnError(index, ValueError(message))
