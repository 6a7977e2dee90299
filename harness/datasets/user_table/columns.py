"""Parse the feature, group and time columns of a user's table, by declared or inferred type."""

import shlex
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from harness.datasets.user_table.column_reader import ColumnReader, to_frame_column
from harness.errors import HarnessError
from harness.tabular.options import Diagnostic, TableOptions, resolve_columns, resolve_name
from harness.tabular.parsing.column_parser import ParsedColumn
from harness.tabular.parsing.inference import DeclaredType
from harness.tabular.profiling import (
    CATEGORY_CODES_ANNOTATION,
    ColumnProfile,
    get_role,
    profile_column,
    to_comparable_values,
)


class ParsedColumns(NamedTuple):
    """Every column of a table except the target."""

    features: dict[str, ParsedColumn]
    column_profiles: list[ColumnProfile]  # in file order, including ignored columns
    groups: np.ndarray | None  # `to_comparable_values` of each column
    times: np.ndarray | None

    def build_feature_frame(self, rows: np.ndarray) -> pd.DataFrame:
        """Return the `rows` of the features, as `Dataset.features`."""
        columns = {name: to_frame_column(parsed)[rows] for name, parsed in self.features.items()}
        return pd.DataFrame(columns, copy=False)


def read_columns(reader: ColumnReader, target_name: str) -> ParsedColumns:
    """Parse and profile every column of `reader.frame` except `target_name`."""
    options, names = reader.options, reader.names
    group_name = options.group and resolve_name("column", options.group, names)
    time_name = options.time and resolve_name("column", options.time, names)
    if target_name in (group_name, time_name):
        raise HarnessError(
            f"'{target_name}' is the target, so --group and --time must name another column."
        )
    ignored_names = set(resolve_columns(options.ignore, names))
    declared_types = _resolve_declared_types(options, names)
    parsed_columns = reader.read_columns(
        {
            name: declared_types.get(name)
            for name in names
            if name == time_name or not (name in (target_name, group_name) or name in ignored_names)
        }
    )
    if time_name and get_role(parsed_columns[time_name]) == "category":
        raise HarnessError(
            f"--time requires dates or numbers, but '{time_name}' contains other strings. "
            "Format its dates like 2024-01-31."
        )
    times = to_comparable_values(parsed_columns[time_name]) if time_name else None

    features, profiles, groups = {}, [], None
    for name in names:
        if name == target_name:
            continue
        if name == group_name:
            parsed = reader.read_column(name, "category")
            groups = to_comparable_values(parsed)
            profile = profile_column(name, parsed, has_declared_type=True)
            profile = ColumnProfile(name, "group", profile.n_distinct, profile.n_missing)
        elif name in ignored_names:
            profile = ColumnProfile(name, "ignored", None, None, "set by --ignore")
        else:
            parsed = parsed_columns[name]
            profile = profile_column(name, parsed, has_declared_type=name in declared_types)
            if profile.column_type != "ignored":
                features[name] = parsed
                reader.diagnostics.extend(check_label_variants(name, parsed))
        profiles.append(profile)
    if not features:
        raise HarnessError(
            "No feature column remains: each is an id, constant, empty or ignored. "
            "--number or --category keeps a column that was misdetected as an id."
        )
    reader.diagnostics.extend(_check_category_codes(profiles))
    return ParsedColumns(features, profiles, groups, times)


def normalize_label(label: str) -> str:
    """Return `label` in lower case and without trailing periods."""
    return label.lower().rstrip(".")


def check_label_variants(name: str, parsed: ParsedColumn) -> list[Diagnostic]:
    """Return a warning if two categories of `parsed` are equal after `normalize_label`."""
    first_labels: dict[str, str] = {}
    for label in filter(None, parsed.parser.categories):
        if (first_label := first_labels.setdefault(normalize_label(label), label)) != label:
            message = (
                f"'{name}' has values that differ only in letter case or a trailing period. They "
                "are separate categories: correct the file if they are equivalent."
            )
            return [Diagnostic(message, is_warning=True, example=f"{first_label!r} and {label!r}")]
    return []


def _resolve_declared_types(options: TableOptions, names: list[str]) -> dict[str, DeclaredType]:
    """Return the types that --category, --number and --date declare; later ones override."""
    selectors_by_type: dict[DeclaredType, Sequence[str]] = {
        "category": options.category,
        "number": options.number,
        "date": options.date,
    }
    return {
        name: column_type
        for column_type, selectors in selectors_by_type.items()
        for name in resolve_columns(selectors, names)
    }


def _check_category_codes(profiles: list[ColumnProfile]) -> list[Diagnostic]:
    """Return a warning with the --category flags for numeric columns that may be codes."""
    names = [
        profile.name for profile in profiles if profile.annotation == CATEGORY_CODES_ANNOTATION
    ]
    if not names:
        return []
    selectors = names if any("," in name for name in names) else [",".join(names)]
    flags = " ".join(f"--category {shlex.quote(selector)}" for selector in selectors)
    message = (
        f"{len(names)} integer column(s) may contain category codes, but are read as numeric. "
        f"If their values are unordered, pass {flags}"
    )
    return [Diagnostic(message, is_warning=True)]
