"""A rerun repeats neither a simulation nor an unchanged report."""

from itertools import count
from typing import NamedTuple

from harness.cli import main
from harness.config import load_config
from harness.execution.store import ResultStore
from harness.paper.caching import load_or_run_simulation
from harness.paper.experiments.registry import create_experiment


class FileState(NamedTuple):
    modification_time: int
    text: str


def test_simulation_reruns_only_for_changed_options_or_corrupt_cache(tmp_path, monkeypatch):
    name, store = "prediction_shift", ResultStore(tmp_path)
    experiment = create_experiment(name, load_config().experiment[name])
    call_counter = count(1)
    monkeypatch.setattr(type(experiment), "run_simulation", lambda _: next(call_counter))
    assert [load_or_run_simulation(name, experiment, store) for _ in range(2)] == [1, 1]
    next(tmp_path.rglob("*.npz")).write_bytes(b"corrupt")
    assert load_or_run_simulation(name, experiment, store) == 2
    assert load_or_run_simulation(name, experiment.model_copy(update={"seed": 99}), store) == 3


def test_report_is_rewritten_only_if_its_files_or_run_changed(tmp_path):
    report_path = tmp_path / "reports/smoke/report.md"
    scores_path = tmp_path / "results/smoke/scores.csv"

    def run_harness(*overrides):
        command = ["run", "offline=true", "profile=smoke", "experiments=[prediction_shift]"]
        assert main([*command, f"out_dir={tmp_path}", *overrides]) == 0
        return FileState(report_path.stat().st_mtime_ns, report_path.read_text())

    original = run_harness()
    assert run_harness() == original
    report_path.write_text("edited")
    assert run_harness().text == original.text
    scores_path.unlink()
    run_harness()
    assert scores_path.exists()
    assert run_harness("statistics.alpha=0.01").text != original.text
