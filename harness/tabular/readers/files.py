"""Read a table file of any supported format into a frame of named, unparsed columns."""

import io
import lzma
import zipfile
import zlib
from pathlib import Path
from xml.etree.ElementTree import ParseError

import pandas as pd
import pyarrow as pa
from python_calamine import CalamineError

from harness.errors import HarnessError
from harness.tabular.options import Diagnostic, TableOptions
from harness.tabular.readers.arff import ArffError, read_arff
from harness.tabular.readers.content import decode_text, open_content
from harness.tabular.readers.delimited import check_header_width, read_delimited
from harness.tabular.readers.parquet import read_parquet
from harness.tabular.readers.workbook import read_workbook

_PARQUET_SUFFIXES = (".parquet", ".pq")
_WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_READ_ERRORS = (
    *(OSError, EOFError, UnicodeError, zipfile.BadZipFile, zlib.error, lzma.LZMAError),
    RuntimeError,  # raised by zipfile for an encrypted member or an unsupported compression
    *(pa.ArrowException, CalamineError, ParseError, ArffError),
)


def read_file(
    path: Path,
    options: TableOptions,
    diagnostics: list[Diagnostic],
    *,
    preserve_records: bool = False,
) -> pd.DataFrame:
    """Read `path` in the format of its extension, and append to `diagnostics`.

    Delimited text gives string columns. Other formats keep the types that they store.
    With `preserve_records`, as for scoring, every record below the header becomes a row.
    """
    if not path.exists():
        raise HarnessError(f"There is no file {path}. Pass the path of a table, or openml:ID.")
    try:
        if path.suffix.lower() in _PARQUET_SUFFIXES:
            return read_parquet(path, options, diagnostics)
        if path.is_dir():
            raise HarnessError(f"{path} is a directory. Pass the path of one file.")
        return _read_content(path, options, diagnostics, preserve_records)
    except _READ_ERRORS as error:
        raise HarnessError(
            f"Cannot read {path}: {str(error).strip().rstrip('.')}. Check that it is not "
            "truncated or corrupt, and that its extension matches its format."
        ) from error


def _read_content(
    path: Path, options: TableOptions, diagnostics: list[Diagnostic], preserve_records: bool
) -> pd.DataFrame:
    with open_content(path) as (suffix, chunks), io.BytesIO() as buffer:
        if suffix not in (*_PARQUET_SUFFIXES, *_WORKBOOK_SUFFIXES, ".arff"):
            buffer.write(next(chunks, b""))
            check_header_width(buffer.getvalue(), options)
        buffer.writelines(chunks)
        if suffix in _PARQUET_SUFFIXES:
            return read_parquet(buffer, options, diagnostics)
        if suffix in _WORKBOOK_SUFFIXES:
            return read_workbook(buffer, options, diagnostics, preserve_records)
        text = decode_text(buffer.getvalue(), options.encoding, diagnostics)
    if suffix == ".arff":
        return read_arff(text, diagnostics)
    return read_delimited(text, options, diagnostics, preserve_records)
