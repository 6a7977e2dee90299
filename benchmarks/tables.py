"""Loading of the real benchmark tables, each split into a training set and a test set."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold, train_test_split

from harness.config import load_config
from harness.datasets.loading import load_datasets


class TargetColumn(NamedTuple):
    """The target of an extra table."""

    name: str
    is_categorical: bool


PAPER_TABLES = ("adult", "amazon", "internet", "click_small", "kick")
# Each is read from DATA_DIR/extra/NAME.parquet.
EXTRA_TABLES = {
    "telco": TargetColumn("churn", is_categorical=True),
    "credit": TargetColumn("Status", is_categorical=True),
    "caravan": TargetColumn("Purchase", is_categorical=True),
    "birds": TargetColumn("disrupted", is_categorical=True),
    "crashes": TargetColumn("dead", is_categorical=True),
    "kdd_balanced": TargetColumn("upselling", is_categorical=True),
    "hpc": TargetColumn("class", is_categorical=True),
    "diamonds": TargetColumn("price", is_categorical=False),
    "ames": TargetColumn("Sale_Price", is_categorical=False),
}


class BenchmarkTable(NamedTuple):
    """A training set and a test set. Categorical columns have dtype `category` and no NaN."""

    name: str
    n_classes: int  # 0 in regression
    X: pd.DataFrame
    y: np.ndarray
    X_test: pd.DataFrame
    y_test: np.ndarray

    @property
    def is_classification(self) -> bool:
        return self.n_classes > 0


def load_tables(data_dir: Path | None) -> Iterator[BenchmarkTable]:
    """Yield Adult, and those of PAPER_TABLES and EXTRA_TABLES that are in `data_dir`."""
    config = load_config(["offline=true", f"data_dir={data_dir or ''}"])
    for dataset in load_datasets(config).datasets:
        if dataset.name in PAPER_TABLES:
            split = dataset.splits[0]
            yield _split_table(
                dataset.name, 2, dataset.features, dataset.target, split.train, split.test
            )
    for name, target in EXTRA_TABLES.items():
        if data_dir and (path := data_dir / "extra" / f"{name}.parquet").exists():
            yield _load_extra_table(name, path, target)


def make_inner_folds(table: BenchmarkTable) -> Iterator[BenchmarkTable]:
    """Yield five folds of the training set. Defaults are tuned on these, never on the test set."""
    X, y = table.X, table.y
    for train_rows, validation_rows in KFold(5, shuffle=True, random_state=0).split(y):
        yield table._replace(
            X=X.iloc[train_rows],
            y=y[train_rows],
            X_test=X.iloc[validation_rows],
            y_test=y[validation_rows],
        )


def _load_extra_table(name: str, path: Path, target: TargetColumn) -> BenchmarkTable:
    """Read a Parquet file, and hold out 20% of its rows, stratified in classification."""
    X = pd.read_parquet(path)
    y = X.pop(target.name).to_numpy()
    if target.is_categorical:
        y, classes = pd.factorize(y, sort=True)
        n_classes, strata = len(classes), y
    else:
        y = y.astype(float)
        n_classes, strata = 0, None
    train_rows, test_rows = train_test_split(
        np.arange(len(y)), test_size=0.2, random_state=0, stratify=strata
    )
    return _split_table(name, n_classes, X, y, train_rows, test_rows)


def _split_table(
    name: str,
    n_classes: int,
    X: pd.DataFrame,
    y: np.ndarray,
    train_rows: np.ndarray,
    test_rows: np.ndarray,
) -> BenchmarkTable:
    """Return a BenchmarkTable whose DataFrames every library accepts without conversion."""
    # CatBoost rejects missing values in categorical columns, so they become a category.
    categorical_columns = {
        column: X[column].astype(object).fillna("(none)").astype(str).astype("category")
        for column in X.select_dtypes(exclude="number")
    }
    X = X.assign(**categorical_columns)
    return BenchmarkTable(
        name, n_classes, X.iloc[train_rows], y[train_rows], X.iloc[test_rows], y[test_rows]
    )
