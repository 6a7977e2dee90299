"""Atomic file writes: a reader sees the old content or the new content, never a partial file."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from harness.errors import HarnessError


@contextmanager
def open_atomically(path: Path) -> Iterator[BinaryIO]:
    """Yield a stream that replaces `path` on success. On an error, `path` is unchanged."""
    temporary_path = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with temporary_path.open("wb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)


def write_output_file(path: Path, content: bytes) -> None:
    """Write a file under `out_dir` atomically, creating its directory if necessary."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with open_atomically(path) as stream:
            stream.write(content)
    except OSError as error:
        raise HarnessError(
            f"Cannot write to {path.parent}: {error.strerror}. "
            "Fix that, or choose another directory with out_dir=DIR. Stored results are intact."
        ) from error


def require_writable(directory: Path) -> None:
    """Raise HarnessError before any training if files cannot be written to `directory`."""
    probe_path = directory / f".{uuid.uuid4().hex}.probe"
    write_output_file(probe_path, b"")
    probe_path.unlink()
