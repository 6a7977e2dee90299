"""Limits on the size of a table file. Each is checked before the memory is allocated."""

from harness.errors import HarnessError
from harness.utils.memory_limit import get_memory_limit

MAX_FILE_COLUMNS = 20_000
# Beyond `MAX_UNCHECKED_BYTES`, content may be at most this many times its compressed size.
MAX_COMPRESSION_RATIO = 100
MAX_UNCHECKED_BYTES = 2**28
# Reading holds the file's bytes, its text, and the columns with their offsets.
_PEAK_BYTES_PER_BYTE = 4
_BYTES_PER_CELL = 8


def check_column_count(n_columns: int) -> None:
    """Raise `HarnessError` if `n_columns` exceeds `MAX_FILE_COLUMNS`."""
    if n_columns > MAX_FILE_COLUMNS:
        raise HarnessError(
            f"The table has {n_columns:,} columns or more; the limit is {MAX_FILE_COLUMNS:,}. "
            "Export fewer columns."
        )


def check_table_shape(n_rows: int, n_columns: int) -> None:
    """Raise `HarnessError` if a table of this shape is too wide, or does not fit in memory."""
    check_column_count(n_columns)
    description = f"The table has {n_rows:,} rows and {n_columns:,} columns"
    _check_memory(2 * _BYTES_PER_CELL * n_rows * n_columns, description)


def check_content_size(n_bytes: int, n_compressed_bytes: int) -> None:
    """Raise `HarnessError` if `n_bytes` of content is a decompression bomb or exceeds memory."""
    if n_bytes > max(MAX_UNCHECKED_BYTES, MAX_COMPRESSION_RATIO * n_compressed_bytes):
        raise HarnessError(
            f"The file decompresses to over {MAX_UNCHECKED_BYTES // 2**20} MiB and over "
            f"{MAX_COMPRESSION_RATIO} times its size, which is the limit. If that is expected, "
            "pass the table as an uncompressed CSV file."
        )
    description = f"The file contains {n_bytes / 2**20:,.0f} MiB or more"
    _check_memory(_PEAK_BYTES_PER_BYTE * n_bytes, description)


def _check_memory(required_bytes: int, description: str) -> None:
    if required_bytes > (limit := get_memory_limit()):
        raise HarnessError(
            f"{description}. Reading it needs at least {required_bytes / 2**20:,.0f} MiB, and the "
            f"memory limit is {limit / 2**20:,.0f} MiB. Export fewer rows or columns."
        )
