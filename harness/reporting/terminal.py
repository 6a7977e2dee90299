"""The terminal renderer for text and tables."""

import rich.table
import rich.text
from rich import box
from rich.console import Console, JustifyMethod

from harness.reporting.document import Table, Text, to_spans
from harness.text import escape_control_characters

RICH_STYLES = {
    "strong": "bold",
    "muted": "dim",
    "success": "green",
    "warning": "yellow",
    "error": "red",
}
NON_TERMINAL_WIDTH = 120  # characters, for output to a file or a pipe


def create_console() -> Console:
    """Return a console that prints strings literally: no markup, highlighting or emoji codes."""
    width = None if Console().is_terminal else NON_TERMINAL_WIDTH
    return Console(markup=False, highlight=False, emoji=False, width=width)


def print_text(console: Console, text: Text) -> None:
    """Print `text` without inserting line breaks, so that paths can be copied."""
    console.print(_to_rich_text(text), soft_wrap=True)


def print_table(console: Console, table: Table) -> None:
    """Print `table` with its caption and notes, omitting `table.terminal_hidden_columns`."""
    rich_table = rich.table.Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    column_indices = [
        index
        for index, column in enumerate(table.columns)
        if column not in table.terminal_hidden_columns
    ]
    is_numeric = table.numeric_column_mask
    for index in column_indices:
        justify: JustifyMethod = "right" if is_numeric[index] else "left"
        rich_table.add_column(_to_rich_text(table.columns[index]), justify=justify, overflow="fold")
    for row in table.iterate_display_rows():
        rich_table.add_row(*(_to_rich_text(row.cells[index]) for index in column_indices))
    console.print()
    console.print(_to_rich_text(table.caption), style="bold")
    console.print(rich_table)
    if table.notes:
        console.print(_to_rich_text(" ".join(table.notes)), style="dim")


def _to_rich_text(text: Text) -> rich.text.Text:
    return rich.text.Text.assemble(
        *(
            (escape_control_characters(span.text), RICH_STYLES.get(span.style, ""))
            for span in to_spans(text)
        )
    )
