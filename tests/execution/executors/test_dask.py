"""executor=dask, with a real scheduler and real workers on loopback."""

import json
import shutil
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from harness.errors import HarnessError
from harness.utils.paths import PACKAGE_DIR
from tests.execution.fault_injection import (
    FIT_COUNT,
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

distributed = pytest.importorskip("distributed", reason="the dask extra is not installed")

DISCARD_OUTPUT = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


@pytest.fixture(autouse=True)
def disable_route_lookup(monkeypatch):
    """Dask names in-process addresses after the local end of a route to a public host."""
    monkeypatch.setattr("distributed.utils._get_ip", lambda *_, **__: "127.0.0.1")


def test_fit_is_rescheduled_after_dask_worker_is_killed(
    tmp_path, start_module, expected_predictions
):
    scheduler_file = tmp_path / "scheduler.json"
    loopback = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    options = (*loopback, "--scheduler-file", scheduler_file)
    start_module("distributed.cli.dask_scheduler", *options, "--port", 0, **DISCARD_OUTPUT)
    worker_options = (*options, "--nthreads", 1, "--no-nanny")
    for _ in range(2):
        start_module("distributed.cli.dask_worker", *worker_options, **DISCARD_OUTPUT)
    wait_until(lambda: scheduler_file.exists() and scheduler_file.read_text().endswith("}"))
    address = json.loads(scheduler_file.read_text())["address"]
    inject_fault(tmp_path, 0, Fault.HANG)
    inject_fault(tmp_path, 1, Fault.HANG)

    with distributed.Client(address) as client, ThreadPoolExecutor(1) as thread_pool:
        client.wait_for_workers(2, timeout=60)
        run = thread_pool.submit(run_fits, tmp_path, "executor=dask", f"executor.address={address}")
        try:
            process_id = wait_until(lambda: run.done() or dict(read_started_fits(tmp_path)).get(0))
            assert not run.done(), run.result()
            plugins_by_worker = client.run(
                lambda dask_worker: [*map(repr, dask_worker.plugins.values())]
            )
            psutil.Process(process_id).parent().kill()
            wait_until(lambda: has_exited(process_id))
        finally:
            clear_faults(tmp_path)
        outcomes = run.result(90)
        [remaining_plugins] = client.run(lambda dask_worker: list(dask_worker.plugins)).values()

    assert get_predictions(outcomes) == expected_predictions
    assert sorted(read_started_seeds(tmp_path)) == [0, *range(FIT_COUNT)]
    dataset_copy_counts = [
        sum("_DatasetPlugin" in plugin for plugin in plugins)
        for plugins in plugins_by_worker.values()
    ]
    assert dataset_copy_counts == [1, 1]
    assert not any(name.startswith("harness") for name in remaining_plugins)
    wait_until(lambda: all(has_exited(fit.process_id) for fit in read_started_fits(tmp_path)))


def test_local_cluster_enforces_timeout(tmp_path, expected_predictions):
    inject_fault(tmp_path, 5, Fault.HANG)
    overrides = ("executor=dask", "executor.workers=1", "executor.time_limit=1.5")
    *results, failure = run_fits(tmp_path, *overrides)
    assert get_predictions(results) == expected_predictions[:5]
    assert "timed out after executor.time_limit=1.5" in failure.reason


def test_worker_with_edited_source_is_rejected(tmp_path, monkeypatch):
    package_copy = tmp_path / "source" / PACKAGE_DIR.name
    shutil.copytree(PACKAGE_DIR, package_copy)
    with (package_copy / "execution" / "fitting.py").open("a") as source_file:
        source_file.write("EDITED = True\n")
    monkeypatch.syspath_prepend(package_copy.parent)  # new worker processes import the copy
    outcomes = run_fits(tmp_path, "executor=dask", "executor.workers=1")
    assert all("the worker has source fingerprint" in outcome.reason for outcome in outcomes)
    assert list_store_entries(tmp_path) == []


def test_local_cluster_listens_on_loopback_and_shrinks_for_larger_dataset(tmp_path, monkeypatch):
    worker_counts = iter([2, 1])
    monkeypatch.setattr(
        "harness.execution.executors.dask.compute_worker_count", lambda *_: next(worker_counts)
    )
    with create_runner(tmp_path, "executor=dask") as runner:
        runner.run(make_fits(tmp_path)[:1])
        connections = psutil.Process().net_connections()
        listening_hosts = {item.laddr.ip for item in connections if item.status == "LISTEN"}
        assert listening_hosts <= {"127.0.0.1"}
        runner.run(make_fits(tmp_path, make_dataset(offset=1.0)))
        assert not runner.failures
    assert len({fit.process_id for fit in read_started_fits(tmp_path)[1:]}) == 1


def test_connection_error_names_scheduler_address(tmp_path, monkeypatch):
    monkeypatch.setattr("harness.execution.executors.dask.CONNECT_TIMEOUT_SECONDS", 0.2)
    with socket.socket() as bound_socket:  # it never listens, so connections are refused
        bound_socket.bind(("127.0.0.1", 0))
        _, port = bound_socket.getsockname()
        address = f"tcp://127.0.0.1:{port}"
        with pytest.raises(HarnessError, match=address):
            run_fits(tmp_path, "executor=dask", f"executor.address={address}")
