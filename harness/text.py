"""Escaping of users' text, so that it cannot control a terminal or invalidate a document."""

import re

_CONTROL_CHARACTER_PATTERN = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f"  # C0 and C1 controls, except tab and line feed
    r"\u2028-\u202e\u2066-\u2069"  # line separators and bidirectional overrides
    r"\ud800-\udfff\ufffe\uffff]"  # invalid in UTF-8 or in XML
)


def escape_control_characters(text: str) -> str:
    r"""Return `text` with each control character as its Python escape, such as `\x1b`."""
    return _CONTROL_CHARACTER_PATTERN.sub(lambda match: ascii(match[0])[1:-1], text)


def shorten_text(text: str, max_length: int = 80) -> str:
    """Return `text` on one line, with an ellipsis in place of what exceeds `max_length`."""
    text = text.replace("\n", r"\n")
    return text if len(text) <= max_length else f"{text[: max_length - 3]}..."
