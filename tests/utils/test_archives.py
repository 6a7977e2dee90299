import io
import tracemalloc
import zipfile

import numpy as np
import pytest

from harness.utils import archives
from harness.utils.archives import read_array, serialize_arrays


def test_shape_beyond_member_size_is_rejected_before_allocation():
    content, buffer = io.BytesIO(), io.BytesIO()
    header = {"descr": "<f8", "fortran_order": False, "shape": (10**12,)}
    np.lib.format.write_array_header_1_0(content, header)
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("leaves.npy", content.getvalue() + bytes(8))
    with pytest.raises(ValueError, match=r"array leaves .* \(1000000000000,\) .* 8 bytes"):
        read_array(zipfile.ZipFile(buffer), "leaves")


def test_decompression_bomb_is_rejected_before_allocation():
    buffer = io.BytesIO()
    np.savez_compressed(buffer, header=[1], leaves=np.zeros(archives.MAX_UNCHECKED_BYTES, np.uint8))
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match="array leaves decompresses to"):
            read_array(zipfile.ZipFile(buffer), "header")
        assert tracemalloc.get_traced_memory()[1] < 2**20
    finally:
        tracemalloc.stop()


def test_highly_compressible_array_round_trips(monkeypatch):
    monkeypatch.setattr(archives, "MAX_UNCHECKED_BYTES", 1000)
    content = serialize_arrays({"constant": np.zeros(10**5)})
    assert read_array(zipfile.ZipFile(io.BytesIO(content)), "constant").shape == (10**5,)
