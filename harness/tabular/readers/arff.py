"""Read dense and sparse ARFF files, in Weka's syntax.

liac-arff and SciPy are unsuitable: the first rejects dates and truncates `integer` values, and the
second rejects strings and sparse rows.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import pandas as pd
import pyarrow as pa

from harness.tabular.options import Diagnostic
from harness.tabular.readers.layout import assign_column_names
from harness.tabular.readers.limits import check_column_count, check_table_shape
from harness.tabular.readers.parquet import convert_arrow_table

_NUMERIC_TYPES = ("numeric", "real", "integer")
_DEFAULT_DATE_FORMAT = "yyyy-MM-dd'T'HH:mm:ss"
# A quoted value, a comment, a brace or a bare value. Commas and whitespace separate tokens.
_TOKEN_PATTERN = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|%.*|[{}]|[^\s,{}%]+""")
_SPECIAL_CHARACTER_PATTERN = re.compile(r"""['"%{}\s]""")
_ESCAPED_CHARACTERS = {"n": "\n", "r": "\r", "t": "\t"}
# Fields of Java's SimpleDateFormat -> strptime directives. The longest match applies.
_DATE_DIRECTIVES = {
    "yyyy": "%Y", "yy": "%y", "y": "%Y", "MMMM": "%B", "MMM": "%b", "M": "%m", "d": "%d", "D": "%j",
    "EEEE": "%A", "E": "%a", "H": "%H", "h": "%I", "m": "%M", "s": "%S", "S": "%f", "a": "%p",
    "Z": "%z", "X": "%z", "z": "%Z",
}  # fmt: skip

type _Row = list[str | None]


class ArffError(Exception):
    """The text is not valid ARFF. The message is a clause that names the line."""


class _Attribute(NamedTuple):
    name: str
    value_type: str  # "nominal", "string", "date", or one of `_NUMERIC_TYPES`
    sparse_default: str | None  # the value that a sparse row omits
    date_format: str = ""


def read_arff(text: str, diagnostics: list[Diagnostic]) -> pd.DataFrame:
    """Return the instances in `text`, with nominal attributes as `category` columns."""
    lines = re.split(r"\r\n?|\n", text)
    numbered_lines = enumerate(lines, start=1)
    attributes = _read_attributes(numbered_lines)
    check_table_shape(len(lines) - len(attributes), len(attributes))
    defaults = [attribute.sparse_default for attribute in attributes]
    rows: list[_Row] = []
    has_weights = False
    for line_number, line in numbered_lines:
        tokens = _tokenize_line(line)
        if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
            tokens, has_weights = tokens[:-3], True
        if tokens:
            rows.append(_parse_row(tokens, defaults, line_number))
    if has_weights:
        message = "The file has instance weights, which are ignored: each row counts once."
        diagnostics.append(Diagnostic(message, is_warning=True))
    cells_by_column = zip(*rows, strict=True) if rows else [()] * len(attributes)
    columns = map(_convert_column, cells_by_column, attributes, strict=True)
    frame = pd.DataFrame(dict(enumerate(columns)))
    return assign_column_names(frame, [attribute.name for attribute in attributes], diagnostics)


def _tokenize_line(line: str) -> list[str]:
    if line and not _SPECIAL_CHARACTER_PATTERN.search(line):
        return line.split(",")
    tokens = _TOKEN_PATTERN.findall(line)
    return tokens[:-1] if tokens and tokens[-1].startswith("%") else tokens


def _unquote_token(token: str) -> str:
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return token
    return re.sub(r"\\(.)", lambda match: _ESCAPED_CHARACTERS.get(match[1], match[1]), token[1:-1])


def _parse_value(token: str) -> str | None:
    return None if token in ("?", "") else _unquote_token(token)


def _read_attributes(numbered_lines: Iterator[tuple[int, str]]) -> list[_Attribute]:
    """Consume `numbered_lines` up to and including @data, and return the declared attributes."""
    attributes: list[_Attribute] = []
    for line_number, line in numbered_lines:
        keyword, *tokens = _tokenize_line(line) or [""]
        if keyword.lower() == "@attribute":
            attributes.append(_parse_attribute(tokens, line_number))
            check_column_count(len(attributes))
        elif keyword.lower() == "@data" and attributes:
            return attributes
    raise ArffError("it has no @attribute lines followed by a @data line")


def _parse_attribute(tokens: list[str], line_number: int) -> _Attribute:
    if len(tokens) < 2:
        raise ArffError(f"the @attribute on line {line_number} has no type")
    name, value_type, *arguments = map(_unquote_token, tokens)
    value_type = value_type.lower().partition("[")[0]  # a range, as in integer[0,9]
    if value_type == "{":
        return _Attribute(name, "nominal", arguments[0] if len(arguments) > 1 else None)
    if value_type in _NUMERIC_TYPES:
        return _Attribute(name, value_type, "0")
    if value_type in ("string", "date"):
        return _Attribute(name, value_type, None, " ".join(arguments) or _DEFAULT_DATE_FORMAT)
    raise ArffError(
        f"the attribute '{name}' on line {line_number} has the type '{value_type}', expected "
        "numeric, integer, real, string, date or a list of values"
    )


def _parse_row(tokens: list[str], defaults: _Row, line_number: int) -> _Row:
    if tokens[0] != "{":
        if len(tokens) != len(defaults):
            raise ArffError(
                f"line {line_number} has {len(tokens)} values, expected {len(defaults)}"
            )
        return list(map(_parse_value, tokens))
    indices, values = tokens[1:-1:2], tokens[2:-1:2]
    has_valid_indices = all(index.isdecimal() and int(index) < len(defaults) for index in indices)
    if tokens[-1] != "}" or len(indices) != len(values) or not has_valid_indices:
        raise ArffError(
            f"line {line_number} is not of the form {{INDEX VALUE, ...}} with indices below "
            f"{len(defaults)}"
        )
    row = defaults.copy()
    for index, value in zip(indices, values, strict=True):
        row[int(index)] = _parse_value(value)
    return row


def _convert_column(cells: tuple[str | None, ...], attribute: _Attribute) -> pd.Series:
    """Return `cells` in the declared type. One with invalid cells is left to the cell parser."""
    strings = pa.array(cells, pa.large_string())
    if attribute.value_type in _NUMERIC_TYPES:
        for numeric_type in (pa.int64(), pa.float64()):
            with suppress(pa.ArrowInvalid):
                return convert_arrow_table(pa.table({"": strings.cast(numeric_type)}))[""]
    column = pd.Series(strings, dtype="str")
    if attribute.value_type == "date":
        date_format = _translate_date_format(attribute.date_format)
        with suppress(ValueError, re.PatternError):
            return pd.to_datetime(column, format=date_format, utc=True).dt.tz_localize(None)
    return column.astype("category") if attribute.value_type == "nominal" else column


def _translate_date_format(java_format: str) -> str:
    """Return the strptime format of a SimpleDateFormat pattern."""

    def translate_field(match: re.Match[str]) -> str:
        field = match[0]
        if field.startswith("'"):
            return field[1:-1]
        prefixes = (field[:length] for length in range(len(field), 0, -1))
        return next(filter(None, map(_DATE_DIRECTIVES.get, prefixes)), field)

    return re.sub(r"'[^']*'|([A-Za-z])\1*", translate_field, java_format)
