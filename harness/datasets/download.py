"""Download OpenML datasets and the authors' split files, with timeouts."""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pandas as pd
import pyarrow as pa
import requests
from rich.console import Console
from rich.progress import BarColumn, FileSizeColumn, Progress, TimeElapsedColumn

from harness.config import DownloadConfig
from harness.errors import HarnessError
from harness.tabular.readers.arff import ArffError, read_arff
from harness.tabular.readers.content import decode_text
from harness.tabular.readers.parquet import NON_FEATURES_KEY

CLIENT_SCRIPT = Path(__file__).with_name("openml_client.py")

_OFFLINE_MESSAGE = "offline=true disables downloads"
_POLL_INTERVAL_SECONDS = 0.1


class DownloadError(HarnessError):
    """A download failed or is disabled. The message is a clause that callers embed."""


class Downloader:
    """Downloads files. It caches a failure to reach OpenML, so that a run times out only once."""

    def __init__(self, config: DownloadConfig, offline: bool) -> None:
        self._config = config
        self._offline = offline
        self._openml_failure = _OFFLINE_MESSAGE if offline else None

    def download_authors_file(self, path: str) -> bytes:
        """Return the content of the file at `path` in the repository of the paper's authors."""
        if self._offline:
            raise DownloadError(_OFFLINE_MESSAGE)
        url = f"{self._config.splits_url}/{path}"
        try:
            response = requests.get(url, timeout=self._config.connect_seconds)
            response.raise_for_status()
        except requests.RequestException as error:
            raise DownloadError(f"{url} could not be downloaded") from error
        return response.content

    def download_openml_table(self, dataset_id: int) -> pd.DataFrame:
        """Return all columns of an OpenML dataset.

        `attrs` has its `name`, its default `target` and, under `NON_FEATURES_KEY`, the columns that
        OpenML flags as a row id or as ignored.
        """
        self._require_openml_connection()
        with tempfile.TemporaryDirectory() as directory:
            self._run_client(dataset_id, Path(directory))
            description = json.loads((Path(directory) / "description.json").read_text())
            try:
                table = _read_openml_file(Path(description["path"]))
            except (OSError, ArffError, pa.ArrowException) as error:
                raise DownloadError(f"OpenML dataset {dataset_id} is invalid ({error})") from error
        table.attrs = {
            "name": description["name"],
            "target": description["target"],
            NON_FEATURES_KEY: description["non_features"],
        }
        return table

    def _require_openml_connection(self) -> None:
        if self._openml_failure is None:
            try:
                requests.head(self._config.openml_server, timeout=self._config.connect_seconds)
            except requests.RequestException:
                self._openml_failure = "OpenML cannot be reached"
        if self._openml_failure:
            raise DownloadError(self._openml_failure)

    def _run_client(self, dataset_id: int, directory: Path) -> None:
        """Run `CLIENT_SCRIPT` in a subprocess that writes only to `directory`."""
        command = [sys.executable, "-P", str(CLIENT_SCRIPT)]
        command += [self._config.openml_server, str(dataset_id), str(directory)]
        environment = os.environ | {
            "OPENML_CACHE_DIR": str(directory),
            "XDG_CONFIG_HOME": str(directory),
        }
        log_path = directory / "client.log"
        with log_path.open("wb") as log_file:
            client = subprocess.Popen(command, env=environment, stdout=log_file, stderr=log_file)
        try:
            self._wait_for_client(client, f"Downloading OpenML dataset {dataset_id}", directory)
        finally:
            client.kill()
            client.wait()
        if client.returncode:
            last_line = log_path.read_text(errors="replace").strip().rpartition("\n")[2][:300]
            raise DownloadError(f"the download of OpenML dataset {dataset_id} failed ({last_line})")

    def _wait_for_client(
        self, client: subprocess.Popen[bytes], description: str, directory: Path
    ) -> None:
        """Show the size of `directory` as progress until `client` exits or times out."""
        timeout_seconds = self._config.deadline_seconds
        deadline = time.monotonic() + timeout_seconds
        columns = ("{task.description}", BarColumn(), FileSizeColumn(), TimeElapsedColumn())
        with Progress(*columns, console=Console(stderr=True), transient=True) as progress:
            task_id = progress.add_task(description, total=None)
            while client.poll() is None:
                if time.monotonic() > deadline:
                    raise DownloadError(
                        f"the OpenML download timed out after {timeout_seconds:g} s "
                        "(download.deadline_seconds sets the timeout)"
                    )
                with suppress(FileNotFoundError):  # the client renames files while it runs
                    n_bytes = sum(path.stat().st_size for path in directory.rglob("*"))
                    progress.update(task_id, completed=n_bytes)
                time.sleep(_POLL_INTERVAL_SECONDS)


def _read_openml_file(path: Path) -> pd.DataFrame:
    if path.suffix == ".arff":
        return read_arff(decode_text(path.read_bytes(), None, []), [])
    return pd.read_parquet(path)
