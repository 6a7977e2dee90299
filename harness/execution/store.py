"""The result store: one NumPy archive per key, written atomically.

The member names and JSON keys in this module are the stored format (see docs/long-runs.md).
"""

import hashlib
import io
import json
import math
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from harness.errors import HarnessError
from harness.execution.result import FitResult
from harness.utils.archives import read_array, serialize_arrays
from harness.utils.files import write_output_file

FORMAT_VERSION = 1
METADATA_MEMBER = "facts"
DIGEST_KEY = "digest"  # optional in format 1
_FIT_ARRAYS = ("predictions", "targets", "validation_losses")
_FIT_METADATA_TYPES: dict[str, tuple[type, ...]] = {
    "n_trees": (int, type(None)),
    **dict.fromkeys(("n_train_rows", "peak_memory_bytes", "model_bytes"), (int,)),
    **dict.fromkeys(("fit_seconds", "predict_seconds"), (int, float)),
    **dict.fromkeys(("settings", "resolved_settings", "versions"), (dict,)),
}


class ResultStore:
    """A directory of entries, each of which holds JSON metadata and optional named arrays."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory

    def get_path(self, key: str) -> Path:
        """Return the path of the archive for `key`, whether or not it exists."""
        return self.directory / key[:2] / f"{key}.npz"

    def put(self, key: str, result: FitResult) -> None:
        """Store the result of a fit."""
        metadata = {
            "n_trees": result.n_trees,
            "n_train_rows": result.n_train_rows,
            "fit_seconds": result.fit_seconds,
            "predict_seconds": result.predict_seconds,
            "peak_memory_bytes": result.peak_memory_bytes,
            "model_bytes": result.model_bytes,
            "settings": result.settings,
            "resolved_settings": result.resolved_settings,
            "versions": result.versions,
        }
        arrays = {
            "predictions": result.predictions,
            "targets": result.targets,
            "validation_losses": result.validation_losses,
        }
        self.write(key, metadata, **arrays)

    def get(self, key: str) -> FitResult | None:
        """Return the result of a fit, or None if its entry is missing or corrupt."""
        entry = self.read(key)
        if entry is None or not _is_valid_fit(entry):
            return None
        return FitResult(
            predictions=entry["predictions"],
            targets=entry["targets"],
            validation_losses=entry["validation_losses"],
            n_trees=entry["n_trees"],
            n_train_rows=entry["n_train_rows"],
            fit_seconds=entry["fit_seconds"],
            predict_seconds=entry["predict_seconds"],
            peak_memory_bytes=entry["peak_memory_bytes"],
            model_bytes=entry["model_bytes"],
            settings=entry["settings"],
            resolved_settings=entry["resolved_settings"],
            versions=entry["versions"],
        )

    def write(self, key: str, metadata: dict[str, Any], **arrays: np.ndarray) -> None:
        """Store an entry. Values in `metadata` that JSON cannot represent become strings."""
        metadata = json.loads(json.dumps({"format": FORMAT_VERSION} | metadata, default=str))
        text = json.dumps(metadata | {DIGEST_KEY: _compute_digest(metadata, arrays)})
        members = {METADATA_MEMBER: np.frombuffer(text.encode(), np.uint8)} | arrays
        write_output_file(self.get_path(key), serialize_arrays(members))

    def read(self, key: str) -> dict[str, Any] | None:
        """Return an entry's metadata and arrays, or None if it is missing, corrupt or edited."""
        path = self.get_path(key)
        try:
            with zipfile.ZipFile(io.BytesIO(path.read_bytes())) as archive:
                metadata = dict(json.loads(read_array(archive, METADATA_MEMBER).tobytes()))
                require_known_format(metadata["format"], FORMAT_VERSION, path)
                names = {name.removesuffix(".npy") for name in archive.namelist()}
                arrays = {name: read_array(archive, name) for name in names - {METADATA_MEMBER}}
        except (
            OSError,
            ValueError,
            KeyError,
            TypeError,
            OverflowError,
            RuntimeError,  # raised by zipfile for corrupt flag bits
            zipfile.BadZipFile,
        ):
            return None
        if metadata.pop(DIGEST_KEY, None) not in (None, _compute_digest(metadata, arrays)):
            return None
        del metadata["format"]
        return metadata | arrays


def _compute_digest(metadata: dict[str, Any], arrays: dict[str, np.ndarray]) -> str:
    """Return a hash that detects an edit, after which the archive's checksums are valid again."""
    digest = hashlib.sha256(json.dumps(metadata).encode())
    for name, array in sorted(arrays.items()):
        digest.update(f"{name} {array.dtype.str} {array.shape}".encode())
        digest.update(array.tobytes())
    return digest.hexdigest()[:32]


def _is_valid_fit(entry: dict[str, Any]) -> bool:
    """Return whether `entry` has every field of a fit, with valid types, shapes and values."""
    for name, types in _FIT_METADATA_TYPES.items():
        if name not in entry or type(value := entry[name]) not in types:
            return False
        if isinstance(value, int | float) and not 0 <= value < math.inf:
            return False
    if not all(isinstance(entry.get(name), np.ndarray) for name in _FIT_ARRAYS):
        return False
    predictions, targets, validation_losses = (entry[name] for name in _FIT_ARRAYS)
    return bool(
        all(entry[name].dtype.kind in "biuf" for name in _FIT_ARRAYS)
        and targets.ndim == validation_losses.ndim == 1
        and predictions.ndim in (1, 2)
        and len(predictions) == len(targets)
        and np.isfinite(predictions).all()
        and np.isfinite(targets).all()
    )


def require_known_format(format_version: int, max_format_version: int, path: Path) -> None:
    """Raise `HarnessError` if the file at `path` has a format newer than `max_format_version`."""
    if format_version > max_format_version:
        raise HarnessError(
            f"{path} was written by a newer release (format {format_version}; this release reads "
            f"up to {max_format_version}). Upgrade, or choose another out_dir."
        )
