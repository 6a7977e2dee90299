"""The benchmark suites. Each takes the real tables, which some ignore, and yields records."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import NamedTuple

import numpy as np

from benchmarks.estimators import create_estimator
from benchmarks.measuring import BenchmarkRecord, measure_fit, measure_prediction
from benchmarks.synthetic import make_dense_table, make_high_cardinality_table
from benchmarks.tables import BenchmarkTable
from harness.boosting import compile_kernels
from harness.config import Settings
from harness.execution.memory import PeakMemory
from harness.models.registry import CATBOOST, LIGHTGBM, OURS, XGBOOST, Library, get_library


class BenchmarkModel(NamedTuple):
    """A library with the settings that differ from its defaults."""

    library: Library
    variant: str
    settings: Settings

    @property
    def name(self) -> str:
        """The value of the records' `model` column."""
        return f"{self.library.name} {self.variant}".strip()


# CatBoost's defaults are 1000 Plain trees of depth 6, so CATBOOST_PLAIN is the baseline of both
# OURS_PLAIN and OURS_DEFAULT.
_CATBOOST_MODEL_SIZE = {"n_estimators": 1000, "max_depth": 6}
CATBOOST_PLAIN = BenchmarkModel(CATBOOST, "plain", {})
CATBOOST_ORDERED = BenchmarkModel(CATBOOST, "ordered", CATBOOST.get_mode_settings("ordered"))
OURS_DEFAULT = BenchmarkModel(OURS, "default", {})
OURS_PLAIN = BenchmarkModel(OURS, "plain", _CATBOOST_MODEL_SIZE | OURS.get_mode_settings("plain"))
OURS_ORDERED = BenchmarkModel(
    OURS, "ordered", _CATBOOST_MODEL_SIZE | OURS.get_mode_settings("ordered")
)

_DENSE_MODELS = (
    BenchmarkModel(OURS, "plain", {}),
    BenchmarkModel(OURS, "ordered", OURS.get_mode_settings("ordered")),
    BenchmarkModel(
        OURS,
        "plain, no sampling, 255 bins",
        {"subsample": 1.0, "column_share": 1.0, "max_bins": 255},
    ),
    BenchmarkModel(CATBOOST, "", {}),
    BenchmarkModel(LIGHTGBM, "", {"num_leaves": 64}),
    BenchmarkModel(XGBOOST, "", {}),
)
_SHORT_FIT_TREE_COUNT = 5
_LONG_FIT_TREE_COUNT = 65

_LEARNING_RATE_BY_TREE_COUNT = {30: 0.3, 100: 0.1, 300: 0.05, 1000: 0.02}
# By library name. Below 200 trees, CatBoost disables feature combinations unless this is set.
_COMBINATION_SETTINGS: dict[str, Settings] = {CATBOOST.name: {"max_ctr_complexity": 4}}

_STARTUP_SCRIPT = """
import pandas as pd
from harness.boosting import OrderedBoostingClassifier
X = pd.DataFrame({"number": range(1000), "category": list("abcde") * 200})
OrderedBoostingClassifier().fit(X, X["number"] % 3 == 0).predict_proba(X)
"""


def measure_against_catboost(tables: list[BenchmarkTable]) -> Iterator[BenchmarkRecord]:
    """Measure training, and prediction in Plain mode, at each library's automatic learning rate."""
    for table in tables:
        for model in (CATBOOST_PLAIN, OURS_PLAIN, OURS_DEFAULT):
            estimator = create_estimator(model.library, table, **model.settings)
            record = {"model": model.name, **measure_fit(estimator, table)}
            yield record | measure_prediction(estimator, table)
        for model in (CATBOOST_ORDERED, OURS_ORDERED):
            estimator = create_estimator(model.library, table, **model.settings)
            yield {"model": model.name, **measure_fit(estimator, table)}


def measure_loss_against_time(tables: list[BenchmarkTable]) -> Iterator[BenchmarkRecord]:
    """Measure increasing tree counts at decreasing learning rates, on the first two tables."""
    for table in tables[:2]:
        for library in (OURS, CATBOOST, LIGHTGBM, XGBOOST):
            for tree_count, learning_rate in _LEARNING_RATE_BY_TREE_COUNT.items():
                settings = _make_fixed_size_settings(library, tree_count, learning_rate)
                record = measure_fit(create_estimator(library, table, **settings), table)
                yield {"model": library.name, "trees": tree_count, **record}
        yield {"model": OURS_DEFAULT.name, **measure_fit(create_estimator(OURS, table), table)}


def measure_dense_tables(_tables: list[BenchmarkTable]) -> Iterator[BenchmarkRecord]:
    """Measure the time per tree as the difference of a long and a short fit, to exclude binning."""
    for table in (make_dense_table(100_000, 500), make_dense_table(20_000, 2000)):
        for model in _DENSE_MODELS:
            # The faster of two short fits: warm-up time in the first would reduce the difference.
            short_fit_seconds = min(
                _measure_dense_fit(model, table, _SHORT_FIT_TREE_COUNT)["seconds"] for _ in range(2)
            )
            long_fit = _measure_dense_fit(model, table, _LONG_FIT_TREE_COUNT)
            added_seconds = long_fit["seconds"] - short_fit_seconds
            seconds_per_tree = added_seconds / (_LONG_FIT_TREE_COUNT - _SHORT_FIT_TREE_COUNT)
            yield {"model": model.name, **long_fit, "ms_per_tree": 1000 * seconds_per_tree}


def measure_row_scaling(_tables: list[BenchmarkTable]) -> Iterator[BenchmarkRecord]:
    """Measure time and peak memory at two row counts, with a new process for each fit."""
    for row_count in (300_000, 3_000_000):
        for library, tree_count in ((OURS, 1000), (OURS, 50), (CATBOOST, 50)):
            with ProcessPoolExecutor(1, get_context("spawn")) as executor:
                future = executor.submit(_measure_peak_memory, library.name, row_count, tree_count)
                yield future.result()


def measure_thread_scaling(_tables: list[BenchmarkTable]) -> Iterator[BenchmarkRecord]:
    """Measure the speed-up of two threads over one, and whether the predictions are identical."""
    high_cardinality_table = make_high_cardinality_table(300_000)
    cases: list[tuple[BenchmarkTable, Settings]] = [
        (high_cardinality_table, {"n_estimators": 300}),
        (high_cardinality_table, {"n_estimators": 300, "boosting": "ordered"}),
        (high_cardinality_table, {}),
        (make_dense_table(100_000, 500), {"n_estimators": 200}),
    ]
    for table, settings in cases:
        serial = create_estimator(OURS, table, n_jobs=1, **settings)
        parallel = create_estimator(OURS, table, n_jobs=2, **settings)
        serial_fit, parallel_fit = measure_fit(serial, table), measure_fit(parallel, table)
        yield {
            "model": str(settings),
            **parallel_fit,
            "speed_up": serial_fit["seconds"] / parallel_fit["seconds"],
            "same_model": np.array_equal(
                serial.predict_proba(table.X_test), parallel.predict_proba(table.X_test)
            ),
        }


def measure_startup_time(_tables: list[BenchmarkTable]) -> Iterator[BenchmarkRecord]:
    """Measure a process that imports, fits 1,000 rows and predicts, by compilation cache state."""
    with tempfile.TemporaryDirectory() as cache_directory:
        environment = os.environ | {"NUMBA_CACHE_DIR": cache_directory}
        for process_name in ("first (cold cache)", "second", "third"):
            start_time = time.perf_counter()
            subprocess.run([sys.executable, "-c", _STARTUP_SCRIPT], env=environment, check=True)
            yield {"process": process_name, "seconds": time.perf_counter() - start_time}


def _make_fixed_size_settings(library: Library, tree_count: int, learning_rate: float) -> Settings:
    settings = {"n_estimators": tree_count, "learning_rate": learning_rate}
    return settings | _COMBINATION_SETTINGS.get(library.name, {})


def _measure_dense_fit(
    model: BenchmarkModel, table: BenchmarkTable, tree_count: int
) -> BenchmarkRecord:
    settings = model.settings | {"n_estimators": tree_count, "max_depth": 6, "learning_rate": 0.2}
    return measure_fit(create_estimator(model.library, table, **settings), table)


def _measure_peak_memory(library_name: str, row_count: int, tree_count: int) -> BenchmarkRecord:
    """Run in a child process. It takes the library's name, because a Library cannot be pickled."""
    compile_kernels()
    library = get_library(library_name)
    table = make_high_cardinality_table(row_count)
    settings = _make_fixed_size_settings(library, tree_count, min(0.3, 100 / tree_count))
    estimator = create_estimator(library, table, **settings)
    with PeakMemory() as memory:
        record = measure_fit(estimator, table)
    return {
        "model": library.name,
        "trees": tree_count,
        **record,
        "peak_megabytes": memory.peak_bytes / 2**20,
    }
