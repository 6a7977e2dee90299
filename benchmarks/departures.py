"""An ablation study: the default settings, with one setting at a time at the paper's value."""

import time
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy.stats import gmean

from benchmarks.estimators import create_estimator
from benchmarks.measuring import BenchmarkRecord, compute_test_loss
from benchmarks.tables import BenchmarkTable, make_inner_folds
from harness.boosting import PAPER_SETTINGS
from harness.config import Settings
from harness.models.registry import OURS

_ABLATED_SETTINGS = (
    "boosting",
    "split_score",
    "bagging_temperature",
    "n_members",
    "rate_growth",
    "subsample",
    "column_share",
    "new_combinations",
    "combination_penalty",
    "l2_regularization",
    "statistic_grid",
    "numeric_statistics",
    "also_one_hot",
    "start_from_mean",
)
# Ablated setting -> the other settings without which it has no effect.
_PREREQUISITES: dict[str, Settings] = {
    "average_permutations": {"n_estimators": 1000},
    "max_prefixes": {"boosting": "ordered"},
}
_SMALL_TABLE_ROW_LIMIT = 9000  # tables with fewer training rows use three folds, the others one


class _FoldMeasurements(NamedTuple):
    """The results of one configuration. Both arrays have shape (n_tables,)."""

    mean_losses: np.ndarray
    cpu_seconds: np.ndarray


def measure_departures(tables: list[BenchmarkTable]) -> Iterator[BenchmarkRecord]:
    """Yield one record per setting, measured on folds of the training sets.

    A positive loss change means that the default value is better than the paper's.
    """
    folds_by_table = [_select_folds(table) for table in tables]
    defaults = _measure_folds(folds_by_table, {})
    for setting in _ABLATED_SETTINGS:
        ablated = _measure_folds(folds_by_table, {setting: PAPER_SETTINGS[setting]})
        yield _build_record(setting, ablated, defaults, tables)
    for setting, prerequisites in _PREREQUISITES.items():
        ablated = _measure_folds(folds_by_table, prerequisites | {setting: PAPER_SETTINGS[setting]})
        baseline = _measure_folds(folds_by_table, prerequisites)
        yield _build_record(setting, ablated, baseline, tables)


def _select_folds(table: BenchmarkTable) -> list[BenchmarkTable]:
    fold_count = 3 if len(table.y) < _SMALL_TABLE_ROW_LIMIT else 1
    return list(islice(make_inner_folds(table), fold_count))


def _measure_folds(
    folds_by_table: list[list[BenchmarkTable]], settings: Settings
) -> _FoldMeasurements:
    mean_losses, cpu_seconds = [], []
    for folds in folds_by_table:
        start_time = time.process_time()
        losses = [
            compute_test_loss(create_estimator(OURS, fold, **settings).fit(fold.X, fold.y), fold)
            for fold in folds
        ]
        cpu_seconds.append(time.process_time() - start_time)
        mean_losses.append(np.mean(losses))
    return _FoldMeasurements(np.array(mean_losses), np.array(cpu_seconds))


def _build_record(
    setting: str,
    ablated: _FoldMeasurements,
    baseline: _FoldMeasurements,
    tables: list[BenchmarkTable],
) -> BenchmarkRecord:
    """Return the loss change in percent and the CPU time ratio of `ablated` to `baseline`."""
    changes = np.round(100 * (ablated.mean_losses / baseline.mean_losses - 1), 2)
    return {
        "paper setting": f"{setting}={PAPER_SETTINGS[setting]!r}",
        "mean loss change %": changes.mean().round(2),
        "max loss change %": f"{changes.max():+} ({tables[changes.argmax()].name})",
        "min loss change %": f"{changes.min():+} ({tables[changes.argmin()].name})",
        "CPU time ratio": gmean(ablated.cpu_seconds / baseline.cpu_seconds).round(2),
    }
