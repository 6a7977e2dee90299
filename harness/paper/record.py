"""run.json: the record of a run. A report is built from this file and the result store alone.

This is a stored format. A field's alias, or else its name, is its key in the file, so a renamed
field needs an alias. tests/paper/test_record.py pins the keys.
"""

import json
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from harness.config import (
    AblationConfig,
    ClaimThresholds,
    FrozenModel,
    Settings,
    StatisticsConfig,
    TuningConfig,
)
from harness.datasets.dataset import DatasetInfo
from harness.errors import HarnessError
from harness.execution.store import require_known_format
from harness.reporting.figures import PlotStyle
from harness.reporting.provenance import Provenance
from harness.tuning.result import TuningResult
from harness.utils.files import write_output_file

FORMAT_VERSION = 1
FILE_NAME = "run.json"


class FitRecord(FrozenModel):
    """One final fit of an experiment."""

    dataset: str
    model: str
    variant: str
    seed: int
    key: str  # in the result store
    failure: str | None = None  # the error message; None if the fit succeeded


class ExperimentRecord(FrozenModel):
    """A finished experiment."""

    options: Settings
    fits: Annotated[tuple[FitRecord, ...], Field(alias="entries")]
    tuning_results: Annotated[tuple[TuningResult, ...], Field(alias="choices")] = ()
    simulation: Any = None  # the value of `Experiment.run_simulation`


class ModelRecord(FrozenModel):
    plot_style: Annotated[PlotStyle, Field(alias="look")]
    library: str
    overrides: Settings


class UnavailableDatasetRecord(FrozenModel):
    label: str
    download_instructions: Annotated[str, Field(alias="how_to_get")]


class RunRecord(FrozenModel):
    """The content of run.json. `datasets` and `experiments` are updated as the run proceeds."""

    format_version: Annotated[int, Field(alias="format")] = FORMAT_VERSION
    profile: str
    provenance: Provenance
    threads: int
    max_trees: int | None
    max_train_rows: int | None
    tuning: TuningConfig
    ablation: AblationConfig
    statistics: StatisticsConfig
    claims: ClaimThresholds
    models: dict[str, ModelRecord]
    datasets: dict[str, DatasetInfo]
    unavailable_datasets: Annotated[dict[str, UnavailableDatasetRecord], Field(alias="unavailable")]
    experiments: dict[str, ExperimentRecord | None]  # None while the experiment is pending


def save_record(record: RunRecord, results_directory: Path) -> None:
    write_output_file(results_directory / FILE_NAME, record.model_dump_json(indent=1).encode())


def load_record(results_directory: Path) -> RunRecord:
    """Read run.json. Raise HarnessError if it is missing, corrupt or of a newer format."""
    path = results_directory / FILE_NAME
    if not path.is_file():
        other_paths = results_directory.parent.glob(f"*/{FILE_NAME}")
        run_names = ", ".join(sorted(other_path.parent.name for other_path in other_paths))
        hint = f"Pass name=NAME for one of: {run_names}." if run_names else "Run it first."
        raise HarnessError(f"{results_directory} contains no results of `harness run`. {hint}")
    try:
        content = json.loads(path.read_bytes())
        require_known_format(content["format"], FORMAT_VERSION, path)
        return RunRecord.model_validate(content)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise HarnessError(
            f"{path} is corrupt. Repeat the `harness run` command: it reuses the stored fits."
        ) from error
