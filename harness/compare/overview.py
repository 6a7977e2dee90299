"""Describe how the table was parsed, for the terminal and for the report."""

import numpy as np

from harness.datasets.task import Task
from harness.datasets.user_table.loading import UserTable
from harness.reporting.document import Span, Table, Text
from harness.reporting.formatting import format_count, format_number
from harness.tabular.options import Diagnostic

MAX_LISTED_COLUMNS = 250


def describe_task(table: UserTable) -> Text:
    """Return a sentence with the target, the table's shape, the task and the class balance."""
    dataset = table.dataset
    n_rows, n_columns = dataset.features.shape
    shape = f"{format_count(n_rows, 'row')} and {format_count(n_columns, 'column')}"
    if dataset.task is Task.BINARY:
        negative_class, positive_class = table.classes
        description = (
            f"binary classification. The positive class is '{positive_class}' "
            f"({dataset.target.mean():.1%} of the rows), against '{negative_class}'"
        )
    elif dataset.task is Task.MULTICLASS:
        class_fractions = np.bincount(dataset.target) / n_rows
        description = (
            f"multiclass classification, with {len(class_fractions):,} classes of "
            f"{class_fractions.min():.1%} to {class_fractions.max():.1%} of the rows"
        )
    else:
        description = "regression"
    return ["Predicting ", Span(table.target_name, "strong"), f" from {shape}: {description}."]


def format_diagnostic(diagnostic: Diagnostic) -> list[str | Span]:
    """Return the text of `diagnostic` without its example, which quotes the user's data."""
    if diagnostic.is_warning:
        return [Span("Warning:", "warning"), f" {diagnostic.text}"]
    return [diagnostic.text]


def build_columns_table(table: UserTable) -> Table:
    """Return one row per column. Above `MAX_LISTED_COLUMNS`, columns with a remark come first."""
    profiles = table.column_profiles
    notes = ["--number, --category, --date and --ignore override a role."]
    if len(profiles) > MAX_LISTED_COLUMNS:
        notes.append(f"{len(profiles) - MAX_LISTED_COLUMNS:,} more columns are not listed.")
        profiles = sorted(profiles, key=lambda profile: not profile.annotation)[:MAX_LISTED_COLUMNS]
    rows: list[list[Text]] = [
        [
            profile.name,
            profile.column_type,
            format_number(profile.n_distinct, ",d"),
            format_number(profile.n_missing, ",d"),
            profile.annotation,
        ]
        for profile in profiles
    ]
    headings = ["Column", "Role", "Distinct", "Missing", "Remark"]
    return Table("columns", f"The columns of {table.dataset.label}", headings, rows, notes)
