"""Small configurations and datasets for the tests of the harness."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from harness.config import load_config
from harness.datasets.dataset import Dataset
from harness.datasets.splitting import get_strata, make_stratified_split
from harness.datasets.task import Task

ROOT = Path(__file__).resolve().parents[1]
SHARED_DATA = ROOT.parent / "shared" / "data"
needs_shared_data = pytest.mark.skipif(
    not SHARED_DATA.is_dir(), reason="the paper's raw files are not in ../shared/data"
)
# Fits run in the test process, on one thread, because a worker process takes seconds to start.
QUICK_OVERRIDES = ["profile=smoke", "offline=true", "threads=1", "executor.workers=0"]
TINY_OVERRIDES = [
    *("max_trees=8", "max_train_rows=400", "experiment.dataset_size.fractions=[0.5,1]"),
    *("experiment.running_time.rows=400", "experiment.running_time.columns=5"),
    *("experiment.prediction_shift.repeats=2000", "experiment.prediction_shift.leakage_repeats=2"),
]


def load_quick_config(out_dir, *overrides):
    """Return the configuration of `QUICK_OVERRIDES` and `overrides`, writing to `out_dir`."""
    return load_config([*QUICK_OVERRIDES, f"out_dir={out_dir}", *overrides])


def make_toy_dataset(n_rows=600, task=Task.BINARY, name="toy"):
    """Return a noisy dataset with two numeric and two categorical features, all informative."""
    rng = np.random.default_rng(0)
    small_codes, large_codes = rng.integers(4, size=n_rows), rng.integers(20, size=n_rows)
    x, z = rng.normal(size=(2, n_rows))
    signal = 1.5 * x + z + (small_codes % 2) * 2 - 1 + rng.normal(size=20)[large_codes]
    signal += rng.logistic(size=n_rows)
    thresholds = {Task.BINARY: [0], Task.MULTICLASS: [-1, 1]}.get(task)
    target = np.digitize(signal, thresholds) if thresholds else signal
    features = pd.DataFrame(
        {"x": x, "few": small_codes.astype(str), "z": z, "many": large_codes.astype(str)}
    )
    return Dataset(
        name=name,
        label=name.title(),
        features=features.astype({"few": "category", "many": "category"}),
        target=target,
        splits=(make_stratified_split(get_strata(target, task), 0.2, seed=0),),
        task=task,
    )
