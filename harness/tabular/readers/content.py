"""The content of a possibly compressed file: its name, its bytes and its text."""

import lzma
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import IO, NamedTuple

import chardet
import pyarrow as pa

from harness.errors import HarnessError
from harness.tabular.options import Diagnostic
from harness.tabular.readers.limits import check_content_size

_CHUNK_BYTES = 2**22
_ARROW_CODECS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd", ".lz4": "lz4"}
# With more candidates, Western European text with few accented letters is often misdetected.
_CANDIDATE_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1251", "cp932", "gb18030", "cp949", "cp950", "cp874", "cp1253", "cp1255"),
    "cp1256",
)
# Below this, chardet has no evidence, as for a table whose only non-ASCII character is "£".
_MIN_CONFIDENCE = 0.02
_DEFAULT_ENCODING = "cp1252"


class FileContent(NamedTuple):
    """The decompressed content of a file, which is read on demand."""

    suffix: str  # in lowercase, without the extension of the compression
    chunks: Iterator[bytes]


@contextmanager
def open_content(path: Path) -> Iterator[FileContent]:
    """Yield the content of `path`, or of its only member if it is a zip archive."""
    suffix, inner_suffix = path.suffix.lower(), PurePath(path.stem).suffix.lower()
    with path.open("rb") as file:
        if suffix == ".zip":
            archive = zipfile.ZipFile(file)
            member = _get_only_member(archive, path)
            check_content_size(member.file_size, member.compress_size)
            chunks = _read_chunks(archive.open(member), file)
            yield FileContent(PurePath(member.filename).suffix.lower(), chunks)
        elif suffix == ".xz":
            with lzma.open(file) as stream:
                yield FileContent(inner_suffix, _read_chunks(stream, file))
        elif suffix in _ARROW_CODECS:
            with pa.input_stream(file, compression=_ARROW_CODECS[suffix]) as stream:
                yield FileContent(inner_suffix, _read_chunks(stream, file))
        else:
            yield FileContent(suffix, _read_uncompressed_chunks(file, path.stat().st_size))


def decode_text(data: bytes, encoding: str | None, diagnostics: list[Diagnostic]) -> str:
    """Decode `data` with `encoding`, or with a detected encoding if that is None."""
    is_detected, errors = not encoding, "strict"
    if not encoding:
        detection = chardet.detect(
            data,
            max_bytes=max(len(data), 1),
            prefer_superset=False,
            include_encodings=_CANDIDATE_ENCODINGS,
        )
        encoding = "utf-8"  # chardet names none for text with many control characters
        if detection["encoding"]:
            is_confident = detection["confidence"] >= _MIN_CONFIDENCE
            encoding = detection["encoding"] if is_confident else _DEFAULT_ENCODING
            errors = "backslashreplace"  # as for a file that ends inside a character
    try:
        text = data.decode(encoding, errors).removeprefix("\N{BYTE ORDER MARK}")
    except LookupError:
        raise HarnessError(
            f"Unknown encoding '{encoding}'. Pass a name such as utf-8, utf-16 or cp1252."
        ) from None
    except UnicodeError as error:
        raise HarnessError(
            f"Cannot decode the file as {encoding}: {error}. Set its encoding with --encoding, "
            "or pass a CSV, TSV, Parquet, Excel or ARFF file with its standard extension."
        ) from None
    if is_detected and not encoding.lower().startswith(("utf", "ascii")):
        non_ascii_text = re.search(r"[^\x00-\x7f][\w.]{0,20}", text)
        message = f"Detected the encoding {encoding}; --encoding overrides it."
        diagnostics.append(Diagnostic(message, example=non_ascii_text[0] if non_ascii_text else ""))
    return text


def _get_only_member(archive: zipfile.ZipFile, path: Path) -> zipfile.ZipInfo:
    members = [
        member
        for member in archive.infolist()
        if not member.is_dir() and "__MACOSX" not in member.filename
    ]
    if len(members) != 1:
        raise HarnessError(f"{path} contains {len(members)} files. Extract it and pass one file.")
    return members[0]


def _read_chunks(stream: IO[bytes] | lzma.LZMAFile, compressed_file: IO[bytes]) -> Iterator[bytes]:
    """Yield the bytes of `stream`, which decompresses `compressed_file`, up to the size limits."""
    n_bytes = 0
    while chunk := stream.read(_CHUNK_BYTES):
        n_bytes += len(chunk)
        check_content_size(n_bytes, compressed_file.tell())
        yield chunk


def _read_uncompressed_chunks(file: IO[bytes], n_bytes: int) -> Iterator[bytes]:
    check_content_size(n_bytes, n_bytes)
    while chunk := file.read(_CHUNK_BYTES):
        yield chunk
