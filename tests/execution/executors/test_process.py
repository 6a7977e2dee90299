"""Crashes, timeouts and signals, tested on real worker processes."""

import os
import signal
import subprocess

from harness.execution.result import FitFailure
from tests.execution.fault_injection import (
    CLASSIFIER_PATH,
    FIT_COUNT,
    SERIAL,
    Fault,
    clear_faults,
    create_runner,
    get_predictions,
    has_exited,
    inject_fault,
    list_store_entries,
    make_dataset,
    make_fits,
    read_started_fits,
    read_started_seeds,
    run_fits,
    wait_until,
)


def test_failures_are_described_isolated_and_retried(tmp_path, expected_predictions):
    faults = {1: Fault.EXCEPTION, 3: Fault.HANG, 4: Fault.SIGSEGV, 5: Fault.SIGKILL}
    for seed, fault in faults.items():
        inject_fault(tmp_path, seed, fault)
    outcomes = run_fits(tmp_path, "executor.workers=2", "executor.time_limit=1.5")
    assert outcomes[1] == FitFailure("ValueError: injected fault")
    assert "timed out after executor.time_limit=1.5" in outcomes[3].reason
    assert "crashed (Segmentation fault" in outcomes[4].reason
    assert "killed" in outcomes[5].reason
    assert get_predictions(outcomes[0:3:2]) == expected_predictions[0:3:2]
    for fit in read_started_fits(tmp_path):
        assert fit.process_id != os.getpid()
        assert has_exited(fit.process_id)

    clear_faults(tmp_path)
    assert get_predictions(run_fits(tmp_path, SERIAL)) == expected_predictions
    assert read_started_seeds(tmp_path)[FIT_COUNT:] == [1, 3, 4, 5]


def test_sigkill_of_parent_stops_worker_and_keeps_finished_fits(
    tmp_path, start_module, expected_predictions
):
    inject_fault(tmp_path, 3, Fault.HANG)
    parent = start_module("tests.execution.fault_injection", tmp_path, "executor.workers=1")
    wait_until(lambda: 3 in read_started_seeds(tmp_path) and len(list_store_entries(tmp_path)) == 3)
    parent.kill()
    wait_until(lambda: has_exited(read_started_fits(tmp_path)[-1].process_id))

    clear_faults(tmp_path)
    assert get_predictions(run_fits(tmp_path, SERIAL)) == expected_predictions
    assert read_started_seeds(tmp_path) == [0, 1, 2, 3, 3, 4, 5]


def test_sigint_stops_command_and_workers(tmp_path, start_module):
    (tmp_path / "model").mkdir()
    (tmp_path / "model" / "faulty.yaml").write_text(
        f"label: Faulty\nlibrary: sklearn\nclassifier: {CLASSIFIER_PATH}\n"
        f"settings: {{directory: '{tmp_path}'}}"
    )
    dataset = make_dataset()
    dataset.features.assign(y=dataset.target).to_csv(tmp_path / "toy.csv", index=False)
    inject_fault(tmp_path, 0, Fault.HANG)
    command = start_module(
        *("harness", "compare", tmp_path / "toy.csv", "--target", "y", "models=[faulty]"),
        *(f"config_dir={tmp_path}", f"out_dir={tmp_path}", "executor.workers=1"),
        stderr=subprocess.PIPE,
        process_group=0,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    [started_fit] = wait_until(lambda: read_started_fits(tmp_path))
    os.killpg(command.pid, signal.SIGINT)  # as a terminal does on Ctrl-C
    _, stderr = command.communicate(timeout=60)
    assert command.returncode == 130
    assert b"run again" in stderr
    assert b"Traceback" not in stderr
    wait_until(lambda: has_exited(started_fit.process_id))


def test_exclusive_fits_run_sequentially(tmp_path):
    with create_runner(tmp_path, "executor.workers=2") as runner:
        runner.run(make_fits(tmp_path, exclusive=True))
    assert len({fit.process_id for fit in read_started_fits(tmp_path)}) == 1
