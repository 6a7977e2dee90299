"""Convert typed columns of numbers, dates and durations, of any dtype, to NumPy arrays."""

import datetime
import zoneinfo
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from pandas.api.types import infer_dtype

from harness.tabular.frames import Column

type Float64Array = NDArray[np.float64]
type ValueType = Literal["number", "date", "duration", "other"]

MAX_EXACT_FLOAT_INTEGER = 2**53

_MAX_MERGED_FRACTION = 0.05  # of the distinct integers, when they are converted to float64
# By the result of `pandas.api.types.infer_dtype`.
_VALUE_TYPES: dict[str, ValueType] = {
    **dict.fromkeys(("floating", "integer", "mixed-integer-float", "decimal"), "number"),
    **dict.fromkeys(("boolean", "empty"), "number"),
    **dict.fromkeys(("datetime", "datetime64", "date", "period"), "date"),
    **dict.fromkeys(("timedelta", "timedelta64", "time"), "duration"),
}


class Timestamps(NamedTuple):
    """Points in time. A value without a zone counts as UTC."""

    instants: NDArray[Any]  # datetime64 in UTC, or timedelta64 for durations; NaT is missing
    utc_offsets: Float64Array | None = None  # in seconds; NaN or None without a zone

    @property
    def has_utc_offsets(self) -> bool:
        """Whether any local time differs from UTC."""
        return self.utc_offsets is not None and bool((np.abs(self.utc_offsets) > 0).any())

    def select_rows(self, indices: NDArray[np.integer]) -> Timestamps:
        """Return the values at `indices`."""
        if self.utc_offsets is None or np.isnan(self.utc_offsets).all():
            return Timestamps(self.instants[indices])
        return Timestamps(self.instants[indices], self.utc_offsets[indices])

    def convert_zone(self, time_zone: str) -> Timestamps:
        """Return the zoned values in the IANA zone `time_zone`, or unchanged if that is ""."""
        if not time_zone or self.utc_offsets is None:
            return self
        zoned = pd.DatetimeIndex(self.instants, tz="UTC").tz_convert(time_zone)
        offsets = _compute_utc_offsets(zoned.array, self.instants)
        return Timestamps(self.instants, np.where(np.isnan(self.utc_offsets), np.nan, offsets))

    def to_seconds(self) -> Float64Array:
        """Return Unix time, with NaN for missing values.

        For current dates, float64 has a resolution of about 0.25 microseconds.
        """
        # Converting whole seconds and the remainder separately makes the result unit-independent.
        unit, _ = np.datetime_data(self.instants.dtype)
        ticks_per_second = np.timedelta64(1, "s") // np.timedelta64(1, unit)  # type: ignore[call-overload]
        seconds, remainder = np.divmod(self.instants.view(np.int64), ticks_per_second)
        return np.where(np.isnat(self.instants), np.nan, seconds + remainder / ticks_per_second)

    def localize_seconds(self, seconds: Float64Array) -> Float64Array:
        """Shift the result of `to_seconds` to the local wall clock."""
        return seconds if self.utc_offsets is None else seconds + np.nan_to_num(self.utc_offsets)


def infer_value_type(column: Column) -> ValueType:
    """Classify `column` by its dtype or, for the object dtype, by the types of its cells."""
    dtype = column.dtype
    if dtype.kind == "c":
        raise ValueError("Complex data not supported. Pass real and imaginary parts as columns.")
    if dtype.kind in "fiub":
        return "number"
    if dtype.kind in "mM":
        return "date" if dtype.kind == "M" else "duration"
    if isinstance(dtype, pd.StringDtype) or dtype.kind in "UST" or has_categorical_dtype(column):
        return "other"
    cells = np.asarray(column, dtype=object)
    return _VALUE_TYPES.get(infer_dtype(cells[~pd.isna(cells)]), "other")


def has_categorical_dtype(column: Column) -> bool:
    """Return whether `column` has the `category` dtype or Arrow's dictionary type."""
    dtype = column.dtype
    if isinstance(dtype, pd.ArrowDtype):
        return bool(pa.types.is_dictionary(dtype.pyarrow_dtype))
    return isinstance(dtype, pd.CategoricalDtype)


def is_integer_valued(numbers: NDArray[Any]) -> bool:
    """Return whether every element of `numbers` is finite and has no fractional part."""
    return bool((np.isfinite(numbers) & (numbers == numbers.round())).all())


def is_rounded_by_float(column: Column) -> bool:
    """Return whether `column` has integers so long that float64 would merge many of them."""
    if column.dtype.kind not in "iu":
        return False
    if max(int(column.max()), -int(column.min())) <= MAX_EXACT_FLOAT_INTEGER:
        return False
    integers = pd.unique(column)
    n_floats = len(np.unique(convert_to_floats(integers)))
    return n_floats < (1 - _MAX_MERGED_FRACTION) * len(integers)


def convert_to_floats(column: Column) -> Float64Array:
    """Return a column whose value type is "number" as a new float64 array. Missing is NaN."""
    if isinstance(column, np.ndarray) and column.dtype.kind != "O":
        return np.array(column, dtype=np.float64)
    if column.dtype.kind != "O":
        return np.array(column.to_numpy(dtype=np.float64, na_value=np.nan))
    cells = np.asarray(column)
    return np.where(pd.isna(cells), np.nan, cells).astype(np.float64)


def hash_columns(columns: Iterable[NDArray[Any]]) -> NDArray[np.uint64]:
    """Return a 64-bit hash of each row of one or more numeric `columns`."""
    hashes: Any = np.uint64(0)
    for column in columns:
        # Adding 0.0 turns -0.0 into 0.0, and every NaN gets the same bits.
        bits = np.where(np.isnan(column), np.nan, column + 0.0).astype(np.float64).view(np.uint64)
        hashes = pd.util.hash_array(hashes ^ bits)
    return hashes


def get_time_zone(column: Column) -> str:
    """Return the IANA name of the time zone of the dtype of `column`, or "" if it has none."""
    time_zone = pd.DatetimeIndex(column[:1]).tz if column.dtype.kind == "M" else None
    if time_zone is datetime.UTC:
        return "UTC"
    return time_zone.key or "" if isinstance(time_zone, zoneinfo.ZoneInfo) else ""


def convert_to_timestamps(column: Column) -> Timestamps:
    """Convert a column whose value type is "date" or "duration". A time of day is a duration."""
    if column.dtype.kind == "m":
        return Timestamps(pd.TimedeltaIndex(column).to_numpy())
    if column.dtype.kind == "M":
        if not isinstance(column, pd.arrays.DatetimeArray):
            column = pd.DatetimeIndex(column).array
        if column.tz is None:
            return Timestamps(np.asarray(column))
        instants = np.asarray(column.tz_convert(None))
        return Timestamps(instants, _compute_utc_offsets(column, instants))
    cells = np.asarray(column, dtype=object)
    value_indices, values = pd.factorize(cells)
    instants = pd.array(_convert_objects(values)).take(value_indices, allow_fill=True).to_numpy()
    if instants.dtype.kind == "m" or not any(getattr(value, "tzinfo", None) for value in values):
        return Timestamps(instants)
    # Equal instants in different zones are one value for `factorize`, so this reads every cell.
    offsets = [cell.utcoffset() if getattr(cell, "tzinfo", None) else None for cell in cells]
    return Timestamps(instants, pd.TimedeltaIndex(offsets).total_seconds().to_numpy())


def _convert_objects(values: NDArray[np.object_]) -> NDArray[Any]:
    """Convert Python objects to a datetime64 (UTC) or timedelta64 array."""
    inferred_dtype = infer_dtype(values)
    if inferred_dtype == "time":
        midnight = datetime.datetime.min
        values = np.array([midnight.combine(midnight, time, None) - midnight for time in values])
    if inferred_dtype.startswith("time"):
        return pd.TimedeltaIndex(values).to_numpy()
    if inferred_dtype == "period":
        return pd.PeriodIndex(values).to_timestamp().to_numpy()
    return pd.to_datetime(pd.Index(values), utc=True).tz_localize(None).to_numpy()


def _compute_utc_offsets(zoned_column: Column, instants: NDArray[Any]) -> Float64Array:
    return (np.asarray(zoned_column.tz_localize(None)) - instants) / np.timedelta64(1, "s")
