"""Column profiling: detect constant and identifier columns, and integers that may be codes."""

import re
from typing import Literal, NamedTuple

import numpy as np

from harness.tabular.numeric import Float64Array, is_integer_valued
from harness.tabular.parsing.column_parser import ParsedColumn
from harness.tabular.parsing.inference import DeclaredType

CATEGORY_CODES_ANNOTATION = "possible category codes"

_IDENTIFIER_WORDS = {"id", "uuid", "guid", "key", "index", "idx", "rownames", "unnamed"}
_CODE_WORDS = {"id", "code", "zip", "zipcode", "postcode", "sku"}
_MIN_IDENTIFIER_ROWS = 20
_MIN_IDENTIFIER_DISTINCT_FRACTION = 0.95


class ColumnProfile(NamedTuple):
    """The type and summary statistics of one column of a table file."""

    name: str
    column_type: DeclaredType | Literal["ignored", "group"]
    n_distinct: int | None  # None if the column was not parsed
    n_missing: int | None
    annotation: str = ""


def profile_column(name: str, parsed: ParsedColumn, has_declared_type: bool) -> ColumnProfile:
    """Return the profile of a parsed column. Empty, constant and identifier columns are ignored.

    `has_declared_type` turns off the detection of identifiers and category codes.
    """
    values, role = to_comparable_values(parsed), get_role(parsed)
    is_missing = np.isnan(values)
    distinct_values, counts = np.unique(values[~is_missing], return_counts=True)
    n_distinct, n_missing = len(counts), int(is_missing.sum())
    if n_distinct == 0:
        return ColumnProfile(name, "ignored", n_distinct, n_missing, "empty")
    if n_distinct == 1 and n_missing == 0:
        return ColumnProfile(name, "ignored", n_distinct, n_missing, "constant")
    is_plain_number = parsed.parser.column_type == "number" and not parsed.parser.unit
    if not has_declared_type:
        is_unique = n_distinct >= _MIN_IDENTIFIER_DISTINCT_FRACTION * len(values)
        if is_unique and len(values) >= _MIN_IDENTIFIER_ROWS:
            if role == "category":
                return ColumnProfile(name, "ignored", n_distinct, n_missing, "id or free text")
            if is_plain_number and _are_identifiers(name, distinct_values):
                return ColumnProfile(name, "ignored", n_distinct, n_missing, "id")
        if is_plain_number and _has_category_codes(name, distinct_values, counts):
            return ColumnProfile(name, role, n_distinct, n_missing, CATEGORY_CODES_ANNOTATION)
    annotation = "in seconds" if parsed.parser.column_type == "duration" else ""
    return ColumnProfile(name, role, n_distinct, n_missing, annotation)


def get_role(parsed: ParsedColumn) -> DeclaredType:
    """Return the type of `parsed` in the terms of the flags, in which a duration is a number."""
    column_type = parsed.parser.column_type
    return column_type if column_type == "category" or column_type == "date" else "number"


def to_comparable_values(parsed: ParsedColumn) -> Float64Array:
    """Return the numbers, Unix times or category codes of `parsed`, with NaN if missing."""
    parser, values, _ = parsed
    if parser.column_type == "category":
        missing_code = len(parser.categories) - (parser.categories[-1] is None)
        return np.where(values == missing_code, np.nan, values)
    return values.to_seconds() if parser.column_type == "date" else values


def _are_identifiers(name: str, numbers: Float64Array) -> bool:
    """Return whether the sorted, distinct `numbers` are row numbers, or integers named as ids."""
    # The second number, so that one invalid first cell or one negative cell does not decide.
    is_row_number = np.mean(np.diff(numbers) == 1) > 0.9 and 0 <= numbers[1] <= 3
    has_integers = int(np.count_nonzero(numbers != numbers.round())) <= 1
    return has_integers and bool(is_row_number or _split_words(name) & _IDENTIFIER_WORDS)


def _has_category_codes(name: str, numbers: Float64Array, counts: np.ndarray) -> bool:
    """Return whether a numeric column probably contains category codes.

    It must contain integers, and either have a word of `_CODE_WORDS` in `name`, or have values
    that are large, sparse in their range, mostly not multiples of 5, and frequently repeated.
    `numbers` are its distinct values, and `counts` their row counts.
    """
    if len(numbers) < 3 or not is_integer_valued(numbers):
        return False
    if _split_words(name) & _CODE_WORDS:
        return True
    return bool(
        numbers[len(numbers) // 2] >= 10_000
        and np.ptp(numbers) >= 5 * len(numbers)
        and np.mean(numbers % 5 == 0) < 0.5
        and counts[numbers % 5 != 0].max() >= max(5, 0.004 * counts.sum())
    )


def _split_words(name: str) -> set[str]:
    """Return the lower-case words of a name such as 'RefId', 'MGR_ID' or 'customer id'."""
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)}
