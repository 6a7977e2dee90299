"""The preprocessors that encode categorical columns."""

import numpy as np
import pandas as pd
import pytest

from harness.datasets.task import Task
from harness.models.adapter_loading import load_adapter
from harness.models.adapters.base import LabeledData
from harness.models.estimator_config import EstimatorConfig
from harness.models.preprocessing import create_preprocessor


@pytest.mark.parametrize(
    ("categoricals", "is_aligned"),
    [("aligned_ordered_statistic", True), ("ordered_statistic", False)],
)
def test_rows_follow_statistic_permutation_only_if_aligned(categoricals, is_aligned):
    labels = np.random.default_rng(0).integers(2, size=200)
    features = pd.DataFrame({"constant": pd.Categorical(["a"] * 200)})
    estimator_config = EstimatorConfig(library="lightgbm", categoricals=categoricals)
    adapter = load_adapter("lightgbm")(estimator_config, Task.BINARY, 2, seed=0, threads=1)
    train = create_preprocessor(adapter).fit_transform(LabeledData(features, labels), adapter)
    preceding_positives = np.cumsum(train.target) - train.target
    statistics_in_row_order = (preceding_positives + 1) / (np.arange(200) + 2)
    assert np.allclose(train.features[:, 0], statistics_in_row_order) == is_aligned


@pytest.mark.parametrize("categoricals", ["native", "ordered_statistic"])
@pytest.mark.parametrize(
    "values",
    [
        1_700_000_000 + np.arange(40),
        -1_700_000_000 - np.arange(40),
        np.append(0, 1_700_000_000 + np.arange(39)),
        47.1 + 1e-7 * np.arange(40),
        np.append(np.full(200, 1e12 + 1), np.arange(39)),
    ],
)
def test_close_values_stay_distinct_in_float32(categoricals, values):
    features = pd.DataFrame({"value": values})
    estimator_config = EstimatorConfig(library="xgboost", categoricals=categoricals)
    adapter = load_adapter("xgboost")(estimator_config, Task.BINARY, 2, seed=0, threads=1)
    preprocessor = create_preprocessor(adapter)
    train = preprocessor.fit_transform(LabeledData(features, np.arange(len(values)) % 2), adapter)
    for matrix in (train.features, preprocessor.transform(features)):
        assert len(np.unique(matrix.astype(np.float32))) == 40
