"""Parse the target column of a user's table, and infer the task and the positive class."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from harness.datasets.task import Task
from harness.datasets.user_table.column_reader import ColumnReader, to_frame_column
from harness.datasets.user_table.columns import check_label_variants, normalize_label
from harness.errors import HarnessError
from harness.tabular import MAX_CLASSES
from harness.tabular.options import Diagnostic, TableOptions, resolve_name
from harness.tabular.parsing.column_parser import ColumnParser
from harness.tabular.parsing.units import CURRENCY, PERCENT, get_unit
from harness.tabular.profiling import get_role

_MAX_NUMERIC_CLASSES = 10  # a numeric target with more distinct values is continuous
_NA_LABELS = {"?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "<NA>"}
_POSITIVE_LABELS = {"1", "yes", "y", "true", "t", "positive", "pos", "ja", "oui", "sí", "да"}


class ParsedTarget(NamedTuple):
    """The target column and its task."""

    name: str
    task: Task
    values: pd.Series  # regression targets, or indices into `classes`; NaN if missing
    classes: tuple[str, ...] = ()  # (negative, positive) in a binary task


def read_target(name: str, reader: ColumnReader) -> ParsedTarget:
    """Parse column `name` as the target. The task is `reader.options.task`, or is inferred."""
    options, diagnostics = reader.options, reader.diagnostics
    n_earlier_diagnostics = len(diagnostics)
    is_declared_regression = options.task == Task.REGRESSION.value
    if options.task is None or is_declared_regression:
        parsed = reader.read_column(name, "number" if is_declared_regression else None)
        if get_role(parsed) == "date":
            raise HarnessError(f"The target '{name}' contains dates. Predict a duration instead.")
        if get_role(parsed) == "number":
            values = pd.Series(parsed.values)
            if is_declared_regression or _is_continuous(values):
                return _make_regression_target(name, values, options)
            if _has_numeric_labels(parsed.parser):
                labels = _convert_numbers_to_labels(name, values, diagnostics)
                return _make_classification_target(name, labels, options)
        del diagnostics[n_earlier_diagnostics:]  # they do not apply to text labels
    parsed = reader.read_column(name, "category")
    labels = _mask_missing_labels(pd.Series(to_frame_column(parsed)))
    if (merged_labels := _try_merge_label_variants(labels)) is not None:
        labels = merged_labels
        message = f"Merged labels of '{name}' that differ only in letter case or a trailing period."
        diagnostics.append(Diagnostic(message))
    else:
        diagnostics += check_label_variants(name, parsed)
    return _make_classification_target(name, labels, options)


def _has_numeric_labels(parser: ColumnParser) -> bool:
    """Return whether the classes are named by number. "3 days" and "10:00" keep their text."""
    has_symbol_at_most = not parser.unit or get_unit(parser.unit).dimension in (CURRENCY, PERCENT)
    return parser.column_type == "number" and has_symbol_at_most


def _is_continuous(values: pd.Series) -> bool:
    numbers = values.dropna().unique()
    has_fractions = (numbers != numbers.round()).any()
    return len(numbers) > _MAX_NUMERIC_CLASSES or (len(numbers) > 2 and has_fractions)


def _make_regression_target(name: str, values: pd.Series, options: TableOptions) -> ParsedTarget:
    if options.positive is not None:
        raise HarnessError(f"--positive requires classes, but '{name}' is a regression target.")
    values = values.where(np.isfinite(values))
    if values.nunique() < 2:
        raise HarnessError(f"The target '{name}' is constant. At least two values are required.")
    return ParsedTarget(name, Task.REGRESSION, values)


def _convert_numbers_to_labels(
    name: str, values: pd.Series, diagnostics: list[Diagnostic]
) -> pd.Series:
    """Return numeric `values` as a `category` column of strings, in numeric order."""
    labels = values.astype("category")
    if (n_classes := len(labels.cat.categories)) > 2:
        message = (
            f"The {n_classes} distinct numbers in '{name}' are read as unordered classes. "
            "For a numeric target, pass --task regression."
        )
        diagnostics.append(Diagnostic(message))
    return labels.cat.rename_categories(lambda number: str(number).removesuffix(".0"))


def _mask_missing_labels(labels: pd.Series) -> pd.Series:
    """Replace `_NA_LABELS` with missing values, and sort the remaining categories."""
    categories = set(labels.cat.categories)
    classes = categories - _NA_LABELS
    # Among two-letter upper-case codes, "NA" is a class: Namibia or North America.
    if all(len(label) == 2 and label.isalpha() and label.isupper() for label in classes):
        classes |= categories & {"NA"}
    return labels.cat.set_categories(sorted(classes))


def _try_merge_label_variants(labels: pd.Series) -> pd.Series | None:
    """Merge variants such as "Yes" and "yes." into the most frequent one.

    Returns None unless that reduces the number of classes to exactly two.
    """
    variants = labels.value_counts().index.tolist()
    normalized = [normalize_label(variant) for variant in variants]
    if len(variants) == 2 or len(set(normalized)) != 2:
        return None
    canonical_labels = {
        variant: variants[normalized.index(normalized_label)]
        for variant, normalized_label in zip(variants, normalized, strict=True)
    }
    return labels.map(canonical_labels).astype("category")


def _make_classification_target(
    name: str, labels: pd.Series, options: TableOptions
) -> ParsedTarget:
    class_counts = labels.value_counts(sort=False)
    classes = class_counts.index.tolist()
    if len(classes) < 2:
        contents = f"only one class, '{classes[0]}'" if classes else "no values"
        raise HarnessError(f"The target '{name}' has {contents}. At least 2 classes are required.")
    if options.positive is not None and options.task != Task.MULTICLASS.value:
        positive = resolve_name("class", options.positive, classes)
    elif len(classes) == 2:
        matches = [label for label in classes if label.lower() in _POSITIVE_LABELS]
        # The fallback is the minority class or, in a tie, the second class.
        positive = matches[0] if len(matches) == 1 else class_counts.iloc[::-1].idxmin()
    elif options.task == Task.BINARY.value:
        raise HarnessError(
            f"The target '{name}' has {len(classes):,} classes. For one-vs-rest classification, "
            "name the positive class with --positive."
        )
    else:
        _validate_class_count(name, class_counts)
        codes = labels.cat.codes.where(labels.notna())
        return ParsedTarget(name, Task.MULTICLASS, codes, tuple(classes))
    classes.remove(positive)
    negative = classes[0] if len(classes) == 1 else f"not {positive}"
    values = (labels == positive).astype("float64").where(labels.notna())
    return ParsedTarget(name, Task.BINARY, values, (negative, positive))


def _validate_class_count(name: str, class_counts: pd.Series) -> None:
    n_classes, n_rows = len(class_counts), class_counts.sum()
    if n_classes > MAX_CLASSES or n_classes > n_rows / 2:
        raise HarnessError(
            f"The target '{name}' has {n_classes:,} classes in {n_rows:,} rows; the limit is "
            f"{MAX_CLASSES:,} classes, with a mean of at least 2 rows per class. For a numeric "
            "target, pass --task regression."
        )
