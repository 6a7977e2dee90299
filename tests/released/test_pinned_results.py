"""The paper's algorithm and datasets give the results of release 0.1.0 (commit aca4b17)."""

import hashlib
import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

from harness.config import load_config
from harness.datasets.loading import load_datasets
from tests.released import cases
from tests.released.cases import SAMPLES
from tests.support import SHARED_DATA, needs_shared_data

EXPECTED = np.load(SAMPLES / "expected.npz")
SPLIT_DIGESTS = json.loads((SAMPLES / "splits.json").read_text())


@pytest.mark.parametrize("name", cases.PAPER_CASES)
def test_paper_settings_give_pinned_predictions(name):
    """The tolerance allows for processors whose vector width changes the rounding of sums."""
    model, X_test = cases.fit_case(name), cases.select_features(cases.read_table()[1])
    predictions = cases.predict_values(model, X_test, cases.ESTIMATOR_CASES[name][0])
    assert_allclose(predictions, EXPECTED[name], rtol=1e-4)
    assert_allclose(model.eval_losses_, EXPECTED[f"{name}.eval_losses"], rtol=1e-4)


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[] if name == "adult" else needs_shared_data)
        for name in SPLIT_DIGESTS
    ],
)
def test_paper_dataset_has_pinned_table_and_test_rows(name, tmp_path):
    overrides = ["offline=true", f"datasets=[{name}]", f"cache_dir={tmp_path}"]
    overrides += [] if name == "adult" else [f"data_dir={SHARED_DATA}"]
    [dataset] = load_datasets(load_config(overrides)).datasets
    test_rows = hashlib.sha256(dataset.splits[0].test.astype("<i8")).hexdigest()
    assert {"table": dataset.fingerprint, "test_rows": test_rows} == SPLIT_DIGESTS[name]
