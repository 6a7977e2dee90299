"""The harness's own overhead: `--help`, and a rerun and a report on a store of 20,000 fits.

Real hyperparameter searches over 20 copies of Adult fill the store, with training replaced by a
stub. Usage: `python benchmarks/overhead.py DIRECTORY`. A second run reuses the store.
"""

import contextlib
import io
import subprocess
import sys
import time
from pathlib import Path
from unittest.mock import patch

import numpy as np

from harness import cli
from harness.datasets.dataset import Dataset
from harness.execution.fingerprint import get_versions
from harness.execution.fit_spec import FitSpec
from harness.execution.result import FitResult
from harness.utils.paths import CONF_DIR

DATASET_COUNT = 20  # each with 4 models, 50 trials and 5 folds
_RNG = np.random.default_rng(0)


def make_stub_result(dataset: Dataset, fit_spec: FitSpec) -> FitResult:
    """Replace `run_fit`: return random predictions and losses of realistic sizes."""
    split = dataset.splits[0]
    test_rows = split.test[:0] if fit_spec.fold else split.test  # a fold stores no predictions
    return FitResult(
        predictions=_RNG.uniform(0.1, 0.9, len(test_rows)),
        targets=dataset.target[test_rows],
        validation_losses=_RNG.uniform(0.3, 0.4, 1000),
        n_trees=1000,
        n_train_rows=len(split.train),
        fit_seconds=1.0,
        predict_seconds=0.01,
        peak_memory_bytes=10**8,
        model_bytes=10**6,
        settings=fit_spec.estimator_config.settings,
        resolved_settings=fit_spec.estimator_config.settings,
        versions=get_versions(fit_spec.estimator_config),
    )


def write_dataset_configs(config_dir: Path) -> list[str]:
    """Configure DATASET_COUNT copies of Adult with different splits, and return their names."""
    dataset_directory = config_dir / "dataset"
    dataset_directory.mkdir(parents=True, exist_ok=True)
    adult_yaml = (CONF_DIR / "dataset" / "adult.yaml").read_text()
    names = [f"adult{index}" for index in range(DATASET_COUNT)]
    for index, name in enumerate(names):
        content = adult_yaml.replace("label: Adult", f"label: Adult {index}\nsplit_seed: {index}")
        (dataset_directory / f"{name}.yaml").write_text(content)
    return names


def measure_command(*arguments: str) -> float:
    """Return the wall time in seconds of `harness` with `arguments`, in a new process."""
    start_time = time.perf_counter()
    subprocess.run([sys.executable, "-m", "harness", *arguments], check=True, capture_output=True)
    return time.perf_counter() - start_time


def main(directory: Path) -> None:
    dataset_names = write_dataset_configs(directory)
    report_overrides = ["profile=paper", f"out_dir={directory}"]
    run_overrides = [
        *report_overrides,
        f"config_dir={directory}",
        f"datasets=[{','.join(dataset_names)}]",
        "experiments=[baselines]",
    ]
    with (
        patch("harness.execution.fitting.run_fit", make_stub_result),
        contextlib.redirect_stdout(io.StringIO()),
    ):
        cli.main(["run", *run_overrides, "executor.workers=0"])

    print(f"{len(list(directory.glob('results/_store/*/*.npz'))):,} stored results")
    print(f"{min(measure_command('--help') for _ in range(3)):6.2f} s  harness --help")
    print(f"{measure_command('run', *run_overrides):6.2f} s  harness run, with every fit stored")
    print(f"{measure_command('report', *report_overrides):6.2f} s  harness report")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
