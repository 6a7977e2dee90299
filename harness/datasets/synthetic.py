"""A synthetic dataset for timing. It is never reported under the name of a real dataset."""

import numpy as np
import pandas as pd

from harness.datasets.dataset import Dataset
from harness.datasets.splitting import make_sequential_split

SYNTHETIC_DATASET_NAME = "generated_dense"
TEST_ROW_COUNT = 1000


def generate_dense_dataset(n_train: int, n_columns: int) -> Dataset:
    """Return Gaussian features with labels from a logistic model.

    As in Epsilon, every feature is weakly informative.
    """
    rng = np.random.default_rng(0)
    values = rng.standard_normal((n_train + TEST_ROW_COUNT, n_columns), dtype=np.float32)
    logits = values @ rng.normal(scale=3 / np.sqrt(n_columns), size=n_columns)
    return Dataset(
        name=SYNTHETIC_DATASET_NAME,
        label="Generated dense table",
        features=pd.DataFrame(values, columns=[f"x{index}" for index in range(n_columns)]),
        target=(logits + rng.logistic(size=len(values)) > 0).astype(np.int64),
        splits=(make_sequential_split(len(values), n_train),),
        source="generated, for timing only",
        split_label="seeded",
    )
