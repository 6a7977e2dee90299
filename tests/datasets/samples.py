"""The labels and test rows of the small tables that replace the paper's datasets in tests."""

import numpy as np

from harness.datasets.dataset import hash_integers

LABELS = np.tile([1, 0, 0, 0], 10)
TEST_ROWS = np.arange(8)


def make_sample_overrides(name, n_columns=None):
    """Return the overrides that make dataset `name` expect `LABELS` and `TEST_ROWS`."""
    expected = {"rows": len(LABELS), "positives": LABELS.sum()}
    if n_columns:
        expected["columns"] = n_columns
    if name != "epsilon":
        expected["labels_digest"] = f"'{hash_integers(LABELS)}'"
        expected["authors_split.digest"] = f"'{hash_integers(TEST_ROWS)}'"
    return [f"dataset.{name}.{key}={value}" for key, value in expected.items()]
