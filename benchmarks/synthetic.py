"""Synthetic binary classification tables, in shapes and sizes that the real tables lack."""

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.tables import BenchmarkTable

TEST_ROW_COUNT = 20_000


def make_dense_table(train_row_count: int, column_count: int) -> BenchmarkTable:
    """Return a table like Epsilon: standard normal columns, each with a small linear effect."""
    rng = np.random.default_rng(0)
    X = rng.standard_normal((train_row_count + TEST_ROW_COUNT, column_count), np.float32)
    coefficients = rng.standard_normal(column_count) / np.sqrt(1 + np.arange(column_count))
    logits = 1.2 * X @ coefficients.astype(np.float32) + X[:, 0] * X[:, 1]
    name = f"dense {train_row_count:,} x {column_count:,}"
    return _build_table(name, pd.DataFrame(X), logits, rng)


def make_high_cardinality_table(train_row_count: int) -> BenchmarkTable:
    """Return a table like a click log, with six numeric and six categorical columns.

    The cardinalities of the two id columns are proportional to `train_row_count`.
    """
    rng = np.random.default_rng(0)
    row_count = train_row_count + TEST_ROW_COUNT
    X = pd.DataFrame(rng.standard_normal((row_count, 6))).add_prefix("number_")
    logits = X["number_0"].to_numpy() * X["number_1"].to_numpy() / 2 + np.sin(2 * X["number_2"]) - 1
    cardinalities = {
        "user": train_row_count // 3,
        "item": train_row_count // 30,
        "site": 2000,
        "city": 300,
        "hour": 24,
        "os": 5,
    }
    codes = {
        column: (cardinality * rng.random(row_count) ** 2).astype(int)
        for column, cardinality in cardinalities.items()
    }
    for column, cardinality in cardinalities.items():
        X[column] = pd.Categorical(codes[column])
        logits += rng.normal(0, 0.4, cardinality)[codes[column]]
    interaction_effects = rng.normal(0, 0.6, (cardinalities["city"], cardinalities["hour"]))
    logits += interaction_effects[codes["city"], codes["hour"]]
    return _build_table(f"ids {train_row_count:,}", X, np.asarray(logits), rng)


def _build_table(
    name: str, X: pd.DataFrame, logits: np.ndarray, rng: np.random.Generator
) -> BenchmarkTable:
    """Sample labels from `logits`, and use the last TEST_ROW_COUNT rows as the test set."""
    y = (rng.random(len(X)) < expit(logits)).astype(int)
    train_rows, test_rows = slice(None, -TEST_ROW_COUNT), slice(-TEST_ROW_COUNT, None)
    return BenchmarkTable(name, 2, X[train_rows], y[train_rows], X[test_rows], y[test_rows])
