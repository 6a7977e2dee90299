"""The renderer for GitHub Flavored Markdown."""

import re
from collections.abc import Iterable, Sequence

from harness.reporting.document import (
    Block,
    Bullets,
    Code,
    Document,
    Figure,
    Heading,
    Paragraph,
    Span,
    Table,
    Text,
    to_spans,
)
from harness.text import escape_control_characters

# Characters to escape. An underscore inside a word needs no escape, nor does a closing bracket
# that is not followed by a link destination, a link label or a colon.
INLINE_MARKUP = re.compile(r"[\\`*<|~$#]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|\](?=[(\[:])")
# Matches up to the character that would make a line a list item, a quote or a heading underline.
BLOCK_MARKER = re.compile(r"^(\d+(?=[.)] )|(?=[-+>=]))")
BOLD_STYLES = ("strong", "success", "warning", "error")


def render_markdown(document: Document) -> str:
    """Return `document` as Markdown. Figures are linked as figures/NAME.svg."""
    blocks = [f"# {_render_inline(document.title)}", _render_line(document.subtitle)]
    blocks += [_render_block(label, block) for label, block in document.iterate_labeled_blocks()]
    return escape_control_characters("\n\n".join(blocks)) + "\n"


def _render_block(label: str, block: Block) -> str:
    match block:
        case Heading():
            return f"{'#' * (block.level + 1)} {_render_inline(block.text)}"
        case Paragraph():
            return _render_line(block.text)
        case Bullets():
            return "\n".join(f"- {_render_line(item)}" for item in block.items)
        case Code():
            fence = _make_fence(block.text, min_length=3)
            return f"{fence}{block.language}\n{block.text}\n{fence}"
        case Table():
            caption = _render_caption(label, block.caption)
            return f"{caption}\n\n{_render_table(block)}{_render_notes(block.notes)}"
        case Figure():
            caption = _render_caption(label, block.caption)
            return f"![{label}](figures/{block.name}.svg)\n\n{caption}{_render_notes(block.notes)}"


def _render_table(table: Table) -> str:
    lines = [
        _join_cells(map(_render_inline, table.columns)),
        _join_cells("--:" if is_numeric else "---" for is_numeric in table.numeric_column_mask),
    ]
    for row in table.iterate_display_rows():
        lines.append(_join_cells(_render_inline(cell, in_table=True) for cell in row.cells))
    return "\n".join(lines)


def _join_cells(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _render_caption(label: str, caption: str) -> str:
    return f"**{label}.** {_render_inline(caption)}"


def _render_notes(notes: Sequence[str]) -> str:
    return f"\n\n<sub>{_render_inline(' '.join(notes))}</sub>" if notes else ""


def _render_line(text: Text) -> str:
    """Render `text` at the start of a line, where a block marker must be escaped too."""
    return BLOCK_MARKER.sub(r"\1\\", _render_inline(text).lstrip())


def _render_inline(text: Text, in_table: bool = False) -> str:
    return "".join(_render_span(span, in_table) for span in to_spans(text))


def _render_span(span: Span, in_table: bool) -> str:
    text = re.sub(r"[\r\n\t]+", " ", span.text)
    if span.style == "code":
        fence = _make_fence(text, min_length=1)
        padding = " " if "`" in text else ""
        if in_table:
            text = text.replace("|", r"\|")
        return f"{fence}{padding}{text}{padding}{fence}"
    text = INLINE_MARKUP.sub(r"\\\g<0>", text)
    if span.style in BOLD_STYLES and text.strip():
        return f"**{text.strip()}**"
    return text


def _make_fence(text: str, min_length: int) -> str:
    """Return at least `min_length` backticks, and more than any backtick sequence in `text`."""
    longest_sequence = max(map(len, re.findall("`+", text)), default=0)
    return "`" * max(min_length, longest_sequence + 1)
