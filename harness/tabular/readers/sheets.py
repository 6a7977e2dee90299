"""The non-empty rows of a workbook's sheets, in memory proportional to the non-empty cells."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from harness.tabular.readers.limits import check_content_size

# Calamine is about ten times faster than openpyxl, but allocates 32 bytes for every cell of a
# sheet's bounding box. A larger and sparser box than this is streamed with openpyxl.
_MAX_DENSE_CELLS = 2**22
_MAX_BOX_CELLS_PER_CELL = 10
_SCAN_CHUNK_BYTES = 2**22
_COLUMN_REFERENCE_PATTERN = re.compile(rb' r="([A-Z]{1,3})\d')
_ROW_REFERENCE_PATTERN = re.compile(rb'row r="(\d{1,9})"')


class SheetRow(NamedTuple):
    """A row with at least one value."""

    row_index: int
    cells: list[Any]  # up to the last value; an empty cell or an error is ""


class Workbook:
    """An Excel or OpenDocument workbook."""

    def __init__(self, file: io.BytesIO) -> None:
        self._file = file
        self._is_sparse = zipfile.is_zipfile(file) and _has_sparse_sheet(file)
        file.seek(0)
        self._workbook = CalamineWorkbook.from_filelike(file)
        sheets = [
            sheet
            for sheet in self._workbook.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet
        ]
        self.sheet_names = [sheet.name for sheet in sheets]
        self.visible_sheet_names = [
            sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible
        ]

    def read_rows(self, sheet_name: str) -> list[SheetRow]:
        """Return the non-empty rows of a sheet, starting at its first non-empty column."""
        if self._is_sparse:
            with warnings.catch_warnings(action="ignore"):  # about styles and extensions
                rows = list(_select_non_empty_rows(self._stream_rows(sheet_name)))
        else:
            sheet = self._workbook.get_sheet_by_name(sheet_name, load_merged_cells=False)
            rows = list(_select_non_empty_rows(sheet.iter_rows() if sheet.height else []))
        first_column = min((_count_leading_empty_cells(row.cells) for row in rows), default=0)
        for row in rows:
            del row.cells[:first_column]
        return rows

    def _stream_rows(self, sheet_name: str) -> Iterator[list[Any]]:
        import openpyxl  # slow to import, and rarely needed

        workbook = openpyxl.load_workbook(self._file, read_only=True, data_only=True)
        sheet = workbook[sheet_name]
        sheet.reset_dimensions()  # otherwise each row is padded to the bounding box
        for row in sheet.iter_rows():
            yield [
                "" if cell.value is None or cell.data_type == "e" else cell.value for cell in row
            ]


def _select_non_empty_rows(rows: Iterable[list[Any]]) -> Iterator[SheetRow]:
    for row_index, cells in enumerate(rows):
        if cells.count("") < len(cells):
            length = len(cells) - _count_leading_empty_cells(cells[::-1])
            yield SheetRow(row_index, cells[:length])


def _count_leading_empty_cells(cells: Sequence[Any]) -> int:
    return next(index for index, cell in enumerate(cells) if cell != "")


def _has_sparse_sheet(file: io.BytesIO) -> bool:
    """Check the size of a zipped workbook, and return whether an XLSX sheet is mostly empty."""
    with zipfile.ZipFile(file) as archive:
        members = archive.infolist()
        check_content_size(sum(member.file_size for member in members), len(file.getvalue()))
        return any(
            _is_sparse_sheet(archive, member)
            for member in members
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", member.filename)
        )


def _is_sparse_sheet(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bool:
    """Measure the bounding box from the cell references: the declared dimension may be wrong."""
    n_cells, n_rows, column_names = 0, 0, set()
    with archive.open(member) as stream:
        overlap = b""  # a reference may span two chunks
        while new_bytes := stream.read(_SCAN_CHUNK_BYTES):
            chunk, overlap = overlap + new_bytes, new_bytes[-32:]
            references = _COLUMN_REFERENCE_PATTERN.findall(chunk)
            n_cells += len(references)
            column_names.update(references)
            n_rows = max([n_rows, *map(int, _ROW_REFERENCE_PATTERN.findall(chunk))])
    n_columns = max(map(_to_column_number, column_names), default=0)
    return n_rows * n_columns > max(_MAX_DENSE_CELLS, _MAX_BOX_CELLS_PER_CELL * n_cells)


def _to_column_number(name: bytes) -> int:
    """Return 1 for b"A", and 27 for b"AA"."""
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(name[::-1]))
