"""Resolve a table source of the form `openml:ID` to a cached Parquet file."""

import re
from pathlib import Path

import pandas as pd
import pyarrow as pa

from harness.config import Config
from harness.datasets.download import Downloader, DownloadError
from harness.errors import HarnessError
from harness.tabular.readers.parquet import NON_FEATURES_KEY
from harness.utils.files import write_output_file

OPENML_PREFIX = "openml:"


def fetch_openml_file(source: str, config: Config) -> Path:
    """Return the path of the Parquet file for `source`, and download it if it is not cached."""
    if not re.fullmatch(rf"{OPENML_PREFIX}[0-9]{{1,9}}", source):
        raise HarnessError(f"Cannot read '{source}'. Pass a numeric dataset id, as in openml:1590.")
    dataset_id = int(source.removeprefix(OPENML_PREFIX))
    path = config.dataset_cache_dir / f"openml-{dataset_id}.parquet"
    if not _is_valid_cache_file(path):
        try:
            table = Downloader(config.download, config.offline).download_openml_table(dataset_id)
        except DownloadError as error:
            raise HarnessError(
                f"Cannot download {source}: {error}. Run again online, or pass a file instead."
            ) from error
        write_output_file(path, table.to_parquet(write_page_checksum=True))
    return path


def _is_valid_cache_file(path: Path) -> bool:
    """Return whether `path` exists, passes its checksums, and records OpenML's column flags."""
    try:
        table = pd.read_parquet(path, page_checksum_verification=True)
    except OSError, ValueError, KeyError, TypeError, pa.ArrowException:
        return False
    return isinstance(table.attrs.get(NON_FEATURES_KEY), list)
