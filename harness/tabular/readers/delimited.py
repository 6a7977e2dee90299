"""Read CSV and TSV files as string columns."""

import io
import re
from statistics import mode

import clevercsv
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from harness.errors import HarnessError
from harness.tabular.options import Diagnostic, TableOptions
from harness.tabular.readers.layout import HEADER_SEARCH_ROWS, assign_column_names, find_header
from harness.tabular.readers.limits import MAX_FILE_COLUMNS, check_table_shape
from harness.tabular.readers.records import Record, RecordNormalizer, RecordSplitter

_CANDIDATE_SEPARATORS = [",", ";", "\t", "|"]
_SEPARATOR_LINE_PATTERN = re.compile(r'"?sep=([^\r\n])"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)
_HEADER_SEARCH_CHARACTERS = 2**22
_SEPARATOR_SEARCH_CHARACTERS = 2**14
_ARROW_BLOCK_BYTES = 2**24  # also the maximum length of a row
_MAX_NUL_FRACTION = 0.05  # of the characters; binary data and undecoded UTF-16 have more


def check_header_width(leading_bytes: bytes, options: TableOptions) -> None:
    """Raise `HarnessError` if the header in a file's `leading_bytes` has too many columns."""
    text = leading_bytes.replace(b"\0", b"").decode("latin-1")  # separators and quotes are ASCII
    lines = text.split("\n", HEADER_SEARCH_ROWS)[:HEADER_SEARCH_ROWS]
    separators = [*_CANDIDATE_SEPARATORS, options.separator or ","]
    max_count = max(line.count(separator) for line in lines for separator in separators)
    if max_count >= MAX_FILE_COLUMNS and (separator := _resolve_separator(text, options)):
        records = _read_leading_records(RecordSplitter(text, separator), 0)
        find_header([record.cells for record in records], options)


def read_delimited(
    text: str, options: TableOptions, diagnostics: list[Diagnostic], preserve_records: bool
) -> pd.DataFrame:
    """Parse delimited `text` into a frame of strings, and append to `diagnostics`."""
    text = _remove_nul_characters(text, diagnostics).removesuffix("\x1a")  # DOS's end-of-file mark
    if not text or text.isspace():
        raise HarnessError("The file is empty. Check the export that produced it.")
    separator = _resolve_separator(text, options)
    if not (separator or preserve_records):  # a model may have only one feature
        raise HarnessError(
            "Cannot detect a comma, semicolon, tab or pipe separator. A table requires a "
            "target and at least one other column; set another separator with --separator."
        )
    splitter = RecordSplitter(text, separator or "\t")
    separator_line = _SEPARATOR_LINE_PATTERN.match(text)
    start = separator_line.end() if separator_line else 0
    records = _read_leading_records(splitter, start)
    header = find_header([record.cells for record in records], options, preserve_records)
    if not header.names:
        raise HarnessError("The table has no header. Check the export that produced it.")
    diagnostics += header.diagnostics
    names = _name_extra_field(header.names, records[header.first_data_row :], diagnostics)
    if header.first_data_row:
        start = records[header.first_data_row - 1].end

    normalizer = RecordNormalizer(splitter, names, preserve_records)
    body = io.BytesIO()
    body.writelines(chunk.encode() for chunk in normalizer.iterate_chunks(start))
    frame = _parse_valid_csv(body.getvalue(), splitter.separator, len(names))
    diagnostics += normalizer.report_defects(len(frame))
    return assign_column_names(frame, names, diagnostics, keep_empty_columns=preserve_records)


def _remove_nul_characters(text: str, diagnostics: list[Diagnostic]) -> str:
    if "\0" not in text:
        return text
    line_number = text.count("\n", 0, text.index("\0")) + 1
    if text.rstrip("\0").count("\0") > _MAX_NUL_FRACTION * len(text):
        raise HarnessError(
            f"The file has many NUL bytes, from line {line_number:,} on, so it is not text. Set "
            "the encoding with --encoding, or give a Parquet or Excel file its standard extension."
        )
    message = (
        f"Removed {text.count('\0'):,} NUL byte(s), first on line {line_number:,}. "
        "The file may be corrupt."
    )
    diagnostics.append(Diagnostic(message, is_warning=True))
    return text.replace("\0", "")


def _resolve_separator(text: str, options: TableOptions) -> str | None:
    """Return the separator of --separator or of a `sep=;` line, or else detect it from `text`."""
    option = options.separator
    if option is None and (separator_line := _SEPARATOR_LINE_PATTERN.match(text)):
        option = separator_line[1]
    if option is None:
        sample = text[:_SEPARATOR_SEARCH_CHARACTERS]
        dialect = clevercsv.Sniffer().sniff(sample, delimiters=_CANDIDATE_SEPARATORS)
        return dialect.delimiter or None if dialect else None
    separator = "\t" if option in ("tab", r"\t") else option
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n':
        raise HarnessError(f"--separator must be one ASCII character or 'tab', got '{option}'.")
    return separator


def _read_leading_records(splitter: RecordSplitter, position: int) -> list[Record]:
    records: list[Record] = []
    end = min(len(splitter.text), _HEADER_SEARCH_CHARACTERS)
    while position < end and len(records) < HEADER_SEARCH_ROWS:
        records.append(splitter.split_record(position))
        position = records[-1].end
    return records


def _name_extra_field(
    names: list[str], data_records: list[Record], diagnostics: list[Diagnostic]
) -> list[str]:
    """Return `names`, extended if most rows have trailing separators or R's leading row name."""
    rows = [record.cells for record in data_records if len(record.cells) > 1]
    n_extra_fields = mode(map(len, rows)) - len(names) if rows else 0
    if n_extra_fields <= 0:
        return names
    long_rows = [row for row in rows if len(row) == len(names) + n_extra_fields]
    if not any(cell.strip() for row in long_rows for cell in row[len(names) :]):
        return names + [""] * n_extra_fields
    has_unique_labels = len({row[0] for row in long_rows}) == len(long_rows)
    if n_extra_fields > 1 or not has_unique_labels or len(long_rows) < 0.9 * len(rows):
        return names
    message = (
        "The rows have one more field than the header, so the first is read as a row name, as R "
        "writes it. If instead a cell contains an unquoted separator, the columns are misaligned."
    )
    diagnostics.append(Diagnostic(message, is_warning=True))
    return ["", *names]


def _parse_valid_csv(body: bytes, separator: str, n_columns: int) -> pd.DataFrame:
    names = [str(index) for index in range(n_columns)]
    if not body:
        return pd.DataFrame(columns=names, dtype="str")
    check_table_shape(body.count(separator.encode()) // n_columns, n_columns)
    table = pyarrow.csv.read_csv(
        pa.BufferReader(body),
        pyarrow.csv.ReadOptions(column_names=names, block_size=_ARROW_BLOCK_BYTES),
        pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=True),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
    )
    return table.to_pandas()
