"""End-to-end tests of `harness run`, `report`, `data` and `config`."""

import csv
import io
import json
import shutil
import subprocess
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
import yaml
from sklearn.metrics import log_loss

from harness.cli import main
from harness.config import load_config
from harness.execution.store import ResultStore
from harness.paper.experiments.registry import create_experiment
from tests.released.cases import SAMPLES
from tests.support import QUICK_OVERRIDES, ROOT, TINY_OVERRIDES

SINGLE_FIT_OVERRIDES = ["experiments=[baselines]", "models=[xgboost]"]


class CompletedRun(NamedTuple):
    output_directory: Path
    stdout: str


def run_harness(command, output_directory, *overrides):
    return main(
        [command, *QUICK_OVERRIDES, *TINY_OVERRIDES, f"out_dir={output_directory}", *overrides]
    )


def read_files(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def read_scores(output_directory, name="smoke"):
    with (output_directory / "results" / name / "scores.csv").open() as stream:
        return list(csv.DictReader(stream))


def read_report(output_directory, name="smoke"):
    return (output_directory / "reports" / name / "report.md").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def full_run(tmp_path_factory):
    output_directory = tmp_path_factory.mktemp("full_run")
    with redirect_stdout(io.StringIO()) as stdout:
        assert run_harness("run", output_directory) == 0
    return CompletedRun(output_directory, stdout.getvalue())


@pytest.fixture
def run_directory(full_run, tmp_path):
    """A copy of the full run's output directory, which the test may modify."""
    return shutil.copytree(full_run.output_directory, tmp_path / "out")


@pytest.fixture
def forbid_training(monkeypatch):
    monkeypatch.setattr(
        "harness.models.pipeline.ModelPipeline.fit", lambda *_: pytest.fail("a model was trained")
    )


def test_run_prints_plan_progress_main_table_and_report_path(full_run):
    output_directory, stdout = full_run
    assert stdout.index("Plan: about") < stdout.index("left)") < stdout.index("Test logloss, and")
    assert stdout.strip().endswith(str(output_directory / "reports" / "smoke" / "report.pdf"))


def test_report_starts_with_scorecard_and_has_every_section(full_run):
    report, config = read_report(full_run.output_directory), load_config()
    titles = [create_experiment(name, config.experiment[name]).title for name in config.experiments]
    titles += ["Across datasets", "Data", "Deviations from the paper", "Provenance"]
    positions = [
        report.index("The scorecard"),
        *(report.index(f"## {title}\n") for title in titles),
    ]
    assert positions == sorted(positions)
    assert "Not run:" not in report
    assert (
        (full_run.output_directory / "reports" / "smoke" / "report.pdf")
        .read_bytes()
        .startswith(b"%PDF")
    )


def test_every_table_of_fits_has_reduced_run_note(full_run):
    tables = [
        text.split("\n## ")[0]
        for text in read_report(full_run.output_directory).split("**Table ")[1:]
    ]
    tables_without_note = [table for table in tables if "Reduced run" not in table.split("![")[0]]
    assert len(tables) == len(list(full_run.output_directory.glob("reports/smoke/tables/*.csv")))
    assert len(tables_without_note) == 4  # the two simulations, the datasets and the provenance


def test_scores_match_stored_predictions(full_run):
    output_directory = full_run.output_directory
    record = json.loads((output_directory / "results" / "smoke" / "run.json").read_text())
    entries = [
        entry for experiment in record["experiments"].values() for entry in experiment["entries"]
    ]
    for entry, row in zip(entries, read_scores(output_directory), strict=True):
        result = ResultStore(output_directory / "results" / "_store").get(entry["key"])
        assert (row["model"], row["variant"]) == (entry["model"], entry["variant"])
        assert float(row["logloss"]) == pytest.approx(log_loss(result.targets, result.predictions))
        assert float(row["zero_one"]) == np.mean((result.predictions > 0.5) != result.targets)
    assert f"| {float(read_scores(output_directory)[0]['logloss']):.4f} |" in read_report(
        output_directory
    )


def test_output_files_contain_no_local_path(full_run):
    output_files = read_files(full_run.output_directory / "reports") | read_files(
        full_run.output_directory / "results" / "smoke"
    )
    assert [
        path
        for path, content in output_files.items()
        if bytes(full_run.output_directory) in content
    ] == []


def test_report_rebuilds_identical_files_without_training(run_directory, forbid_training):
    expected_files = read_files(run_directory)
    shutil.rmtree(run_directory / "reports")
    assert main(["report", "name=smoke", f"out_dir={run_directory}"]) == 0
    assert read_files(run_directory) == expected_files


def test_report_applies_statistics_override(run_directory):
    assert run_harness("report", run_directory, "statistics.margin_percent=7.5") == 0
    assert "within ±7.5%" in read_report(run_directory)


def test_report_applies_claims_override_and_keeps_other_recorded_thresholds(run_directory):
    path = run_directory / "results" / "smoke" / "run.json"
    path.write_text(path.read_text().replace('"margin_percent": 0.5', '"margin_percent": 2.5'))
    assert run_harness("report", run_directory, "claims.papers_alpha=0.025") == 0
    assert "0.025 in" in read_report(run_directory)
    assert "within ±2.5%" in read_report(run_directory)


def test_single_experiment_run_reuses_stored_fits(run_directory, forbid_training):
    assert run_harness("run", run_directory, "experiments=[permutations]", "name=alone") == 0
    expected = [row for row in read_scores(run_directory) if row["experiment"] == "permutations"]
    assert read_scores(run_directory, "alone") == expected
    assert "baselines was not run" in read_report(run_directory, "alone")


def test_report_is_unchanged_if_stored_fit_is_missing(run_directory, capsys):
    next((run_directory / "results" / "_store").rglob("*.npz")).unlink()
    expected_files = read_files(run_directory)
    assert run_harness("report", run_directory) == 2
    assert "is missing or corrupt" in capsys.readouterr().err
    assert read_files(run_directory) == expected_files


@pytest.mark.parametrize(
    ("command", "override", "message"),
    [
        ("run", "sedes=3", "Did you mean 'seeds'?"),
        ("run", "model.lightgbm.num_leafs=3", "Did you mean 'num_leaves'?"),
        ("run", "experiment.baselines.reference=catbost", "Did you mean 'catboost'?"),
        ("run", "datasets=[kick]", "Kick is not available"),
        ("report", "name=other", "Pass name=NAME for one of: smoke."),
    ],
)
def test_invalid_input_gives_one_line_error_and_changes_no_file(
    run_directory, capsys, command, override, message
):
    expected_files = read_files(run_directory)
    assert run_harness(command, run_directory, override) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert read_files(run_directory) == expected_files


def test_unwritable_output_directory_is_rejected_before_training(tmp_path, capsys, forbid_training):
    (tmp_path / "reports").write_text("a file, not a directory")
    assert run_harness("run", tmp_path) == 2
    assert f"Cannot write to {tmp_path / 'reports'}" in capsys.readouterr().err


def test_reference_is_replaced_only_with_replace_reference(tmp_path):
    assert run_harness("run", tmp_path, *SINGLE_FIT_OVERRIDES, "name=reference") == 0
    expected_files = read_files(tmp_path)
    for command in ("run", "report"):
        assert (
            run_harness(command, tmp_path, *SINGLE_FIT_OVERRIDES, "name=reference", "seeds=2") == 2
        )
    assert read_files(tmp_path) == expected_files
    overrides = ["name=reference", "seeds=2", "replace_reference=true"]
    assert run_harness("run", tmp_path, *SINGLE_FIT_OVERRIDES, *overrides) == 0
    assert len(read_scores(tmp_path, "reference")) == 2


def test_failed_fits_are_reported_and_other_fits_continue(run_directory, capsys):
    assert (
        run_harness("run", run_directory, "model.catboost.depth=99", "model.ours.max_depth=99") == 1
    )
    assert "of the fits failed" in capsys.readouterr().err
    report = read_report(run_directory)
    assert "max_depth must be" in report
    assert "reference failed" in report
    assert {row["model"] for row in read_scores(run_directory)} >= {"lightgbm", "catboost_default"}


def test_shortest_experiment_runs_first_and_is_reported_after_interrupt(tmp_path, monkeypatch):
    def raise_interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("harness.execution.fitting.make_validation_split", raise_interrupt)
    overrides = ["experiments=[raw_setting,baselines]", "models=[xgboost]", "ablation.seeds=9"]
    assert run_harness("run", tmp_path, *overrides) == 130
    assert "Pending: raw_setting." in read_report(tmp_path)
    assert [row["experiment"] for row in read_scores(tmp_path)] == ["baselines"]


def test_unavailable_dataset_has_row_with_download_instructions(tmp_path, capsys):
    assert run_harness("run", tmp_path, *SINGLE_FIT_OVERRIDES, "default_datasets=[adult,kick]") == 0
    assert "| Kick | – | – | – | – | Kick is not available" in read_report(tmp_path)
    assert run_harness("data", tmp_path, "default_datasets=[adult,kick]") == 0
    assert "39,074" in capsys.readouterr().out


def test_dry_run_prints_plan_and_writes_no_file(tmp_path, capsys, forbid_training):
    assert run_harness("run", tmp_path, "dry_run=true") == 0
    assert "Plan: about" in capsys.readouterr().out
    assert read_files(tmp_path) == {}


def test_config_prints_resolved_values(capsys):
    assert main(["config", "seeds=7"]) == 0
    assert yaml.safe_load(capsys.readouterr().out)["seeds"] == 7


def test_help_does_not_import_numpy():
    command = [sys.executable, "-X", "importtime", "-m", "harness", "--help"]
    process = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
    assert "rebuild a report" in process.stdout
    assert "numpy" not in process.stderr


def test_report_reads_format_1_record_and_rejects_newer_format(tmp_path, capsys):
    path = tmp_path / "results" / "smoke" / "run.json"
    path.parent.mkdir(parents=True)
    shutil.copy(SAMPLES / "unfinished_run.json", path)
    assert run_harness("report", tmp_path) == 0
    assert "| One shared sample | 12 | −0.09" in read_report(tmp_path)

    path.write_text(path.read_text().replace('"format": 1', '"format": 99'))
    assert run_harness("report", tmp_path) == 2
    assert "written by a newer release" in capsys.readouterr().err
