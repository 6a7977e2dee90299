"""Categorical columns: each value's dtype-independent category key, and its integer code."""

import datetime
import re
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from harness.tabular.frames import Column
from harness.tabular.numeric import MAX_EXACT_FLOAT_INTEGER
from harness.tabular.strings import BOOLEAN_LABELS, normalize_text, to_category_label

UNSEEN_CODE = -1

CategoryKey = str | None  # None is the missing value, which differs from every string

_MAX_DIRECT_LOOKUP_ROWS = 32  # up to this length, a lookup per cell is faster than factorizing
_BOOLEAN_EQUIVALENTS = {"True": "1", "False": "0", "1": "True", "0": "False"}
_NUMBER_PATTERN = re.compile(r"([-+]?)([0-9]+)(?:\.([0-9]+))?")
# The common tokens that `pandas.read_csv` converts to missing values in a text column.
_PANDAS_NA_VALUES = ("NA", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null", "NaN", "nan", "None")


class CategoryIndex:
    """The category keys of one training column. A key's code is its index in `keys`.

    With `matches_variants`, a key that is not in `keys` matches the one key that a file reader
    may have turned into it, or it into: 1067 and "01067", " a" and "a", missing and "N/A".
    """

    def __init__(self, keys: Sequence[CategoryKey], matches_variants: bool = True) -> None:
        self.keys = keys
        self._matches_variants = matches_variants
        self._code_by_key = dict(zip(keys, range(len(keys)), strict=True))

    @staticmethod
    def sort_keys(keys: list[CategoryKey]) -> tuple[CategoryKey, ...]:
        """Return the distinct `keys` in sorted order, with the missing value last.

        Sorting makes the codes independent of the column's dtype and row order.
        """
        sorted_keys = sorted({key for key in keys if key is not None})
        return (*sorted_keys, None) if None in keys else tuple(sorted_keys)

    def encode_column(self, column: Column, out: NDArray[np.int32]) -> None:
        """Write the code of each cell of `column` to `out`, of shape (n_rows,)."""
        # A `category` column states which labels are missing.
        matches_na_tokens = not isinstance(column, pd.Categorical)
        if len(column) <= _MAX_DIRECT_LOOKUP_ROWS:
            out[:] = self.get_codes(_to_category_keys(column), matches_na_tokens)
        else:
            self.encode_factorized(*factorize_column(column), out, matches_na_tokens)

    def encode_factorized(
        self,
        key_indices: NDArray[np.integer],
        keys: list[CategoryKey],
        out: NDArray[np.int32],
        matches_na_tokens: bool = False,
    ) -> None:
        """Write each row's code to `out`, given the result of `factorize_column`."""
        codes = np.array(self.get_codes(keys, matches_na_tokens), dtype=np.int32)
        codes.take(key_indices, out=out, mode="wrap")

    def get_codes(self, keys: list[CategoryKey], matches_na_tokens: bool) -> list[int]:
        """Return the code of each of `keys`, or `UNSEEN_CODE`."""
        get_code, get_fallback = self._code_by_key.get, self._get_fallback_code
        return [
            get_fallback(key, matches_na_tokens) if (code := get_code(key)) is None else code
            for key in keys
        ]

    def describe_ambiguity(self, column: Column) -> str | None:
        """Return a sentence if `column` is numeric, and its numbers do not identify the keys."""
        if column.dtype.kind not in "iuf" or not self._matches_variants:
            return None
        if column.dtype.kind == "f" and self._has_long_codes:
            numbers = np.asarray(pd.Series(column).dropna(), dtype=np.float64)
            if (np.abs(numbers) > MAX_EXACT_FLOAT_INTEGER).any():
                return "has codes that are too long for a float."
        if self._ambiguous_numbers:
            for key in factorize_column(column)[1]:
                if key and key in self._ambiguous_numbers:
                    first, second, *_ = self._get_keys_of_number(key)
                    return f"has the number {key}, which may be '{first}' or '{second}'."
        return None

    @cached_property
    def _formatted_keys_by_number(self) -> dict[str, list[str]]:
        """The keys such as "01067" and "2.50", by `_normalize_number`."""
        keys_by_number = defaultdict(list)
        for key in self.keys:
            if key and (key[0] in "0+-" or "." in key):
                number = _normalize_number(key)
                if number is not None and number != key:
                    keys_by_number[number].append(key)
        return dict(keys_by_number)

    @cached_property
    def _ambiguous_numbers(self) -> set[str]:
        numbers = self._formatted_keys_by_number
        return {number for number in numbers if len(self._get_keys_of_number(number)) > 1}

    @cached_property
    def _has_long_codes(self) -> bool:
        long_keys = (key for key in self.keys if key and 15 < len(key) < 300 and key.isdecimal())
        return any(int(float(key)) != int(key) for key in long_keys)

    def _get_keys_of_number(self, number: str) -> list[str]:
        plain_keys = [number] if number in self._code_by_key else []
        return self._formatted_keys_by_number.get(number, []) + plain_keys

    def _get_fallback_code(self, key: CategoryKey, matches_na_tokens: bool) -> int:
        code = self._get_equivalent_code(key)
        if code != UNSEEN_CODE or not self._matches_variants:
            return code
        variants: Sequence[CategoryKey] = []
        if key is None:
            if matches_na_tokens:
                variants = [token for token in _PANDAS_NA_VALUES if token in self._code_by_key]
        elif (label := to_category_label(normalize_text(key))) in self._code_by_key:
            variants = [label]
        elif label in _PANDAS_NA_VALUES:
            variants = [None] if matches_na_tokens else []
        elif label and (number := _normalize_number(label)):
            variants = self._get_keys_of_number(number)
            if not variants and number in _BOOLEAN_EQUIVALENTS:
                variants = [_BOOLEAN_EQUIVALENTS[number].lower()]
        elif label in BOOLEAN_LABELS:
            return self._get_equivalent_code(str(label).capitalize())
        return self._code_by_key.get(variants[0], code) if len(variants) == 1 else code

    def _get_equivalent_code(self, key: CategoryKey) -> int:
        """Return the code of a known key with the same integer value as `key`, or `UNSEEN_CODE`.

        One missing value promotes an integer column to float, so that a later cast to string
        gives "1000.0" instead of "1000".
        """
        if key is None:
            return UNSEEN_CODE
        integer_key = key.removesuffix(".0")
        if not (integer_key.removeprefix("-").isdecimal() or key in _BOOLEAN_EQUIVALENTS):
            return UNSEEN_CODE
        boolean_key = _BOOLEAN_EQUIVALENTS.get(integer_key, integer_key)
        for equivalent_key in (integer_key, f"{integer_key}.0", boolean_key):
            if equivalent_key in self._code_by_key:
                return self._code_by_key[equivalent_key]
        return UNSEEN_CODE


def _normalize_number(key: str) -> str | None:
    """Return a decimal number without a plus sign and redundant zeros, or None for other keys."""
    if not (match := _NUMBER_PATTERN.fullmatch(key)):
        return None
    sign, integer, fraction = match.groups("")
    return f"{sign.strip('+')}{integer.lstrip('0') or 0}.{fraction}".rstrip("0").rstrip(".")


def factorize_column(column: Column) -> tuple[NDArray[np.integer], list[CategoryKey]]:
    """Return each row's index into the keys of the distinct values, and those keys.

    A missing value has index -1, and its key, None, is last.
    """
    if isinstance(column, pd.Categorical):
        key_indices, unique_values = _factorize_categorical(column)
    else:
        try:
            key_indices, unique_values = pd.factorize(column)
        except (TypeError, NotImplementedError) as error:
            # scikit-learn's estimator checks match "argument must be a string.* number".
            raise TypeError(
                "a cell contains an unhashable value, such as a list or a dictionary, but each "
                "argument must be a string, a number or a date. Flatten or drop the column."
            ) from error
    keys = _to_category_keys(unique_values)
    if key_indices.min() < 0:
        keys.append(None)
    return key_indices, keys


def to_category_key(value: Any) -> CategoryKey:
    """Return the canonical string of `value`: 1000, 1000.0 and "1000" all give "1000"."""
    if type(value) is str:
        return value
    if type(value) is int:
        return str(value)
    if pd.isna(value) is True:
        return None
    if isinstance(value, Decimal):
        return str(int(value)) if value.is_finite() and value == int(value) else str(float(value))
    if isinstance(value, float | np.floating):
        return str(int(value)) if value.is_integer() else str(value)
    if isinstance(value, datetime.date | np.datetime64):
        return str(pd.Timestamp(value)).removesuffix(" 00:00:00")
    if isinstance(value, np.timedelta64 | datetime.timedelta):
        return str(pd.Timedelta(value))
    if isinstance(value, pd.Interval):  # a missing value promotes pd.cut's integer bounds to float
        opening, closing = "[" if value.closed_left else "(", "]" if value.closed_right else ")"
        return f"{opening}{to_category_key(value.left)}, {to_category_key(value.right)}{closing}"
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return str(value)


def _factorize_categorical(column: pd.Categorical) -> tuple[NDArray[np.integer], Column]:
    """Return the codes and categories of `column`, without its unused categories."""
    codes, categories = column.codes.astype(np.intp), _get_categories(column)
    is_used = np.zeros(len(categories) + 1, dtype=bool)  # the last element is for code -1, missing
    is_used[codes] = True
    if is_used[:-1].all():
        return codes, categories
    new_codes = np.cumsum(is_used) - 1
    new_codes[-1] = -1
    return new_codes[codes], categories[is_used[:-1]]


def _to_category_keys(column: Column) -> list[CategoryKey]:
    """Return `to_category_key` of every cell, with fast paths for common dtypes."""
    if isinstance(column, pd.Categorical):
        categories = _get_categories(column)
        return [
            None if code < 0 else to_category_key(categories[code])
            for code in column.codes.tolist()
        ]
    if isinstance(column, pd.arrays.ArrowStringArray):
        return list(column.__arrow_array__().to_pylist())
    if type(column) is np.ndarray and column.dtype.kind in "iu":
        return list(map(str, column.tolist()))
    if column.dtype.kind == "f" and column.dtype.itemsize < 8:
        # Converting the float32 value 0.1 to float64 would give the key "0.10000000149...".
        return [to_category_key(value) for value in np.asarray(column, dtype=np.float32)]
    cells = column if column.dtype.kind in "mM" else column.tolist()
    return [to_category_key(value) for value in cells]


def _get_categories(column: pd.Categorical) -> Column:
    categories = column.categories
    return categories.array if categories.dtype.kind == "M" else categories.values
