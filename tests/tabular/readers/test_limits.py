"""Oversized files are rejected, and sparse ones are read, under a limit on memory and CPU time."""

import gzip
import os
import subprocess
import sys

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from harness.errors import HarnessError
from tests.support import ROOT
from tests.tabular.readers.samples import write_and_read_file

SCRIPT = """
import resource, sys
from pathlib import Path
from harness.errors import HarnessError
from tests.tabular.readers.samples import write_and_read_file

resource.setrlimit(resource.RLIMIT_AS, (2**33, 2**33))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
for path in sys.argv[1:]:
    try:
        print(write_and_read_file(Path(path))[0].shape)
    except HarnessError as error:
        print(error)
print(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_AS and sparse files")
def test_limits_are_checked_before_memory_is_allocated(tmp_path):
    wide, huge, bomb, sparse = paths = [
        tmp_path / name for name in ("wide.csv", "huge.csv", "bomb.csv.gz", "sparse.xlsx")
    ]
    wide.write_text("y" + ",x" * 100_000 + "\n" + ("1" + ",1" * 100_000 + "\n") * 25)
    os.truncate(wide, 2**29)
    huge.touch()
    os.truncate(huge, 2**32)
    bomb.write_bytes(gzip.compress(b"1,2\n" * 2**20) * 750)  # 3 GB
    workbook = openpyxl.Workbook()
    for row in (["x", "y"], [1, 2]):
        workbook.active.append(row)
    workbook.active["XFD1048576"] = "note"
    workbook.save(sparse)
    output = subprocess.check_output([sys.executable, "-c", SCRIPT, *paths], cwd=ROOT, text=True)
    *messages, peak_kibibytes = output.splitlines()
    expected = ["100,001 columns", "the memory limit is", "decompresses to over", "(1, 2)"]
    for message, text in zip(messages, expected, strict=True):
        assert text in message
    assert int(peak_kibibytes) < 600 * 1024


def test_parquet_shape_is_checked_from_metadata(tmp_path, monkeypatch):
    pq.write_table(pa.table({"y": pa.nulls(10**6, pa.int8())}), tmp_path / "t.parquet")
    monkeypatch.setattr("harness.tabular.readers.limits.get_memory_limit", lambda: 10**6)
    with pytest.raises(HarnessError, match="1,000,000 rows and 1 columns"):
        write_and_read_file(tmp_path / "t.parquet")
