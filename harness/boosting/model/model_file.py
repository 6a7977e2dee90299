"""The saved model file: a zip of NumPy arrays and a JSON header. Loading it runs no code."""

import json
import zipfile
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from harness.boosting.model import serialization
from harness.boosting.model.tree_ensemble import TreeEnsemble
from harness.boosting.runtime.array_types import FloatArray
from harness.tabular import Schema
from harness.utils.archives import read_array
from harness.utils.files import open_atomically

_FORMAT_NAME = "ordered-boosting-model"
# What the zip, NumPy and JSON readers raise on corrupt input, and decoding on an edited header.
_CORRUPTION_ERRORS = (
    zipfile.BadZipFile,
    LookupError,
    TypeError,
    AttributeError,
    ValueError,
    RuntimeError,
    OSError,
)


class FittedModel(NamedTuple):
    """The result of `fit`."""

    schema: Schema
    classes: np.ndarray | None  # None in regression
    ensemble: TreeEnsemble
    n_members: int
    learning_rate: float
    feature_importances: FloatArray
    eval_losses: FloatArray

    @property
    def estimator_type(self) -> str:
        return "regressor" if self.classes is None else "classifier"


def write_model_file(path: Path, model: FittedModel, parameters: dict[str, Any]) -> None:
    """Write `model` and the estimator's constructor `parameters` atomically."""
    header = {
        "format": _FORMAT_NAME,
        "version": serialization.FORMAT_VERSION,
        "estimator": model.estimator_type,
        "settings": _encode_parameters(parameters),
        "schema": model.schema.to_json(),
        "classes": None if model.classes is None else _encode_classes(model.classes),
        "facts": {
            "n_members_": model.n_members,
            "learning_rate_": model.learning_rate,
            "feature_importances_": model.feature_importances.tolist(),
            "eval_losses_": model.eval_losses.tolist(),
        },
    }
    arrays: dict[str, Any] = serialization.serialize_ensemble(model.ensemble)
    with open_atomically(path) as stream:
        np.savez(stream, header=np.frombuffer(json.dumps(header).encode(), np.uint8), **arrays)


def read_model_file(
    path: Path, parameter_names: Collection[str]
) -> tuple[FittedModel, dict[str, Any]]:
    """Return the model and the constructor parameters, or raise a ValueError with the cause."""
    with path.open("rb") as stream:
        try:
            with zipfile.ZipFile(stream) as archive:
                names = [name.removesuffix(".npy") for name in archive.namelist()]
                arrays = {name: read_array(archive, name) for name in names}
            header = json.loads(arrays["header"].tobytes())
            if header["format"] != _FORMAT_NAME:
                raise ValueError(f"its format is {header['format']!r}")
            serialization.check_format_version(header["version"], str(path))
            if unknown := header["settings"].keys() - parameter_names:
                raise ValueError(f"it has the unknown parameters {sorted(unknown)}")
            return _decode_model(header, arrays), _decode_parameters(header["settings"])
        except serialization.UnsupportedVersionError:
            raise
        except _CORRUPTION_ERRORS as error:
            raise ValueError(
                f"{path} is corrupt, or is not a saved model ({error}). Restore it or fit again."
            ) from None


def _decode_model(header: dict[str, Any], arrays: dict[str, np.ndarray]) -> FittedModel:
    schema, classes, metadata = (
        Schema.from_json(header["schema"]),
        header["classes"],
        header["facts"],
    )
    model = FittedModel(
        schema=schema,
        classes=None if classes is None else np.array(classes["object"], classes["dtype"]),
        ensemble=serialization.deserialize_ensemble(arrays, header["version"], schema),
        n_members=metadata["n_members_"],
        learning_rate=metadata["learning_rate_"],
        feature_importances=np.array(metadata["feature_importances_"], float),
        eval_losses=np.array(metadata["eval_losses_"], float),
    )
    _validate_header(model)
    return model


def _validate_header(model: FittedModel) -> None:
    """Raise a ValueError if a header field is inconsistent with the arrays."""
    n_trees, n_outputs, _ = model.ensemble.leaf_values.shape
    n_classes = None if model.classes is None else len(model.classes)
    if n_classes not in ((None, 2) if n_outputs == 1 else (n_outputs,)) or n_outputs == 2:
        raise ValueError(f"leaf_values has {n_outputs} outputs, but classes has length {n_classes}")
    if type(model.n_members) is not int or model.n_members < 1 or n_trees % model.n_members:
        raise ValueError(f"n_members_={model.n_members!r} does not divide the {n_trees} trees")
    if model.feature_importances.shape != (model.schema.n_columns,):
        raise ValueError(f"feature_importances_ has shape {model.feature_importances.shape}")


def _encode_classes(classes: np.ndarray) -> dict[str, Any]:
    values = classes.astype(str) if classes.dtype.kind in "MS" else classes
    return {"object": values.tolist(), "dtype": classes.dtype.str}


def _encode_parameters(parameters: dict[str, Any]) -> dict[str, Any]:
    """Convert to JSON values. A function or a RandomState is omitted."""
    encoded = {}
    for name, value in parameters.items():
        if isinstance(value, dict):  # as pairs, because JSON keys must be strings
            encoded[name] = {"items": _to_builtin(value.items())}
        elif not (callable(value) or isinstance(value, np.random.RandomState)):
            encoded[name] = _to_builtin(value)
    return encoded


def _decode_parameters(encoded: dict[str, Any]) -> dict[str, Any]:
    return {
        name: dict(value["items"]) if isinstance(value, dict) else value
        for name, value in encoded.items()
    }


def _to_builtin(value: Any) -> Any:
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [_to_builtin(item) for item in value]
    return value.item() if isinstance(value, np.generic) else value
