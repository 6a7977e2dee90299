"""Which fits the runner reads from the store, runs again or rejects."""

import resource
from dataclasses import replace

import pytest

from harness.errors import HarnessError
from tests.execution.fault_injection import (
    FIT_COUNT,
    SERIAL,
    Fault,
    clear_faults,
    create_runner,
    get_predictions,
    inject_fault,
    list_store_entries,
    make_dataset,
    make_fits,
    read_started_fits,
    read_started_seeds,
    run_fits,
    wait_until,
)


def test_concurrent_runs_share_output_directory(tmp_path, start_module, expected_predictions):
    inject_fault(tmp_path, 0, Fault.HANG)
    runs = [start_module("tests.execution.fault_injection", tmp_path, SERIAL) for _ in range(2)]
    wait_until(lambda: len(read_started_fits(tmp_path)) == 2)
    clear_faults(tmp_path)  # both runs now race to store the same fits
    assert [process.wait(60) for process in runs] == [0, 0]
    started_count = len(read_started_fits(tmp_path))
    assert get_predictions(run_fits(tmp_path, SERIAL)) == expected_predictions
    assert len(read_started_fits(tmp_path)) == started_count


def test_full_disk_preserves_stored_results(tmp_path, expected_predictions):
    with create_runner(tmp_path, SERIAL) as runner:
        runner.run(make_fits(tmp_path)[:2])
        soft_limit, hard_limit = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (300, hard_limit))  # causes a partial write
        try:
            with pytest.raises(HarnessError, match="Cannot write to"):
                runner.run(make_fits(tmp_path))
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, (soft_limit, hard_limit))
    assert len([path for path in (tmp_path / "results").rglob("*") if path.is_file()]) == 2
    assert get_predictions(run_fits(tmp_path, SERIAL)) == expected_predictions
    assert read_started_seeds(tmp_path) == [0, 1, 2, 2, 3, 4, 5]


def test_only_corrupt_results_are_recomputed(tmp_path, expected_predictions):
    run_fits(tmp_path, SERIAL)
    truncated_path, empty_path, *_ = list_store_entries(tmp_path)
    truncated_path.write_bytes(truncated_path.read_bytes()[:-40])
    empty_path.write_bytes(b"")
    assert get_predictions(run_fits(tmp_path, SERIAL)) == expected_predictions
    assert len(read_started_fits(tmp_path)) == FIT_COUNT + 2


def test_changed_data_settings_or_versions_cause_cache_miss(tmp_path, monkeypatch):
    fit = make_fits(tmp_path)[0]
    with create_runner(tmp_path, SERIAL) as runner:
        runner.run([fit])
        assert runner.find_missing(make_fits(tmp_path)[:1]) == []
        assert runner.find_missing([replace(fit, dataset=make_dataset(offset=1e-9))])
        assert runner.find_missing(make_fits(tmp_path / "another setting")[:1])
        monkeypatch.setattr("harness.execution.fingerprint.get_package_version", lambda _: "99")
        assert runner.find_missing(make_fits(tmp_path)[:1])


@pytest.mark.parametrize(
    ("function_name", "worker_value", "expected_reason"),
    [
        ("get_versions", {"sklearn": "0.1"}, "the worker has versions"),
        ("compute_source_fingerprint", "0123abcd", "the worker has source fingerprint 0123abcd"),
    ],
)
def test_result_from_worker_with_different_code_is_rejected(
    tmp_path, monkeypatch, function_name, worker_value, expected_reason
):
    monkeypatch.setattr(f"harness.execution.fitting.{function_name}", lambda _: worker_value)
    assert all(expected_reason in outcome.reason for outcome in run_fits(tmp_path, SERIAL))
    assert list_store_entries(tmp_path) == []
