"""The error for a missing dependency gives the command that installs it."""

import subprocess
import sys

import pytest

from harness.config import load_config
from harness.errors import HarnessError
from harness.execution.fitting import try_warm_up_library
from harness.execution.runner import Runner
from harness.models.estimator_config import EstimatorConfig
from harness.utils.paths import CONF_DIR


def test_missing_dask_error_gives_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(HarnessError, match=r"pip install 'dask\[distributed\]'"):
        Runner(load_config(["executor=dask"]))


@pytest.mark.parametrize(
    ("error", "command"),
    [
        ("OSError('libgomp.so.1: cannot open shared object file')", "apt-get install libgomp1"),
        ("ImportError('No module named lightgbm')", "pip install lightgbm"),
    ],
)
def test_library_import_error_gives_install_command(tmp_path, monkeypatch, error, command):
    (tmp_path / "lightgbm.py").write_text(f"raise {error}")
    monkeypatch.syspath_prepend(tmp_path)
    for module in ("lightgbm", "harness.models.adapters.lightgbm"):
        monkeypatch.delitem(sys.modules, module, raising=False)
    assert command in try_warm_up_library(EstimatorConfig(library="lightgbm")).reason


def test_help_imports_no_large_dependency():
    script = (
        "import contextlib, sys; from harness.cli import main\n"
        "with contextlib.suppress(SystemExit): main(['compare', '--help'])\n"
        "sys.exit(bool({'numpy', 'hydra', 'pydantic', 'rich'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=CONF_DIR.parent).returncode == 0
