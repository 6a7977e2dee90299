"""Convert columns to distinct strings, and scan short columns in batches.

An Arrow call costs more than the cells of a short column, so a wide table shares its calls.
"""

from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from harness.tabular.categories import CategoryKey, factorize_column
from harness.tabular.frames import Column
from harness.tabular.parsing.dates import ScannedDates, scan_dates
from harness.tabular.parsing.durations import ScannedDurations, scan_durations
from harness.tabular.parsing.numbers import ScannedNumbers, scan_numbers
from harness.tabular.strings import (
    NA_VALUES,
    Indices,
    Mask,
    Strings,
    match_pattern,
    match_values,
    normalize_strings,
    normalize_text,
    to_category_label,
    to_numpy,
)

_BATCH_CELLS = 2**16


class _Batch:
    """The distinct strings of one or more columns. Each scan runs at most once, on demand."""

    def __init__(self, strings: Strings) -> None:
        self.strings = normalize_strings(strings)

    @cached_property
    def is_na_token(self) -> Mask:
        return match_values(pc.ascii_lower(self.strings), NA_VALUES)

    @cached_property
    def texts(self) -> NDArray[np.object_]:
        return to_numpy(self.strings)

    @cached_property
    def numbers(self) -> ScannedNumbers:
        return scan_numbers(self.strings)

    @cached_property
    def dates(self) -> ScannedDates:
        return scan_dates(self.strings)

    @cached_property
    def durations(self) -> ScannedDurations:
        return scan_durations(self.strings)


class TextColumn:
    """A column as distinct strings. Its masks and scanned fields have one element per string.

    Attributes
    ----------
    source : Column
        The unparsed column.
    row_indices : ndarray of shape (n_rows,)
        The index of each row's string.
    row_counts : ndarray of shape (n_strings,)
        The number of rows of each string.
    """

    def __init__(
        self, source: Column, batch: _Batch, string_indices: Indices, row_indices: Indices
    ) -> None:
        self.source, self.row_indices = source, row_indices
        self.row_counts = np.bincount(row_indices)
        self._batch, self._string_indices = batch, string_indices

    @cached_property
    def numbers(self) -> ScannedNumbers:
        """The strings parsed as numbers."""
        return self._batch.numbers.select_strings(self._string_indices)

    @cached_property
    def dates(self) -> ScannedDates:
        """The strings parsed as dates."""
        return self._batch.dates.select_strings(self._string_indices)

    @cached_property
    def durations(self) -> ScannedDurations:
        """The strings parsed as durations."""
        return self._batch.durations.select_strings(self._string_indices)

    def sample_strings(self, size: int) -> TextColumn:
        """Return `size` evenly spaced strings and those of `size` rows, as a separate batch."""
        string_step, row_step = (
            max(1, len(a) // size) for a in (self.row_counts, self.row_indices)
        )
        indices = np.r_[0 : len(self.row_counts) : string_step, self.row_indices[::row_step]]
        batch = _Batch(self._batch.strings.take(self._string_indices[indices]))
        return TextColumn(self.source[:0], batch, np.arange(len(indices)), np.arange(len(indices)))

    def count_rows(self, mask: Mask) -> int:
        """Return the number of rows whose string `mask` selects."""
        return int(self.row_counts @ mask)

    def get_strings(self, mask: Mask, limit: int) -> list[str]:
        """Return up to `limit` of the strings that `mask` selects, the most frequent first."""
        indices = np.flatnonzero(mask)
        indices = indices[np.argsort(-self.row_counts[indices], kind="stable")[:limit]]
        return [self._batch.strings[index].as_py() for index in self._string_indices[indices]]

    def get_labels(self, na_values: Collection[str]) -> list[CategoryKey]:
        """Return the category label of each string, with None for `na_values`."""
        texts = self._batch.texts[self._string_indices].tolist()
        return [None if text in na_values else to_category_label(text) for text in texts]

    def match_values(self, values: Collection[str], *, ignore_case: bool = False) -> Mask:
        """Return a mask of the strings that are in `values`."""
        strings = self._batch.strings.take(self._string_indices)
        return match_values(pc.ascii_lower(strings) if ignore_case else strings, values)

    def match_pattern(self, pattern: str) -> Mask:
        """Return a mask of the strings that match `pattern` in full."""
        return match_pattern(self._batch.strings.take(self._string_indices), pattern)

    def find_missing(self, na_values: Collection[str]) -> Mask:
        """Return a mask of the strings that are in `NA_VALUES` or in `na_values`."""
        is_missing = self._batch.is_na_token[self._string_indices]
        return is_missing | self.match_values(na_values) if na_values else is_missing


def to_strings(column: Column) -> Any:
    """Return the cells of `column` as a chunked array of large strings, with nulls if missing."""
    if isinstance(column, pd.arrays.ArrowStringArray):
        return column.__arrow_array__()
    key_indices, keys = factorize_column(column)
    texts = pa.array([key and normalize_text(key) for key in keys], pa.large_string())
    return pa.chunked_array([texts.take(key_indices % len(keys))])


def scan_columns(columns: Iterable[tuple[Column, Any]]) -> Iterator[TextColumn]:
    """Yield a `TextColumn` for each column and its `to_strings`. All have the same length."""
    pending: list[tuple[Column, Any]] = []
    for column, cells in columns:
        pending.append((column, cells))
        if len(pending) * len(cells) >= _BATCH_CELLS:
            yield from _scan_batch(pending)
            pending = []
    if pending:
        yield from _scan_batch(pending)


def _scan_batch(columns: list[tuple[Column, Any]]) -> Iterator[TextColumn]:
    chunks = [chunk for _, cells in columns for chunk in cells.chunks]
    encoded = pa.chunked_array(chunks).dictionary_encode(null_encoding="encode").combine_chunks()
    batch = _Batch(encoded.dictionary.fill_null(""))
    cell_indices = to_numpy(encoded.indices).astype(np.intp).reshape(len(columns), -1)
    if len(columns) == 1:
        yield TextColumn(columns[0][0], batch, np.arange(len(batch.strings)), cell_indices[0])
        return
    for (column, _), indices in zip(columns, cell_indices, strict=True):
        yield TextColumn(column, batch, *np.unique(indices, return_inverse=True))
