import os
import subprocess
import sys

import pytest

from harness.boosting.runtime.compilation_cache import ChecksummedFiles, get_cache_directory
from tests.support import ROOT

BIN_COLUMN = """
import numpy as np
from tests.boosting.features.test_binning import bin_column
assert bin_column(np.arange(99.0), 255)[1].tolist() == list(range(99))
"""


def test_edit_in_subpackage_changes_cache_directory(tmp_path):
    (tmp_path / "tree").mkdir()
    directories = set()
    for source in ("x = 1", "x = 2"):
        (tmp_path / "tree" / "histogram.py").write_text(source)
        directories.add(get_cache_directory(tmp_path))
    assert len(directories) == 2


@pytest.mark.parametrize(
    "corrupt",
    [lambda data: b"", lambda data: data[:-5], lambda data: data[:60] + bytes(9) + data[69:]],
    ids=["empty", "truncated", "zeroed"],
)
def test_corrupt_file_is_cache_miss(corrupt, tmp_path):
    files = ChecksummedFiles(tmp_path, "function")
    files.save("key", "machine code" * 20)
    assert files.load("key") == "machine code" * 20
    [path] = tmp_path.iterdir()
    path.write_bytes(corrupt(path.read_bytes()))
    assert files.load("key") is None


def test_kernel_is_compiled_and_cached_under_disable_jit(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "NUMBA_DISABLE_JIT": "1"}
    command = [sys.executable, "-c", BIN_COLUMN]
    first, second = (
        subprocess.run(command, env=environment, cwd=ROOT, capture_output=True, check=True).stderr
        for _ in range(2)
    )
    assert b"Compiling" in first
    assert b"Compiling" not in second
