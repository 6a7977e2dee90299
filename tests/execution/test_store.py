"""The store's format, against the samples in tests/released/format_1/. Never rewrite those."""

import json

import numpy as np
import pytest

from harness.errors import HarnessError
from harness.execution.store import DIGEST_KEY, FORMAT_VERSION, METADATA_MEMBER, ResultStore
from tests.released.cases import SAMPLES

SAMPLE_STORE = ResultStore(SAMPLES / "store")
FIT_KEY = "00-a-fit"


def read_members(path):
    with np.load(path) as archive:
        members = {name: (array.dtype, array.tobytes()) for name, array in archive.items()}
    metadata = json.loads(members[METADATA_MEMBER][1])
    metadata.pop(DIGEST_KEY, None)
    return members | {METADATA_MEMBER: metadata}


def copy_with_edits(source, destination, edits):
    """Write the entry at `source` to `destination` with valid checksums and `edits` applied."""
    with np.load(source) as archive:
        members = dict(archive)
    metadata = json.loads(members.pop(METADATA_MEMBER).tobytes())
    for name, value in edits.items():
        (members if name in members else metadata)[name] = value
    destination.parent.mkdir(exist_ok=True)
    np.savez(destination, facts=np.frombuffer(json.dumps(metadata).encode(), np.uint8), **members)


def test_format_1_result_is_readable():
    result = SAMPLE_STORE.get(FIT_KEY)
    assert result.predictions.tolist() == [0.25, 0.875]
    assert result.targets.tolist() == [0, 1]
    assert result.validation_losses.tolist() == [0.5, 0.375]
    assert (result.n_trees, result.fit_seconds, result.settings) == (2, 1.5, {"depth": 6})


def test_result_is_written_in_format_1(tmp_path):
    store = ResultStore(tmp_path)
    store.put(FIT_KEY, SAMPLE_STORE.get(FIT_KEY))
    assert read_members(store.get_path(FIT_KEY)) == read_members(SAMPLE_STORE.get_path(FIT_KEY))


def test_newer_format_is_rejected(tmp_path):
    ResultStore(tmp_path).write(FIT_KEY, {"format": FORMAT_VERSION + 1})
    with pytest.raises(HarnessError, match="newer release"):
        ResultStore(tmp_path).get(FIT_KEY)


def test_corrupt_byte_never_gives_wrong_result(tmp_path):
    content, store = SAMPLE_STORE.get_path(FIT_KEY).read_bytes(), ResultStore(tmp_path)
    expected = repr(SAMPLE_STORE.get(FIT_KEY))
    store.get_path(FIT_KEY).parent.mkdir()
    for index in range(len(content)):
        corrupt_content = bytearray(content)
        corrupt_content[index] ^= 0x55
        store.get_path(FIT_KEY).write_bytes(corrupt_content)
        assert repr(store.get(FIT_KEY)) in ("None", expected)


@pytest.mark.parametrize(
    "edits",
    [
        {"predictions": ["a", "b"]},
        {"predictions": [0.5]},
        {"predictions": [0.5, np.nan]},
        {"targets": 1},
        {"fit_seconds": "slow"},
        {"fit_seconds": np.nan},
        {"n_trees": -1},
        {"settings": None},
        {"format": "1"},
    ],
    ids=str,
)
def test_entry_with_invalid_content_is_cache_miss(tmp_path, edits):
    store = ResultStore(tmp_path)
    copy_with_edits(SAMPLE_STORE.get_path(FIT_KEY), store.get_path(FIT_KEY), edits)
    assert store.get(FIT_KEY) is None


@pytest.mark.parametrize("edits", [{}, {"predictions": [0.0, 1.0]}, {"n_trees": 3}], ids=str)
def test_digest_detects_plausible_edit(tmp_path, edits):
    store = ResultStore(tmp_path)
    store.put(FIT_KEY, SAMPLE_STORE.get(FIT_KEY))
    copy_with_edits(store.get_path(FIT_KEY), store.get_path(FIT_KEY), edits)
    assert (store.get(FIT_KEY) is None) == bool(edits)
