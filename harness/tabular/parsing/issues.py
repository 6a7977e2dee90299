"""The issues that inference and parsing report. Each caller adds its own advice."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from harness.tabular.frames import ColumnName

type IssueKind = Literal[
    "invalid_cells",
    "mixed_cells",
    "mixed_formats",
    "ambiguous_decimal_mark",
    "ambiguous_date_order",
    "century",
    "ambiguous_century",
    "numeric_strings",
    "integer_strings",
    "ambiguous_codes",
]


class ParseIssue(NamedTuple):
    """A warning or an informational message about how one column was parsed."""

    kind: IssueKind
    text: str  # a sentence that follows the column's name, and quotes no cell
    example: str = ""  # cell values
    column_type: str = ""  # the type that the issue refers to, "number" or "date"

    def format_warning(self, name: ColumnName, advice: str = "") -> str:
        """Return the issue of column `name` as the message of a Python warning."""
        example = self.example and f"For example: {self.example}."
        return " ".join(filter(None, [f"Column {name!r}", self.text, example, advice]))


class ColumnError(ValueError):
    """The column at `index` cannot be parsed, for the reason `cause`."""

    def __init__(self, index: int, cause: Exception) -> None:
        super().__init__(index, cause)
        self.index, self.cause = index, cause

    def __str__(self) -> str:
        return str(self.cause)


def format_examples(strings: Iterable[str]) -> str:
    """Return `strings` quoted, truncated and separated by commas."""
    return ", ".join(repr(string[:40]) for string in strings)
