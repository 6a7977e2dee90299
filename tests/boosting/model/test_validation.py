"""A saved model that was edited, with valid checksums, is rejected by the array's name."""

import json

import numpy as np
import pytest

from harness.boosting import OrderedBoostingClassifier
from tests.released import cases


@pytest.fixture(scope="module")
def arrays(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model"
    train = cases.read_table()[0]
    model = OrderedBoostingClassifier(n_estimators=20)
    model.fit(cases.select_features(train), train["binary"]).save(path)
    with np.load(path) as archive:
        return dict(archive)


def load_arrays(arrays, directory):
    np.savez(directory / "edited.npz", **arrays)
    return OrderedBoostingClassifier.load(directory / "edited.npz")


@pytest.mark.parametrize(
    "edit",
    [lambda array: array.astype(np.float16), lambda array: array[None]],
    ids=["dtype", "ndim"],
)
@pytest.mark.filterwarnings("ignore:overflow")
def test_every_array_is_checked_for_dtype_and_shape(arrays, edit, tmp_path):
    load_arrays(arrays, tmp_path)
    for name in arrays.keys() - {"header"}:
        with pytest.raises(ValueError, match=name):
            load_arrays(arrays | {name: edit(arrays[name])}, tmp_path)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[
            (name, np.nan)
            for name in ("leaf_values", "start", "layout_borders", "substitute_numbers")
        ],
        *[(name, -2) for name in ("members", "n_keys", "split_column", "offset_and_scale")],
        *[(name, 10**6) for name in ("layout_numeric", "layout_one_hot", "layout_categorical")],
        *[(name, 10**6) for name in ("layout_twins", "layout_twin_starts", "substitute_codes")],
        *[(name, 10**6) for name in ("members", "n_columns", "split_column")],
    ],
)
def test_value_out_of_range_is_rejected(arrays, name, value, tmp_path):
    with pytest.raises(ValueError, match=name):
        load_arrays(arrays | {name: np.full_like(arrays[name], value)}, tmp_path)


@pytest.mark.parametrize(
    "change",
    [
        {"classes": {"object": [1, 2, 3], "dtype": "<i8"}},
        {"facts": {"n_members_": 0}},
        {"schema": None},
        {"version": "1"},
        {"settings": {"no_such_parameter": 1}},
    ],
)
def test_inconsistent_header_is_rejected(arrays, change, tmp_path):
    header = json.loads(arrays["header"].tobytes())
    header |= {"facts": header["facts"] | change.get("facts", {})} if "facts" in change else change
    with pytest.raises(ValueError, match="is corrupt"):
        load_arrays(
            arrays | {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)}, tmp_path
        )
