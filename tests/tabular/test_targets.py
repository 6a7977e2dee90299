"""Validation of class labels, regression targets and sample weights."""

import numpy as np
import pandas as pd
import pytest

from harness.tabular import (
    MAX_CLASSES,
    encode_class_labels,
    validate_regression_target,
    validate_sample_weight,
)

pytestmark = pytest.mark.filterwarnings("error")


def test_class_limit_is_enforced():
    labels = np.arange(MAX_CLASSES + 1)
    with pytest.raises(ValueError, match="limit is 1,000"):
        encode_class_labels(labels, labels)


@pytest.mark.parametrize(
    "labels",
    [["yes", "no"], [1, -1], [True, False], pd.array([True, False]), pd.Categorical(["b", "a"])],
)
def test_class_labels_keep_their_types(labels):
    classes, codes = encode_class_labels(labels, np.zeros((2, 1)))
    assert codes.tolist() == [1, 0]
    assert list(map(repr, classes[codes].tolist())) == list(map(repr, pd.Series(labels).tolist()))


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        (["a", None], "missing"),
        (["a", np.nan], "missing"),
        ([1, 1], "one class"),
        ([0.5, 1.5], "continuous"),
        ([0, 1, 0], "2 rows"),
    ],
)
def test_invalid_labels_are_rejected_with_cause(labels, cause):
    with pytest.raises(ValueError, match=cause):
        encode_class_labels(labels, np.zeros((2, 1)))


def test_evaluation_set_uses_training_classes():
    classes = np.array(["a", "b"])
    assert encode_class_labels(["b"], [[0]], classes)[1].tolist() == [1]
    with pytest.raises(ValueError, match="'z'"):
        encode_class_labels(["z"], [[0]], classes)


def test_mismatched_index_is_paired_by_position_with_warning():
    with pytest.warns(UserWarning, match="by position"):
        values = validate_regression_target(
            pd.Series([1, 2], index=[1, 0]), pd.DataFrame({"a": [0, 0]})
        )
    assert values.tolist() == [1, 2]


@pytest.mark.parametrize("weights", [[0, 0], [1, -1], [1, np.nan], [1], [[1, 1]], ["a", "b"]])
def test_invalid_sample_weight_is_rejected(weights):
    with pytest.raises(ValueError, match="sample_weight"):
        validate_sample_weight(weights, 2)
