"""NumPy archives (.npz) that may be corrupt or edited. Sizes are checked before allocation."""

import io
import math
import os
import zipfile
from collections.abc import Mapping
from typing import Any

import numpy as np

# Beyond `MAX_UNCHECKED_BYTES`, the members may total at most this many times the archive's size.
MAX_COMPRESSION_RATIO = 100
MAX_UNCHECKED_BYTES = 2**25


def serialize_arrays(arrays: Mapping[str, Any]) -> bytes:
    """Return an archive of `arrays`, compressed unless `read_array` would reject the ratio."""
    buffer = io.BytesIO()
    np.savez_compressed(buffer, **arrays)
    with zipfile.ZipFile(buffer) as archive:
        if _exceeds_compression_ratio(archive):
            buffer = io.BytesIO()
            np.savez(buffer, **arrays)
    return buffer.getvalue()


def read_array(archive: zipfile.ZipFile, name: str) -> np.ndarray:
    """Return the array in member `name`.npy.

    Raise `BadZipFile` if the member is missing or fails its checksum, and `ValueError` if it
    contains pickles or has an implausible size.
    """
    if _exceeds_compression_ratio(archive):
        largest = max(archive.infolist(), key=lambda member: member.file_size)
        raise ValueError(
            f"the array {largest.filename.removesuffix('.npy')} decompresses to "
            f"{largest.file_size:,} bytes, and the archive to over {MAX_COMPRESSION_RATIO} times "
            "its size"
        )
    # Read the whole member first: NumPy parses the header before the checksum is verified.
    content = _read_member(archive, f"{name}.npy")
    try:
        _check_declared_size(content)
        return np.lib.format.read_array(io.BytesIO(content), allow_pickle=False)
    except Exception as error:  # NumPy evaluates the header, which can raise any exception type
        raise ValueError(f"the array {name} is invalid: {error}") from error


def _exceeds_compression_ratio(archive: zipfile.ZipFile) -> bool:
    assert archive.fp is not None
    archive_bytes = archive.fp.seek(0, os.SEEK_END)
    content_bytes = sum(member.file_size for member in archive.infolist())
    return content_bytes > max(MAX_UNCHECKED_BYTES, MAX_COMPRESSION_RATIO * archive_bytes)


def _read_member(archive: zipfile.ZipFile, file_name: str) -> bytes:
    try:
        member = archive.getinfo(file_name)
        # zipfile bounds the output of these methods only, and only if `read` is given a size.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError(f"compression method {member.compress_type} is not NumPy's")
        with archive.open(member) as stream:
            return stream.read(member.file_size + 1)
    except Exception as error:  # a corrupt header can raise any exception type
        raise zipfile.BadZipFile(f"{file_name}: {error}") from error


def _check_declared_size(content: bytes) -> None:
    stream = io.BytesIO(content)
    if np.lib.format.read_magic(stream) == (1, 0):
        shape, _, dtype = np.lib.format.read_array_header_1_0(stream)
    else:
        shape, _, dtype = np.lib.format.read_array_header_2_0(stream)
    data_bytes = len(content) - stream.tell()
    if not dtype.hasobject and math.prod(shape) * max(dtype.itemsize, 1) != data_bytes:
        raise ValueError(f"its shape {shape} of {dtype} does not match its {data_bytes:,} bytes")
