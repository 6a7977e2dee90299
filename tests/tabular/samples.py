"""A small table with every column type, and helpers that load it from a file."""

import numpy as np
import pandas as pd

from harness.config import load_config
from harness.datasets.user_table.loading import load_table
from harness.tabular.options import TableOptions

CONFIG = load_config()


def make_customer_table(n_rows=60):
    rng = np.random.default_rng(0)
    price = rng.uniform(1, 3000, n_rows).round(2)
    return pd.DataFrame(
        {
            "customer id": np.arange(1, n_rows + 1),
            "city": rng.choice(["Zürich", "São Paulo", "Paris, TX"], n_rows),
            "price": np.where(np.arange(n_rows) % 9 == 4, np.nan, price),
            "visits": rng.integers(-5, 30, n_rows),
            "since": pd.Timestamp("2023-01-01")
            + pd.to_timedelta(rng.integers(400, size=n_rows), "D"),
            "churn": np.where(price + rng.normal(0, 700, n_rows) > 1900, "yes", "no"),
        }
    )


def write_and_load_table(path, content=None, target="churn", n_splits=5, **flags):
    """Write `content` to `path` unless it is None, and return `load_table` of that file."""
    if isinstance(content, pd.DataFrame):
        content = content.to_csv(index=False)
    if content is not None:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return load_table(str(path), TableOptions(target, **flags), n_splits, CONFIG)


def join_diagnostics(table):
    return " ".join(diagnostic.text for diagnostic in table.diagnostics)


def get_column_types(table):
    return {column.name: column.column_type for column in table.column_profiles}
