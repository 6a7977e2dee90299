"""Fetch a prepared table from the embedded copy, the cache, the user's raw files or OpenML."""

import zipfile
import zlib
from pathlib import Path

import pandas as pd

from harness.config import Config, DatasetSpec
from harness.datasets.cache import (
    CorruptCacheError,
    compute_file_signature,
    get_cache_path,
    read_cached_table,
    write_cached_table,
)
from harness.datasets.download import Downloader, DownloadError
from harness.datasets.preparation import PreparedTable, prepare_table
from harness.datasets.raw_formats import read_raw_table
from harness.errors import HarnessError
from harness.utils.paths import EMBEDDED_DATA_DIR


class DatasetUnavailableError(HarnessError):
    """No source has the dataset. The message includes instructions to obtain it."""


def fetch_table(name: str, config: Config, downloader: Downloader) -> PreparedTable:
    """Return the prepared table of dataset `name`, and cache it unless it is the embedded copy."""
    spec = config.dataset[name]
    raw_paths = _find_raw_files(spec, config)
    if not raw_paths and spec.embedded:
        raw_table = pd.read_parquet(EMBEDDED_DATA_DIR / spec.embedded)
        return prepare_table(raw_table, spec, "embedded copy")

    cache_path = get_cache_path(config.dataset_cache_dir, name, spec)
    file_signature = compute_file_signature(raw_paths)
    failures = []
    try:
        if table := read_cached_table(cache_path, spec, file_signature):
            return table
    except CorruptCacheError as error:
        failures.append(str(error))

    try:
        if raw_paths:
            table = _load_from_files(spec, raw_paths)
        else:
            table = _load_from_openml(spec, downloader)
    except DownloadError as error:
        message = _format_unavailable_message(spec, [*failures, str(error)])
        raise DatasetUnavailableError(message) from error
    write_cached_table(cache_path, table, file_signature)
    return table


def _find_raw_files(spec: DatasetSpec, config: Config) -> list[Path]:
    """Return `spec.files` in `data_dir` or else `config_dir`, or [] if neither has all of them."""
    for directory in (config.data_dir, config.config_dir):
        if directory and all((directory / file).is_file() for file in spec.files):
            return [directory / file for file in spec.files]
    return []


def _load_from_files(spec: DatasetSpec, paths: list[Path]) -> PreparedTable:
    source = " and ".join(path.name for path in paths)
    try:
        return prepare_table(read_raw_table(spec, paths), spec, source)
    except (OSError, ValueError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        advice = (
            f"Replace it with {spec.download_instructions}"
            if spec.download_instructions
            else "Correct or replace it"
        )
        raise HarnessError(
            f"Cannot use {' and '.join(map(str, paths))} as {spec.label}: "
            f"{str(error).strip().rstrip('.')}. {advice}."
        ) from error


def _load_from_openml(spec: DatasetSpec, downloader: Downloader) -> PreparedTable:
    if spec.openml is None:
        raise DownloadError("its files were not found")
    # As in the paper, the columns that OpenML flags as ignored are features.
    raw_table = downloader.download_openml_table(spec.openml.id)
    openml_target = spec.openml.target or raw_table.attrs["target"]
    raw_table = raw_table.rename(columns={openml_target: spec.target})
    source = f"OpenML dataset {spec.openml.id}"
    try:
        return prepare_table(raw_table, spec, source)
    except ValueError as error:
        raise DownloadError(f"{source} is not the expected table: {error}") from error


def _format_unavailable_message(spec: DatasetSpec, failures: list[str]) -> str:
    instructions = []
    if spec.files:
        paths = " and ".join(f"DIR/{file}" for file in spec.files)
        description = spec.download_instructions or "it"
        instructions.append(f"save {description} as {paths} and pass data_dir=DIR")
    if spec.openml:
        instructions.append("run again online")
    message = f"{spec.label} is not available: {', and '.join(failures)}."
    if instructions:
        message += f" To get it, {', or '.join(instructions)}."
    return message
