"""Options for reading a table file, the diagnostics that reading produces, and name matching."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Literal, NamedTuple

from harness.errors import HarnessError, make_unknown_name_error


@dataclass(frozen=True)
class TableOptions:
    """The table flags of `harness compare` and keywords of `refit`. Unset options are inferred."""

    target: str
    task: Literal["binary", "multiclass", "regression"] | None = None
    positive: str | None = None
    number: Sequence[str] = ()
    category: Sequence[str] = ()
    date: Sequence[str] = ()
    ignore: Sequence[str] = ()
    group: str | None = None
    time: str | None = None
    missing: Sequence[str] = ()
    drop_duplicates: bool = False
    sheet: str | None = None
    separator: str | None = None
    encoding: str | None = None
    decimal: Literal["point", "comma"] | None = None
    date_order: Literal["day-first", "month-first"] | None = None
    no_header: bool = False


class Diagnostic(NamedTuple):
    """An informational message or a warning about how a table was read."""

    text: str
    is_warning: bool = False
    example: str = ""  # cell values: printed to the terminal, never written to a report


def normalize_name(name: object) -> str:
    """Return `name` NFKC-normalized and case-folded, without whitespace or underscores."""
    return re.sub(r"[\s_]+", "", unicodedata.normalize("NFKC", str(name)).casefold())


def resolve_name(noun: str, query: str, names: Iterable[str]) -> str:
    """Return the element of `names` that equals `query`, exactly or after `normalize_name`.

    `noun`, such as "column", describes the names in the error for no match or several matches.
    """
    names = list(names)
    if query in names:
        return query
    matches = [name for name in names if normalize_name(name) == normalize_name(query)]
    if len(matches) > 1:
        raise HarnessError(f"The {noun} '{query}' is ambiguous. Use one of {matches} exactly.")
    if not matches:
        raise make_unknown_name_error(noun, query, names)
    return matches[0]


def resolve_columns(selectors: Iterable[str], names: list[str]) -> list[str]:
    """Return the `names` that `selectors` match: each is a name, a comma list or a `*` glob."""
    selected_names = []
    for selector in selectors:
        is_single_name = normalize_name(selector) in map(normalize_name, names)
        for query in [selector] if is_single_name else selector.split(","):
            matches = [name for name in names if fnmatchcase(name, query.strip())]
            is_glob = "*" in query and matches and not is_single_name
            selected_names += matches if is_glob else [resolve_name("column", query, names)]
    return selected_names
