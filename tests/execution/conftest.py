import subprocess
import sys

import pytest

from tests.execution.fault_injection import SERIAL, get_predictions, run_fits
from tests.support import ROOT


@pytest.fixture(scope="session")
def expected_predictions(tmp_path_factory):
    """The predictions of a run with no injected fault."""
    return get_predictions(run_fits(tmp_path_factory.mktemp("no_faults"), SERIAL))


@pytest.fixture
def start_module():
    """A function that starts `python -m ARGUMENTS`. Its processes are killed after the test."""
    processes = []

    def start_process(*arguments, **options):
        command = [sys.executable, "-m", *map(str, arguments)]
        processes.append(subprocess.Popen(command, cwd=ROOT, **options))
        return processes[-1]

    yield start_process
    for process in processes:
        process.kill()
        process.communicate()
