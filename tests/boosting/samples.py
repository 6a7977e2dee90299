"""Small seeded tables, and a booster constructed without an estimator."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from harness.boosting import PAPER_SETTINGS
from harness.boosting.features.permutations import RowSubsets
from harness.boosting.features.training_data import (
    TrainingData,
    WeightedRows,
    prepare_training_data,
)
from harness.boosting.losses import create_default_loss
from harness.boosting.parameters import EstimatorParameters
from harness.boosting.resolved_parameters import resolve_parameters
from harness.boosting.training.booster import Booster
from harness.tabular import Schema


def make_mixed_table(n_rows, n_classes=2, seed=0):
    """Return X and y: numbers with missing values, a binary and three interacting categories.

    `n_classes=0` gives a regression target.
    """
    rng = np.random.default_rng(seed)
    a, b, c = (rng.integers(n, size=n_rows) for n in (3, 4, 12))
    x, flag = rng.integers(6, size=n_rows).astype(float), rng.integers(2, size=n_rows)
    signal = 2.0 * ((a + b) % 2) + (a == 1) + 0.3 * x + 0.5 * flag + rng.normal(0, 0.5, n_rows)
    x[rng.random(n_rows) < 0.1] = np.nan
    X = pd.DataFrame({"x": x, "noise": rng.normal(size=n_rows).round()})
    for name, codes in {"flag": flag, "a": a, "b": b, "c": c}.items():
        X[name] = [f"{name}{code}" for code in codes]
    return X, np.digitize(signal, np.linspace(0.5, 4, n_classes + 1)[1:-1]) if n_classes else signal


class BoosterSetup(NamedTuple):
    schema: Schema
    data: TrainingData
    parameters: EstimatorParameters
    booster: Booster


def create_paper_booster(X, y, n_classes, weights=None, subsets=None, **overrides):
    """Return a single-threaded booster with PAPER_SETTINGS and `overrides`."""
    parameters = EstimatorParameters(**PAPER_SETTINGS | overrides)
    schema, columns = Schema.fit_transform(X)
    rows = WeightedRows(columns, y.astype(float), np.ones(len(y)) if weights is None else weights)
    loss = create_default_loss(n_classes or None)
    resolved = resolve_parameters(parameters, loss, len(y), schema.n_columns)
    data = prepare_training_data(rows, schema.category_counts, loss, resolved)
    subsets = subsets or RowSubsets(np.arange(len(y)), np.arange(0), np.arange(0))
    return BoosterSetup(schema, data, parameters, Booster(data, subsets, resolved, 1, 0))
