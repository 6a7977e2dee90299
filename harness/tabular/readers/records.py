"""Split delimited text into records, and rewrite the irregular ones as valid CSV."""

import re
from collections import Counter
from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

from harness.errors import HarnessError
from harness.tabular.options import Diagnostic

# If more records than this have extra fields, dropping them would bias the table.
MAX_LONG_RECORD_FRACTION = 0.05
# A quoted cell that spans this many lines, each with a row's fields, results from stray quotes.
_MIN_MERGED_LINES = 4
_LINE_PATTERN = re.compile(r"([^\r\n]*+)(?:\r\n?|\n|\Z)")


class Record(NamedTuple):
    """The unquoted cells of a record, and the offset at which the next record starts."""

    cells: list[str]
    end: int
    has_stray_quote: bool = False


class _Defect(Enum):
    """An irregularity of a record. The value completes a warning that starts with a count."""

    NO_SEPARATOR = "have no separator, as a footer does, and were dropped"
    SHORT = "have fewer fields than the header; the last columns are read as missing"
    LONG = "have more fields than the header, so their values are misaligned and were not used"
    EXTRA_SEPARATOR = "have extra empty fields, which were dropped; check that no value is shifted"
    TRUNCATED = "end the file in the middle of a record and were not used; it may be truncated"
    STRAY_QUOTE = "have an unmatched quote, which is read as text"
    ROW_LIKE_CELL = "have a quoted cell whose lines have as many fields as a row; check the quotes"


class RecordSplitter:
    """Splits text at `separator`. A quote that does not enclose a whole field is literal."""

    def __init__(self, text: str, separator: str) -> None:
        self.text = text
        self.separator = separator
        escaped = re.escape(separator)
        padding = "" if separator == " " else " *+"

        def compile_field_pattern(quoted_content: str) -> re.Pattern[str]:
            quoted = f'{padding}"({quoted_content})"{padding}'
            return re.compile(rf"(?:{quoted}|([^{escaped}\r\n]*+))({escaped}|\r\n?|\n|\Z)")

        self._field_pattern = compile_field_pattern('(?:[^"]++|"")*+')
        self._single_line_field_pattern = compile_field_pattern(r'(?:[^"\r\n]++|"")*+')
        # Inner quotes that are escaped with a backslash, or not at all.
        self._inner_quote_field_pattern = compile_field_pattern(r'(?>\\"|""|[^\r\n]){0,10000}?')

    def split_record(self, start: int, n_columns: int | None = None) -> Record:
        """Return the record at offset `start`. Invalid quoting is read to give `n_columns`."""
        line = _LINE_PATTERN.match(self.text, start)
        assert line is not None
        if '"' not in line[1]:
            return Record(line[1].split(self.separator), line.end())
        record = self._split_fields(start, self._field_pattern)
        is_valid = len(record.cells) == n_columns and not record.has_stray_quote
        if is_valid and (record.end == line.end() or not self._has_merged_rows(start, record)):
            return record
        for pattern in (self._inner_quote_field_pattern, self._single_line_field_pattern):
            alternative = self._split_fields(start, pattern)
            if len(alternative.cells) == n_columns:
                return alternative
        return record

    def count_row_like_lines(self, start: int, record: Record) -> int:
        """Return the record's line count if each line has its number of fields, and else 0."""
        n_lines = 0
        while start < record.end:
            line = self._split_fields(start, self._single_line_field_pattern)
            if len(line.cells) != len(record.cells):
                return 0
            start, n_lines = line.end, n_lines + 1
        return n_lines

    def compile_regular_pattern(self, n_columns: int) -> re.Pattern[str]:
        """Return a pattern for a run of records that are valid CSV with `n_columns` fields."""
        escaped = re.escape(self.separator)
        field = rf'[^{escaped}"\r\n]*+'
        if '"' in self.text:
            single_line = r'"[^"\r\n]*+(?:""[^"\r\n]*+)*+"'
            # A multiline cell with fewer separators than a row cannot contain merged rows.
            segment = f'(?:[^{escaped}"]++|"")*+'
            multiline = f'"{segment}(?:{escaped}{segment}){{0,{max(n_columns - 2, 0)}}}+"'
            field = f"(?>{single_line}|{multiline}|{field})"
        line = rf"(?![\r\n])(?:{field}{escaped}){{{n_columns - 1}}}+{field}(?:\r\n?|\n)"
        return re.compile(f"(?:{line}){{0,10000}}+")

    def _has_merged_rows(self, start: int, record: Record) -> bool:
        # With two columns, any text with one separator in each line resembles rows.
        n_lines = self.count_row_like_lines(start, record)
        return len(record.cells) > 2 and n_lines >= _MIN_MERGED_LINES

    def _split_fields(self, position: int, pattern: re.Pattern[str]) -> Record:
        cells, has_stray_quote, terminator = [], False, self.separator
        while terminator == self.separator:
            field = pattern.match(self.text, position)
            assert field is not None
            quoted, bare, terminator = field.groups()
            if quoted is None:
                cells.append(bare)
                has_stray_quote |= bare.count('"') % 2 == 1 and bare.lstrip().startswith('"')
            elif pattern is self._inner_quote_field_pattern:
                cells.append(re.sub(r'["\\]"', '"', quoted))
            else:
                cells.append(quoted.replace('""', '"'))
            position = field.end()
        return Record(cells, position, has_stray_quote)


class RecordNormalizer:
    """Rewrites records as valid CSV with one field for each of `names`, and reports the defects.

    A record whose values cannot be assigned to columns is dropped. With `preserve_records`, it
    becomes a row of missing values instead.
    """

    def __init__(self, splitter: RecordSplitter, names: list[str], preserve_records: bool) -> None:
        self._splitter = splitter
        self._n_columns = len(names)
        # A record may omit the unnamed columns that a header's trailing separators create.
        self._n_required_fields = max(
            (index + 1 for index, name in enumerate(names) if name.strip()), default=len(names)
        )
        self._preserve_records = preserve_records
        self._defect_counts: Counter[_Defect] = Counter()
        self._first_offsets: dict[_Defect, int] = {}

    def iterate_chunks(self, position: int) -> Iterator[str]:
        """Yield the text from offset `position` on, in chunks of complete records."""
        text = self._splitter.text
        regular_pattern = self._splitter.compile_regular_pattern(self._n_columns)
        while position < len(text):
            regular_run = regular_pattern.match(text, position)
            if regular_run and regular_run.end() > position:
                yield regular_run[0]
                position = regular_run.end()
                continue
            record = self._splitter.split_record(position, self._n_columns)
            if (cells := self._repair_record(position, record)) is not None:
                cells += [""] * (self._n_columns - len(cells))
                escaped_cells = (cell.replace('"', '""') for cell in cells)
                yield '"' + f'"{self._splitter.separator}"'.join(escaped_cells) + '"\n'
            position = record.end

    def report_defects(self, n_rows: int) -> list[Diagnostic]:
        """Return a warning for each kind of defect. Raise if many records have extra fields."""
        diagnostics = []
        text = self._splitter.text
        for defect, offset in self._first_offsets.items():
            count = self._defect_counts[defect]
            line_number = max(text.count("\n", 0, offset), text.count("\r", 0, offset)) + 1
            example = text[offset : offset + 120].splitlines()[0]
            if defect is _Defect.LONG and count > max(1, MAX_LONG_RECORD_FRACTION * n_rows):
                raise HarnessError(
                    f"{count:,} rows have more fields than the header's {self._n_columns}, first "
                    f"line {line_number:,}: {example!r}. Quote the cells that contain "
                    f"{self._splitter.separator!r}, or set another separator with --separator."
                )
            message = f"{count:,} line(s), first line {line_number:,}, {defect.value}."
            diagnostics.append(Diagnostic(message, is_warning=True, example=example))
        return diagnostics

    def _repair_record(self, start: int, record: Record) -> list[str] | None:
        """Return at most one cell for each column, or None to drop the record."""
        if len(record.cells) == 1 < self._n_columns and not record.cells[0].strip():
            return None  # a blank line
        defect = self._find_defect(start, record)
        if defect:
            self._defect_counts[defect] += 1
            self._first_offsets.setdefault(defect, start)
        if defect in (_Defect.NO_SEPARATOR, _Defect.LONG, _Defect.TRUNCATED):
            return [] if self._preserve_records else None
        return record.cells[: self._n_columns]

    def _find_defect(self, start: int, record: Record) -> _Defect | None:
        cells, text = record.cells, self._splitter.text
        if not any(map(str.strip, cells)):
            return None
        if any(map(str.strip, cells[self._n_columns :])):
            return _Defect.LONG
        is_short = len(cells) < self._n_required_fields
        if is_short and len(cells) == 1 and not self._preserve_records:
            return _Defect.NO_SEPARATOR
        is_unterminated = record.end == len(text) and text[-1] not in "\r\n"
        is_first_short_record = is_short and not self._defect_counts[_Defect.SHORT]
        if is_unterminated and (is_first_short_record or record.has_stray_quote):
            return _Defect.TRUNCATED
        if is_short:
            return _Defect.SHORT
        if record.has_stray_quote:
            return _Defect.STRAY_QUOTE
        if len(cells) > self._n_columns:
            return _Defect.EXTRA_SEPARATOR
        has_line_break = any("\n" in cell or "\r" in cell for cell in cells)
        if has_line_break and self._splitter.count_row_like_lines(start, record):
            return _Defect.ROW_LIKE_CELL
        return None
