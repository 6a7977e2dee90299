"""The on-disk cache of prepared tables, stored as Parquet with page checksums."""

import hashlib
import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from harness.config import DatasetSpec
from harness.datasets.preparation import PreparedTable
from harness.utils.files import write_output_file

CACHE_FORMAT_VERSION = 1
LABEL_COLUMN = "__label__"
# The fields of `DatasetSpec` that determine the contents of a prepared table.
CACHE_KEY_FIELDS = {
    *("files", "reader", "openml", "target", "positive", "head", "missing", "drop", "dates"),
    *("categorical", "numeric", "rows", "columns", "positives"),
}


class CorruptCacheError(Exception):
    """A cache file exists, but is unreadable, fails its checksums or has invalid content."""


def get_cache_path(cache_dir: Path, name: str, spec: DatasetSpec) -> Path:
    """Return the cache file of dataset `name`. Its name includes a hash of `CACHE_KEY_FIELDS`."""
    cache_key = f"{CACHE_FORMAT_VERSION} {spec.model_dump_json(include=CACHE_KEY_FIELDS)}"
    return cache_dir / f"{name}-{hashlib.sha256(cache_key.encode()).hexdigest()[:8]}.parquet"


def compute_file_signature(raw_paths: list[Path]) -> str | None:
    """Return the sizes and modification times of `raw_paths`, or None if there are no paths."""
    file_stats = [path.stat() for path in raw_paths]
    return " ".join(f"{stat.st_size}:{stat.st_mtime_ns}" for stat in file_stats) or None


def read_cached_table(
    path: Path, spec: DatasetSpec, file_signature: str | None
) -> PreparedTable | None:
    """Return the table cached at `path`, or None if there is none or it is stale.

    It is stale if `file_signature` is not None and differs from the stored signature.
    """
    if not path.exists():
        return None
    try:
        table = pq.read_table(path, page_checksum_verification=True)
        origin = json.loads(table.schema.metadata[b"origin"])
        features = table.to_pandas()
        labels = features.pop(LABEL_COLUMN).to_numpy()
        prepared = PreparedTable(features, labels, origin["source"])
        if file_signature not in (None, origin["raw_stamp"]):
            return None
        _validate_table(prepared, spec, origin.get("digest"))
    except (OSError, ValueError, KeyError, TypeError, pa.ArrowException) as error:
        raise CorruptCacheError(f"the cached copy {path} is corrupt") from error
    return prepared


def write_cached_table(path: Path, prepared: PreparedTable, file_signature: str | None) -> None:
    """Write `prepared` to `path` atomically, with the `file_signature` of its raw files."""
    table = pa.Table.from_pandas(prepared.features)
    table = table.append_column(LABEL_COLUMN, pa.array(prepared.labels))
    origin = json.dumps(
        {
            "source": prepared.source,
            "raw_stamp": file_signature,
            "digest": _compute_digest(prepared),
        }
    )
    buffer = io.BytesIO()
    pq.write_table(
        table.replace_schema_metadata({"origin": origin}), buffer, write_page_checksum=True
    )
    write_output_file(path, buffer.getvalue())


def _validate_table(table: PreparedTable, spec: DatasetSpec, digest: str | None) -> None:
    """Raise `ValueError` unless `prepare_table` could return `table`, and it matches `digest`."""
    features, labels, source = table
    is_valid = (
        isinstance(source, str)
        and labels.dtype == np.int64
        and np.unique(labels).tolist() == [0, 1]
        and spec.rows in (None, len(labels))
        and spec.positives in (None, labels.sum())
        and features.shape[1] >= (spec.columns or 1)
        and all(dtype == "category" or dtype.kind == "f" for dtype in features.dtypes)
        and digest in (None, _compute_digest(table))  # format 1 does not require a digest
    )
    if not is_valid:
        raise ValueError("the table is not the one that was cached")


def _compute_digest(table: PreparedTable) -> str:
    """Return a hash that detects an edit, or damage to the footer, which has no checksum."""
    digest = hashlib.sha256(table.labels.tobytes())
    for name, column in table.features.items():
        digest.update(str(name).encode())
        digest.update(pd.util.hash_pandas_object(column, index=False).to_numpy().tobytes())
    return digest.hexdigest()[:32]
