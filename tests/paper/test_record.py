"""run.json keeps the keys of format 1, whatever the attributes behind them are named."""

import json
import shlex
import shutil

import pytest

from harness.cli import main
from harness.paper.record import UnavailableDatasetRecord, load_record, save_record
from tests.released.cases import SAMPLES


@pytest.fixture
def released_directory(tmp_path):
    shutil.unpack_archive(SAMPLES / "run.zip", tmp_path / "released")
    return tmp_path / "released"


def read_record(output_directory):
    return json.loads((output_directory / "results/sample/run.json").read_bytes())


def collect_key_paths(value, prefix=()):
    """Return the path of every key in the JSON `value`, ignoring list indices."""
    if isinstance(value, list):
        return {path for item in value for path in collect_key_paths(item, prefix)}
    paths = set()
    if isinstance(value, dict):
        for key, item in value.items():
            paths |= {(*prefix, key), *collect_key_paths(item, (*prefix, key))}
    return paths


def test_new_run_writes_same_keys_as_released_run(released_directory, tmp_path):
    released = read_record(released_directory)
    _, *arguments = shlex.split(released["provenance"]["command"])
    arguments.remove("config_dir=DIR")
    directories = [f"config_dir={released_directory / 'config'}", f"out_dir={tmp_path}"]
    assert main([*arguments, *directories, "executor.workers=0"]) == 0
    assert collect_key_paths(read_record(tmp_path)) == collect_key_paths(released)


def test_released_record_is_unchanged_by_load_and_save(released_directory, tmp_path):
    save_record(load_record(released_directory / "results/sample"), tmp_path / "results/sample")
    assert read_record(tmp_path) == read_record(released_directory)


def test_unavailable_dataset_keeps_released_keys():
    """The released sample has no unavailable dataset."""
    record = UnavailableDatasetRecord(label="Kick", download_instructions="Download it.")
    assert record.model_dump() == {"label": "Kick", "how_to_get": "Download it."}
