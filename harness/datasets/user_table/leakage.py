"""Detect data leakage: features that determine the target, and duplicates across a split."""

from collections.abc import Iterable, Mapping
from itertools import chain

import numpy as np
import pandas as pd

from harness.datasets.dataset import Split
from harness.tabular.numeric import hash_columns
from harness.tabular.options import Diagnostic
from harness.tabular.parsing.column_parser import ParsedColumn
from harness.tabular.profiling import get_role, to_comparable_values

_SAMPLE_ROWS = 20_000
_MIN_NEIGHBOR_PAIRS = 15
_MAX_RELATIVE_ERROR = 0.02  # of a leaking feature, relative to the error of a random predictor


def check_target_leakage(
    features: Mapping[str, ParsedColumn], rows: np.ndarray, y: np.ndarray, is_regression: bool
) -> list[Diagnostic]:
    """Return a warning for each feature that predicts `y`, the target of `rows`, by itself."""
    sample = np.random.default_rng(0).permutation(len(y))[:_SAMPLE_ROWS]
    targets = pd.Series(y[sample]).rank().to_numpy() if is_regression else y[sample]
    return [
        Diagnostic(
            f"'{name}' alone predicts the target almost perfectly. If it is derived from the "
            "target, or is unavailable at prediction time, exclude it with --ignore.",
            is_warning=True,
        )
        for name, parsed in features.items()
        if _is_target_proxy(parsed, rows[sample], targets, is_regression)
    ]


def check_duplicate_leakage(split: Split, row_hashes: np.ndarray) -> list[Diagnostic]:
    """Return a warning if any test row of `split` equals one of its training rows."""
    hashes = pd.Series(row_hashes)
    n_duplicates = int(hashes.iloc[split.test].isin(hashes.iloc[split.train]).sum())
    if not n_duplicates:
        return []
    message = (
        f"{n_duplicates:,} of the {len(split.test):,} test rows of the first split "
        f"({n_duplicates / len(split.test):.1%}) have a duplicate among its training rows. If they "
        "are repeated records, the scores are optimistic: pass --drop-duplicates, or --group."
    )
    return [Diagnostic(message, is_warning=True)]


def hash_labeled_rows(features: Iterable[ParsedColumn], y: np.ndarray) -> np.ndarray:
    """Return a 64-bit hash of each row's features and target."""
    return hash_columns(chain([y], map(to_comparable_values, features)))


def _is_target_proxy(
    column: ParsedColumn, rows: np.ndarray, targets: np.ndarray, is_regression: bool
) -> bool:
    """Sort the rows by `column`, and test whether each row's neighbor predicts its target.

    This detects copies, relabelings, monotone transforms, thresholds and informative missingness.
    The rows must be in random order. `targets` are class codes, or ranks in regression.
    """
    is_categorical = get_role(column) == "category"
    sort_keys = (column.values if is_categorical else to_comparable_values(column))[rows]
    order = np.argsort(sort_keys, kind="stable")
    sort_keys = sort_keys[order]
    differences = np.abs(np.diff(targets[order]))
    if is_categorical:  # categories are unordered, so only rows of one category are neighbors
        differences = differences[sort_keys[1:] == sort_keys[:-1]]
    if len(differences) < max(_MIN_NEIGHBOR_PAIRS, len(targets) / 2):
        return False
    # `min_error` is the total error of a numeric column that orders the targets perfectly.
    if is_regression:
        error = differences.sum()
        random_pair_error = float(np.abs(np.diff(targets)).mean())
        min_error = len(targets)
    else:
        class_fractions = np.bincount(targets) / len(targets)
        error = (differences > 0).sum()
        random_pair_error = 1 - float(class_fractions @ class_fractions)
        min_error = len(class_fractions) - 1
    if is_categorical:
        min_error = 0
    random_error = random_pair_error * len(differences)
    is_detectable = random_error > 4 * max(min_error, 1)
    return is_detectable and error - min_error <= _MAX_RELATIVE_ERROR * random_error
