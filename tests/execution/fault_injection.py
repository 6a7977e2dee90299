"""An estimator that fails on request, and a small list of fits that use it.

To run those fits: python -m tests.execution.fault_injection DIRECTORY [OVERRIDE ...]
"""

import os
import signal
import sys
import time
from enum import StrEnum, auto
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import psutil
from sklearn.base import BaseEstimator, ClassifierMixin

from harness.config import load_config
from harness.datasets.dataset import Dataset, Split
from harness.execution.fit_spec import FitJob, FitSpec
from harness.execution.runner import Runner
from harness.models.estimator_config import EstimatorConfig

FIT_COUNT = 6
SERIAL = "executor.workers=0"
CLASSIFIER_PATH = "tests.execution.fault_injection.FaultInjectingClassifier"
POLL_INTERVAL_SECONDS = 0.02


class Fault(StrEnum):
    EXCEPTION = auto()
    HANG = auto()  # until `clear_faults` is called
    SIGSEGV = auto()
    SIGKILL = auto()


class StartedFit(NamedTuple):
    seed: int
    process_id: int


class FaultInjectingClassifier(ClassifierMixin, BaseEstimator):
    """Logs each fit in DIRECTORY/started, then triggers the `Fault` in DIRECTORY/fault-SEED."""

    def __init__(self, directory=None, random_state=0):
        self.directory = directory
        self.random_state = random_state

    def fit(self, X, y):
        with (Path(self.directory) / "started").open("a") as log:
            print(self.random_state, os.getpid(), file=log)
        fault_path = Path(self.directory) / f"fault-{self.random_state}"
        fault = fault_path.read_text() if fault_path.exists() else None
        print("library output, which must not corrupt the worker's responses")
        match fault:
            case Fault.EXCEPTION:
                raise ValueError("injected fault")
            case Fault.SIGSEGV:
                os.kill(os.getpid(), signal.SIGSEGV)
            case Fault.SIGKILL:
                os.kill(os.getpid(), signal.SIGKILL)
            case Fault.HANG:
                while fault_path.exists():
                    time.sleep(POLL_INTERVAL_SECONDS)
        self.classes_ = np.unique(y)
        self.weights_ = np.random.default_rng(self.random_state).normal(size=X.shape[1])
        return self

    def predict_proba(self, X):
        probabilities = 1 / (1 + np.exp(-X @ self.weights_))
        return np.column_stack([1 - probabilities, probabilities])


def make_dataset(offset=0.0):
    rng = np.random.default_rng(0)
    features = pd.DataFrame(rng.normal(size=(50, 2)) + offset, columns=["a", "b"])
    split = Split(np.arange(40), np.arange(40, 50))
    return Dataset("toy", "Toy", features, rng.integers(2, size=50), (split,))


def make_fits(directory, dataset=None, **spec_fields):
    """Return `FIT_COUNT` fits, with the seeds 0, 1, ..."""
    estimator_config = EstimatorConfig(
        library="sklearn", classifier=CLASSIFIER_PATH, settings={"directory": str(directory)}
    )
    dataset = dataset or make_dataset()
    specs = [
        FitSpec(estimator_config=estimator_config, seed=seed, threads=1, **spec_fields)
        for seed in range(FIT_COUNT)
    ]
    return [FitJob(dataset, spec) for spec in specs]


def create_runner(directory, *overrides):
    return Runner(load_config([f"out_dir={directory}", *overrides]))


def run_fits(directory, *overrides):
    with create_runner(directory, *overrides) as runner:
        return runner.run(make_fits(directory))


def get_predictions(results):
    return [result.predictions.tolist() for result in results]


def inject_fault(directory, seed, fault):
    (directory / f"fault-{seed}").write_text(fault)


def clear_faults(directory):
    for path in directory.glob("fault-*"):
        path.unlink()


def read_started_fits(directory):
    log_path = directory / "started"
    lines = log_path.read_text().splitlines() if log_path.exists() else []
    return [StartedFit(*map(int, line.split())) for line in lines]


def read_started_seeds(directory):
    return [fit.seed for fit in read_started_fits(directory)]


def list_store_entries(directory):
    return sorted(directory.glob("results/_store/*/[0-9a-f]*"))


def wait_until(condition, timeout_seconds=90):
    """Poll `condition`, and return its first truthy value."""
    deadline = time.monotonic() + timeout_seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"timed out after {timeout_seconds} seconds"
        time.sleep(POLL_INTERVAL_SECONDS)
    return value


def has_exited(process_id):
    try:
        return psutil.Process(process_id).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


if __name__ == "__main__":
    run_fits(Path(sys.argv[1]), *sys.argv[2:])
