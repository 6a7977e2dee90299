"""Build a dataset, with splits and diagnostics, from a table file and its `TableOptions`."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from harness.config import Config
from harness.datasets.dataset import Dataset, Split
from harness.datasets.splitting import (
    FOLD_COUNT,
    get_strata,
    make_repeated_splits,
    make_time_splits,
)
from harness.datasets.task import Task
from harness.datasets.user_table.column_reader import ColumnReader
from harness.datasets.user_table.columns import read_columns
from harness.datasets.user_table.leakage import (
    check_duplicate_leakage,
    check_target_leakage,
    hash_labeled_rows,
)
from harness.datasets.user_table.remote import OPENML_PREFIX, fetch_openml_file
from harness.datasets.user_table.target import ParsedTarget, read_target
from harness.errors import HarnessError
from harness.tabular.options import Diagnostic, TableOptions, resolve_name
from harness.tabular.parsing.column_parser import ColumnParser
from harness.tabular.profiling import ColumnProfile
from harness.tabular.readers.files import read_file
from harness.tabular.readers.layout import select_data_rows

MIN_ROWS = 20
MIN_TRAINING_ROWS = 10


class UserTable(NamedTuple):
    """A dataset loaded from a user's file, and everything that was inferred while reading it."""

    dataset: Dataset
    target_name: str
    classes: tuple[str, ...]  # labels by class code; (negative, positive) in a binary task
    column_profiles: list[ColumnProfile]
    diagnostics: list[Diagnostic]
    parsers: dict[str, ColumnParser]  # of the features


def make_table_name(source: str, target: str) -> str:
    """Return the default run name: `sales-price` for target `price` of data/sales.csv."""
    words = re.findall(r"[^\W_]+", f"{Path(source).stem[:40]} {target[:30].lower()}")
    return "-".join(words) or "table"


def load_table(source: str, options: TableOptions, n_splits: int, config: Config) -> UserTable:
    """Load `source`, a file path or `openml:ID`, with about `n_splits` train/test splits."""
    is_remote = source.startswith(OPENML_PREFIX)
    path = fetch_openml_file(source, config) if is_remote else Path(source).expanduser()
    diagnostics: list[Diagnostic] = []
    reader, target = _read_labeled_rows(path, options, diagnostics)
    columns = read_columns(reader, target.name)

    row_hashes = hash_labeled_rows(columns.features.values(), target.values.to_numpy(np.float64))
    rows = _select_usable_rows(row_hashes, columns.times, options, diagnostics)
    y, classes = _encode_target(target, rows, diagnostics)
    task = Task.BINARY if len(classes) == 2 else target.task
    groups = None if columns.groups is None else _encode_groups(columns.groups[rows])
    if columns.times is None:
        splits = make_repeated_splits(n_splits, get_strata(y, task), groups)
        if len(splits) < n_splits:
            message = f"Only {len(splits)} of the {n_splits} splits differ; duplicates are skipped."
            diagnostics.append(Diagnostic(message))
    else:
        splits = make_time_splits(n_splits, columns.times[rows], groups)
        diagnostics += _check_group_exclusions(splits, options)
    _validate_training_sets(splits, y, target.name)

    diagnostics += check_target_leakage(columns.features, rows, y, task is Task.REGRESSION)
    diagnostics += check_duplicate_leakage(splits[0], row_hashes[rows])
    label = source if is_remote else path.name
    dataset = Dataset(
        name=make_table_name(source, options.target),
        label=label,
        features=columns.build_feature_frame(rows),
        target=y,
        splits=tuple(splits),
        task=task,
        source=label,
        split_label=_describe_splits(options, task),
        groups=groups,
        time_ordered=columns.times is not None,
    )
    return UserTable(
        dataset,
        target.name,
        classes,
        columns.column_profiles,
        diagnostics,
        {name: parsed.parser for name, parsed in columns.features.items()},
    )


def _read_labeled_rows(
    path: Path, options: TableOptions, diagnostics: list[Diagnostic]
) -> tuple[ColumnReader, ParsedTarget]:
    """Return a reader of the rows of `path` that have a target value, and their target.

    The other rows are dropped before type inference, because they often contain units or comments.
    """
    frame = select_data_rows(read_file(path, options, diagnostics), diagnostics)
    reader = ColumnReader(frame, options, diagnostics)
    target = read_target(resolve_name("target column", options.target, frame.columns), reader)
    has_target = target.values.notna()
    if not has_target.all():
        n_dropped = (~has_target).sum()
        message = f"Dropped {n_dropped:,} row(s) with no value for the target '{target.name}'."
        diagnostics.append(Diagnostic(message))
        _validate_row_count(has_target.sum())
        reader = ColumnReader(frame[has_target].reset_index(drop=True), options, diagnostics)
        target = target._replace(values=target.values[has_target].reset_index(drop=True))
    _validate_row_count(len(reader.frame))
    return reader, target


def _select_usable_rows(
    row_hashes: np.ndarray,
    times: np.ndarray | None,
    options: TableOptions,
    diagnostics: list[Diagnostic],
) -> np.ndarray:
    """Return the indices of the rows to keep, sorted by time if there is a time column."""
    drop_masks = {}
    if times is not None:
        drop_masks["with a missing time"] = np.isnan(times)
    if options.drop_duplicates:
        drop_masks["that duplicate an earlier row"] = pd.Index(row_hashes).duplicated()
    is_usable = np.ones(len(row_hashes), dtype=bool)
    for reason, mask in drop_masks.items():
        if n_dropped := int(mask[is_usable].sum()):
            diagnostics.append(Diagnostic(f"Dropped {n_dropped:,} row(s) {reason}."))
        is_usable &= ~mask
    rows = np.flatnonzero(is_usable)
    _validate_row_count(len(rows))
    return rows if times is None else rows[np.argsort(times[rows], kind="stable")]


def _validate_row_count(n_rows: int) -> None:
    if n_rows < MIN_ROWS:
        raise HarnessError(
            f"The table has {n_rows} usable row(s). A comparison requires at least {MIN_ROWS}."
        )


def _encode_target(
    target: ParsedTarget, rows: np.ndarray, diagnostics: list[Diagnostic]
) -> tuple[np.ndarray, tuple[str, ...]]:
    """Return the target of `rows`, and the labels of the classes that occur in them."""
    values = target.values.to_numpy(dtype=np.float64)[rows]
    if target.task is Task.REGRESSION:
        return values, ()
    original_codes, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    classes = tuple(target.classes[int(code)] for code in original_codes)
    rare_classes = [
        f"'{label}' ({count})"
        for label, count in zip(classes, counts, strict=True)
        if count < FOLD_COUNT
    ]
    if rare_classes:
        message = (
            f"{len(rare_classes)} class(es) have fewer rows than the {FOLD_COUNT} folds: "
            f"{', '.join(rare_classes[:8])}. Some test sets will not contain them, and no model "
            "can learn them well. Merge or remove them."
        )
        diagnostics.append(Diagnostic(message, is_warning=True))
    return codes, classes


def _encode_groups(groups: np.ndarray) -> np.ndarray:
    """Return consecutive group codes from 0. Each row with a missing group gets a new code."""
    codes, unique_groups = pd.factorize(groups)
    is_missing = codes < 0
    codes[is_missing] = len(unique_groups) + np.arange(is_missing.sum())
    return codes


def _check_group_exclusions(time_splits: list[Split], options: TableOptions) -> list[Diagnostic]:
    """Warn if a split excludes most earlier rows because their groups occur in its test period."""
    split = min(time_splits, key=lambda split: len(split.train) / split.test[0])
    n_train, n_earlier = len(split.train), split.test[0]
    if 2 * n_train >= n_earlier:
        return []
    message = (
        f"One period trains on {n_train:,} of its {n_earlier:,} earlier rows, because the others "
        f"share their '{options.group}' with a test row. Use --time alone to predict later rows "
        "of known groups, or --group alone to predict new groups."
    )
    if n_train < MIN_TRAINING_ROWS:
        raise HarnessError(message)
    return [Diagnostic(message, is_warning=True)]


def _validate_training_sets(splits: list[Split], y: np.ndarray, target_name: str) -> None:
    for split in splits:
        y_train = y[split.train]
        if len(y_train) < MIN_TRAINING_ROWS or np.ptp(y_train) == 0:
            raise HarnessError(
                f"One split has {len(y_train):,} training rows with {len(set(y_train))} distinct "
                f"value(s) of '{target_name}'; training requires at least {MIN_TRAINING_ROWS} rows "
                "and 2 values. Add rows with the rarer values, in several groups or time periods."
            )


def _describe_splits(options: TableOptions, task: Task) -> str:
    """Return the description of the splits for the report."""
    group_clause = f"grouped by '{options.group}'"
    if options.time:
        time_clause = f"each testing on a period of '{options.time}' and training on earlier rows"
        return f"{time_clause}, {group_clause}" if options.group else time_clause
    if options.group:
        method = group_clause
    elif task is Task.REGRESSION:
        method = "at random"
    else:
        method = "stratified by class"
    return f"4/5 to train and 1/5 to test, {method}"
