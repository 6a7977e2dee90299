"""The PDF renderer. Typst receives the document as JSON, so no text is parsed as markup."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import typst

from harness.reporting.document import Block, Bullets, Document, Paragraph, Table, Text, to_spans
from harness.text import escape_control_characters

TEMPLATE_PATH = Path(__file__).with_name("template.typ")


def render_pdf(document: Document) -> bytes:
    """Return `document` as a PDF, typeset with template.typ."""
    report = {
        "title": document.title,
        "subtitle": document.subtitle,
        "blocks": [
            {"type": type(block).__name__, "label": label} | _serialize_block(block)
            for label, block in document.iterate_labeled_blocks()
        ],
    }
    inputs = {"document": json.dumps(_escape_strings(report))}
    return typst.compile(TEMPLATE_PATH.read_bytes(), sys_inputs=inputs)  # type: ignore[return-value]


def _escape_strings(value: Any) -> Any:
    """Return the JSON-compatible `value` with the control characters of every string escaped."""
    if isinstance(value, dict):
        return {key: _escape_strings(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_escape_strings, value))
    return escape_control_characters(value) if isinstance(value, str) else value


def _serialize_block(block: Block) -> dict[str, Any]:
    """Return the fields of `block` that the template reads, as JSON-compatible values."""
    match block:
        case Paragraph():
            return {"text": _serialize_text(block.text)}
        case Bullets():
            return {"items": [_serialize_text(item) for item in block.items]}
        case Table():
            return _serialize_table(block)
        case _:
            return asdict(block)


def _serialize_table(table: Table) -> dict[str, Any]:
    return {
        "caption": table.caption,
        "columns": table.columns,
        "rows": [
            {"cells": list(map(_serialize_text, row.cells)), "starts_group": row.starts_group}
            for row in table.iterate_display_rows()
        ],
        "notes": table.notes,
        "is_grouped": table.is_grouped,
        "widths": table.widths,
        "numeric_column_mask": table.numeric_column_mask,
    }


def _serialize_text(text: Text) -> list[dict[str, str]]:
    return [{"text": span.text, "style": span.style} for span in to_spans(text)]
