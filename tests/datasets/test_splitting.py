"""Stratified splits, subsamples and validation splits."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.datasets.splitting import (
    make_stratified_split,
    make_validation_folds,
    make_validation_split,
    subsample_rows,
)
from tests.support import make_toy_dataset

DATASET = make_toy_dataset()
TRAIN_ROWS = DATASET.splits[0].train


@settings(derandomize=True, max_examples=50, deadline=None)
@given(
    st.lists(st.integers(0, 3), min_size=1, max_size=60), st.floats(0.05, 0.95), st.integers(0, 9)
)
def test_stratified_split_partitions_rows_and_trains_on_every_class(labels, test_fraction, seed):
    labels = np.array(labels)
    train, test = make_stratified_split(labels, test_fraction, seed)
    assert sorted([*train, *test]) == list(range(len(labels)))
    assert set(labels[train]) == set(labels)
    for label in set(labels):
        assert abs((labels[test] == label).sum() - test_fraction * (labels == label).sum()) <= 1


def test_smaller_subsample_is_subset_of_larger():
    small, large = (subsample_rows(DATASET, TRAIN_ROWS, n_rows, seed=1) for n_rows in (50, 200))
    assert set(small) < set(large) < set(TRAIN_ROWS)
    assert (len(small), len(large)) == (50, 200)


@pytest.mark.parametrize("fields", [{}, {"groups": np.arange(600) // 7}, {"time_ordered": True}])
def test_validation_splits_stay_in_training_set_and_respect_groups_and_time(fields):
    dataset = replace(DATASET, **fields)
    for train, validation in [
        make_validation_split(dataset, TRAIN_ROWS, 0.2, 0),
        *make_validation_folds(dataset, TRAIN_ROWS, 3, 0),
    ]:
        assert {*train, *validation} <= set(TRAIN_ROWS)
        assert not set(train) & set(validation)
        assert dataset.groups is None or not set(train // 7) & set(validation // 7)
        assert not dataset.time_ordered or train.max() < validation.min()


@pytest.mark.parametrize("n_groups", [1, 40])
def test_groups_take_precedence_over_time_if_there_are_enough(n_groups):
    dataset = replace(DATASET, groups=np.arange(600) % n_groups, time_ordered=True)
    for train, validation in [
        make_validation_split(dataset, TRAIN_ROWS, 0.2, 0),
        *make_validation_folds(dataset, TRAIN_ROWS, 3, 0),
    ]:
        assert (np.diff(train) > 0).all()
        if n_groups == 1:
            assert train.max() < validation.min()
        else:
            assert not set(train % n_groups) & set(validation % n_groups)
