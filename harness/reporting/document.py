"""The document model. Text is always data, never markup: each renderer escapes it."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

TextStyle = Literal["plain", "strong", "code", "muted", "success", "warning", "error"]


@dataclass(frozen=True)
class Span:
    """A run of text in one style."""

    text: str
    style: TextStyle = "plain"
    value: float | tuple[float, float] | None = None  # the unrounded number or interval, for CSV


Text = str | Span | Sequence[str | Span]


def to_spans(text: Text) -> list[Span]:
    """Return `text` as a list of spans; a string becomes a span in the plain style."""
    items = [text] if isinstance(text, str | Span) else text
    return [Span(item) if isinstance(item, str) else item for item in items]


def to_plain_text(text: Text) -> str:
    """Return the characters of `text` without styles."""
    return "".join(span.text for span in to_spans(text))


@dataclass(frozen=True)
class Heading:
    """A section heading. Level 1 is the first level below the document's title."""

    text: str
    level: int = 1


@dataclass(frozen=True)
class Paragraph:
    """A paragraph of styled text."""

    text: Text


@dataclass(frozen=True)
class Bullets:
    """An unordered list."""

    items: Sequence[Text]


@dataclass(frozen=True)
class Code:
    """A code block, with the language for syntax highlighting."""

    text: str
    language: str = "text"


class DisplayRow(NamedTuple):
    """A table row as it is rendered: a group's name appears only in the group's first row."""

    cells: Sequence[Text]
    starts_group: bool


@dataclass(frozen=True)
class Table:
    """A captioned table, which is also exported as CSV."""

    name: str  # the stem of its CSV file
    caption: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Text]]
    notes: Sequence[str] = ()
    is_grouped: bool = False  # consecutive rows with an equal first cell form a group
    widths: Sequence[float] = ()  # relative column widths for wrapped text; 0 fits the content
    terminal_hidden_columns: Collection[str] = ()  # names of the columns that terminal output omits

    @property
    def numeric_column_mask(self) -> list[bool]:
        """For each column, whether it has a numeric cell. Such columns are right-aligned."""
        return [
            any(_is_numeric(row[index]) for row in self.rows) for index in range(len(self.columns))
        ]

    def iterate_display_rows(self) -> Iterator[DisplayRow]:
        """Yield the rows, with an empty first cell in each row that continues a group."""
        group_name = None
        for row in self.rows:
            if self.is_grouped and row[0] == group_name:
                yield DisplayRow(["", *row[1:]], starts_group=False)
            else:
                group_name = row[0]
                yield DisplayRow(row, starts_group=self.is_grouped)


@dataclass(frozen=True)
class Figure:
    """A captioned SVG image."""

    name: str  # the stem of its SVG file
    caption: str
    svg: str
    notes: Sequence[str] = ()


Block = Heading | Paragraph | Bullets | Code | Table | Figure


@dataclass(frozen=True)
class Document:
    """A report: a title, a subtitle and a sequence of blocks."""

    title: str
    subtitle: str
    blocks: Sequence[Block]

    def get_blocks[BlockT: Block](self, block_type: type[BlockT]) -> list[BlockT]:
        """Return the blocks of `block_type`, in document order."""
        return [block for block in self.blocks if isinstance(block, block_type)]

    def iterate_labeled_blocks(self) -> Iterator[tuple[str, Block]]:
        """Yield (label, block). The label is "Table 2" or "Figure 1", or "" for other blocks."""
        counts: Counter[str] = Counter()
        for block in self.blocks:
            if isinstance(block, Table | Figure):
                type_name = type(block).__name__
                counts[type_name] += 1
                yield f"{type_name} {counts[type_name]}", block
            else:
                yield "", block


def _is_numeric(cell: Text) -> bool:
    return isinstance(cell, Span) and cell.value is not None
