"""Measurement of training time, prediction time and test loss."""

import time
import timeit
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import log_loss, root_mean_squared_error

from benchmarks.tables import BenchmarkTable

BenchmarkRecord = dict[str, Any]  # one row of a suite's CSV file

BATCH_ROW_COUNT = 100_000


def compute_test_loss(estimator: Any, table: BenchmarkTable) -> float:
    """Return the test set's logloss in classification, and its RMSE in regression."""
    predictions = _get_predict_method(estimator, table)(table.X_test)
    if table.is_classification:
        return float(log_loss(table.y_test, predictions, labels=range(table.n_classes)))
    return float(root_mean_squared_error(table.y_test, predictions))


def measure_fit(estimator: Any, table: BenchmarkTable) -> BenchmarkRecord:
    """Fit `estimator` on the training DataFrame, and return the wall time and the test loss."""
    start_time = time.perf_counter()
    estimator.fit(table.X, table.y)
    seconds = time.perf_counter() - start_time
    return {"table": table.name, "seconds": seconds, "loss": compute_test_loss(estimator, table)}


def measure_prediction(estimator: Any, table: BenchmarkTable) -> BenchmarkRecord:
    """Return the median seconds to predict BATCH_ROW_COUNT resampled test rows, and one row."""
    predict = _get_predict_method(estimator, table)
    batch = table.X_test.sample(BATCH_ROW_COUNT, replace=True, random_state=0)
    single_row = table.X_test[:1]
    return {
        "predict_batch": _measure_median_seconds(lambda: predict(batch), repeat_count=3),
        "predict_row": _measure_median_seconds(lambda: predict(single_row), repeat_count=51),
    }


def _get_predict_method(
    estimator: Any, table: BenchmarkTable
) -> Callable[[pd.DataFrame], np.ndarray]:
    return estimator.predict_proba if table.is_classification else estimator.predict


def _measure_median_seconds(function: Callable[[], object], repeat_count: int) -> float:
    return float(np.median(timeit.repeat(function, number=1, repeat=repeat_count)))
