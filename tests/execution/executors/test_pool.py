import os
from contextlib import closing

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from harness.execution.executors.pool import WorkerPool
from harness.execution.fit_spec import FitSpec
from harness.models.estimator_config import EstimatorConfig
from tests.execution.fault_injection import make_dataset


class ThreadReportingClassifier(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        names = ("OMP_NUM_THREADS", "OMP_THREAD_LIMIT", "OPENBLAS_NUM_THREADS")
        raise RuntimeError(np.unique([os.environ[name] for name in names]).item())


def test_fit_thread_count_overrides_inherited_environment(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    monkeypatch.setenv("OMP_THREAD_LIMIT", "1")
    estimator_config = EstimatorConfig(
        library="sklearn", classifier=f"{__name__}.ThreadReportingClassifier", settings={}
    )
    with closing(WorkerPool(timeout_seconds=None)) as pool:
        for threads in (2, 3):
            fit_spec = FitSpec(estimator_config=estimator_config, seed=0, threads=threads)
            assert pool.run_fit(make_dataset(), fit_spec).reason == f"RuntimeError: {threads}"
