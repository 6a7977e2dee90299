"""Standard streams that accept any text, whatever their encoding."""

import codecs
import io
import sys

_ERROR_HANDLER_NAME = "harness.transliterate"
_ASCII_EQUIVALENTS = str.maketrans(
    {"−": "-", "–": "-", "—": "-", "±": "+/-", "×": "x", "…": "...", "†": "+", "\xa0": " "}
)


def configure_standard_streams() -> None:
    """Write a character that a stream cannot encode as its ASCII equivalent, or as an escape."""
    codecs.register_error(_ERROR_HANDLER_NAME, _transliterate_characters)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=_ERROR_HANDLER_NAME)


def _transliterate_characters(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    text = error.object[error.start : error.end].translate(_ASCII_EQUIVALENTS)
    return text.encode("ascii", "backslashreplace").decode(), error.end
