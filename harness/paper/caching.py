"""Caches of simulations and of written reports, kept in the result store beside the fits."""

import hashlib
import json
from collections.abc import Iterable
from typing import Any

from harness.config import Config
from harness.execution.fingerprint import get_package_version, hash_files
from harness.execution.store import ResultStore
from harness.paper.experiments import Experiment
from harness.paper.record import RunRecord
from harness.utils.paths import CONF_DIR, PACKAGE_DIR


def load_or_run_simulation(name: str, experiment: Experiment, store: ResultStore) -> Any:
    """Return `experiment.run_simulation()`, cached by its options, its source and NumPy version."""
    options = experiment.model_dump(mode="json")
    key = _compute_cache_key(name, options, experiment.source_hash, get_package_version("numpy"))
    if cached := store.read(key):
        return cached["simulation"]
    if (simulation := experiment.run_simulation()) is not None:
        store.write(key, {"simulation": simulation})
    return simulation


class ReportCache:
    """Tracks whether the output files are, byte for byte, those written for a run record."""

    def __init__(
        self, config: Config, experiments: Iterable[Experiment], store: ResultStore
    ) -> None:
        self._config = config
        self._source_hashes = [experiment.source_hash for experiment in experiments]
        self._store = store

    def is_current(self, record: RunRecord) -> bool:
        return self._store.read(self._compute_key(record)) is not None

    def mark_current(self, record: RunRecord) -> None:
        self._store.write(self._compute_key(record), {"report": self._config.name})

    def _compute_key(self, record: RunRecord) -> str:
        paths = [*self._config.report_dir.rglob("*"), *self._config.results_dir.rglob("*")]
        files = sorted(path for path in paths if path.is_file())
        record_without_date = record.model_dump_json(exclude={"provenance": {"date"}})
        file_names = [file.name for file in files]
        return _compute_cache_key(
            record_without_date, self._source_hashes, file_names, hash_files(files)
        )


def _compute_cache_key(*components: Any) -> str:
    """Return a hash of `components` and of the harness's source, templates and YAML files."""
    sources = [*PACKAGE_DIR.rglob("*.py"), *PACKAGE_DIR.rglob("*.typ"), *CONF_DIR.rglob("*.yaml")]
    text = json.dumps([hash_files(sorted(sources)), *components])
    return hashlib.sha256(text.encode()).hexdigest()[:32]
