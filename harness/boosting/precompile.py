"""Ahead-of-time compilation, so that no timed fit or worker process includes it."""

import numpy as np

from harness.boosting.estimators import OrderedBoostingClassifier
from harness.boosting.parameters import PAPER_SETTINGS


def compile_kernels() -> None:
    """Compile every kernel of the engine, or load it from the disk cache."""
    rows = np.arange(64)
    X, y = np.column_stack([rows // 32, rows % 4]), rows % 2
    parameters = PAPER_SETTINGS | {"n_estimators": 2, "categorical_features": [1], "n_jobs": 1}
    for max_depth in (2, 9):  # prediction uses uint8 leaf indices up to depth 8, then uint16
        parameters["max_depth"] = max_depth
        OrderedBoostingClassifier().set_params(**parameters).fit(X, y).predict(X)
