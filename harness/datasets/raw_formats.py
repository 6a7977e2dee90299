"""Readers for the raw files of the paper's datasets. `prepare_table` converts the strings."""

import bz2
import io
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_svmlight_file

from harness.config import DatasetSpec

ADULT_COLUMNS = [
    *("age", "workclass", "fnlwgt", "education", "education_num", "marital_status", "occupation"),
    *("relationship", "race", "sex", "capital_gain", "capital_loss", "hours_per_week"),
    *("native_country", "income"),
]
LIBSVM_CHUNK_ROWS = 2000


def read_raw_table(spec: DatasetSpec, paths: Sequence[Path]) -> pd.DataFrame:
    """Read `paths` into one frame, including the target, with the reader that `spec` names."""
    return _READERS[spec.reader](spec, paths)


def _read_string_columns(path: Path, **options: object) -> pd.DataFrame:
    return pd.read_csv(path, dtype=str, keep_default_na=False, skipinitialspace=True, **options)


def _read_csv(spec: DatasetSpec, paths: Sequence[Path]) -> pd.DataFrame:
    return pd.concat([_read_string_columns(path) for path in paths], ignore_index=True)


def _read_uci_adult(spec: DatasetSpec, paths: Sequence[Path]) -> pd.DataFrame:
    frames = [_read_string_columns(path, names=ADULT_COLUMNS, comment="|") for path in paths]
    table = pd.concat(frames, ignore_index=True)
    return table.assign(income=table["income"].str.removesuffix("."))


def _read_kdd2009(spec: DatasetSpec, paths: Sequence[Path]) -> pd.DataFrame:
    features_path, labels_path = paths
    labels = np.loadtxt(labels_path, dtype=int)
    return _read_string_columns(features_path, sep="\t").assign(**{spec.target: labels})


def _read_libsvm(spec: DatasetSpec, paths: Sequence[Path]) -> pd.DataFrame:
    """Read in chunks: Epsilon is dense, and one sparse matrix would need 3 times the memory."""
    feature_chunks, label_chunks = [], []
    for path in paths:
        with bz2.open(path) if path.suffix == ".bz2" else path.open("rb") as stream:
            while chunk := b"".join(islice(stream, LIBSVM_CHUNK_ROWS)):
                features, labels = load_svmlight_file(
                    io.BytesIO(chunk), n_features=spec.columns, dtype=np.float32, zero_based=False
                )
                feature_chunks.append(features.toarray())
                label_chunks.append(labels)
    table = pd.DataFrame(np.concatenate(feature_chunks), copy=False)
    table = table.rename(columns=lambda index: f"f{index + 1}")
    return table.assign(**{spec.target: np.concatenate(label_chunks)})


_READERS: dict[str, Callable[[DatasetSpec, Sequence[Path]], pd.DataFrame]] = {
    "csv": _read_csv,
    "uci_adult": _read_uci_adult,
    "kdd2009": _read_kdd2009,
    "libsvm": _read_libsvm,
}
