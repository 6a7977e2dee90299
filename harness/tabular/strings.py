"""Normalize text cells, and match them against regular expressions with Arrow's kernels."""

import re
import unicodedata
from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

type Strings = Any  # an Arrow array of large strings, without nulls
type Mask = NDArray[np.bool_]
type Indices = NDArray[np.intp]

# Tokens that denote a missing value in a numeric or date column, in lower case.
NA_VALUES = frozenset(
    {"", "?", "-", "--", "---", "\N{EN DASH}", "\N{EM DASH}", ".", "..", "...", "na", "n/a", "n.a."}
    | {"nan", "-nan", "nat", "<na>", "null", "(null)", "none", "nil", "missing", "\\n", "#na"}
    | {"#n/a", "#div/0!", "#value!", "#null!", "#ref!", "#name?", "#num!"}
    | {"0000-00-00", "0000-00-00 00:00:00"}
)
BOOLEAN_LABELS = ("false", "true")

_NON_ASCII_DIGIT = re.compile(r"[^\D0-9]")


def normalize_text(text: str) -> str:
    """Return `text` in NFKC form with ASCII digits, without surrounding whitespace and quotes.

    A space after the separator of a CSV file leaves the quotes in the cell.
    """
    if not text.isascii():  # encoding replaces lone surrogates, which Arrow rejects
        text = unicodedata.normalize("NFKC", text).encode(errors="backslashreplace").decode()
        text = _NON_ASCII_DIGIT.sub(lambda match: str(int(match[0])), text)
    text = text.strip()
    return text[1:-1].strip() if len(text) > 1 and text[0] == text[-1] == '"' else text


def normalize_strings(strings: Strings) -> Strings:
    """Return `normalize_text` of each string. Unquoted ASCII strings are only trimmed."""
    strings = pc.utf8_trim_whitespace(strings)
    is_special = pc.or_(pc.invert(pc.string_is_ascii(strings)), pc.starts_with(strings, '"'))
    if not is_special.true_count:
        return strings
    replacements = [normalize_text(text) for text in strings.filter(is_special).to_pylist()]
    return pc.replace_with_mask(strings, is_special, pa.array(replacements, strings.type))


def to_category_label(normalized_text: str) -> str | None:
    """Return None for an empty string, a boolean in lower case, and other text unchanged."""
    lower_case = normalized_text.lower()
    return lower_case if lower_case in BOOLEAN_LABELS else normalized_text or None


def to_numpy(array: Any) -> NDArray[Any]:
    """Convert an Arrow array to a NumPy array, which may be read-only."""
    return array.to_numpy(zero_copy_only=False)


def match_pattern(strings: Strings, pattern: str) -> Mask:
    """Return a mask of the `strings` that match the RE2 `pattern` in full."""
    return to_numpy(pc.match_substring_regex(strings, f"^(?:{pattern})$"))


def match_values(strings: Strings, values: Any) -> Mask:
    """Return a mask of the `strings` that are in the collection `values`."""
    return to_numpy(pc.is_in(strings, pa.array(list(values), strings.type)))


def extract_groups(strings: Strings, pattern: str) -> tuple[Mask, dict[str, Strings]]:
    """Return `match_pattern`, and each named group of the matching strings: "" if it is unused."""
    matches = pc.extract_regex(strings, f"^(?:{pattern})$")
    names = [field.name for field in matches.type]
    return to_numpy(matches.is_valid()), dict(
        zip(names, matches.drop_null().flatten(), strict=True)
    )


def cast_to_floats(digits: Strings, default: float = 0.0) -> NDArray[np.float64]:
    """Convert unformatted numbers to float64. An empty string gives `default`."""
    nullable = pc.if_else(pc.equal(digits, ""), pa.scalar(None, digits.type), digits)
    return np.array(pc.cast(nullable, pa.float64()).fill_null(default))


def map_distinct(
    array: Any, function: Callable[[Any], Any], dtype: Any = np.float64
) -> NDArray[Any]:
    """Return `function` of each element of an Arrow array, calling it once per distinct one."""
    encoded = array.dictionary_encode()
    results = np.array([function(value) for value in encoded.dictionary.to_pylist()], dtype)
    return results[to_numpy(encoded.indices)]
