"""A row's label enters neither its ordered statistic nor the model that gives its gradient."""

import numba
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.boosting import OrderedBoostingClassifier
from harness.boosting.features.combination_cache import request_statistics
from harness.boosting.features.feature_matrix import compute_requested_statistics
from harness.boosting.features.permutations import RowSubsets
from harness.boosting.model.oblivious_tree import SPLIT_DTYPE
from harness.boosting.runtime.threads import run_parallel_region
from harness.boosting.training.leaf_estimation import add_tree_to_models
from harness.boosting.training.supporting_models import update_derivatives
from tests.boosting.samples import create_paper_booster, make_mixed_table

N_ROWS = 120
limit_examples = settings(max_examples=20, deadline=None, derandomize=True, database=None)


@numba.njit
def add_fixed_trees(context, features, scratch, models, splits):
    """Compute all single-feature statistics, then add trees with the given splits."""
    for slot in range(len(features.n_categories)):
        for permutation in range(len(features.bins)):
            request_statistics(features.cache, slot, permutation)
    compute_requested_statistics(context, features, scratch)
    for block in range(len(models.blocks)):
        update_derivatives(models, block)
    for tree in range(len(splits)):
        add_tree_to_models(context, models, features.bins, splits[tree], 0.5)


def create_booster_with_trees(X, y, splits, **overrides):
    booster = create_paper_booster(X, y, 2, max_combination_size=1, **overrides).booster
    grower, models = booster.state.grower, booster.state.models
    run_parallel_region(1, add_fixed_trees, grower.features, grower.scratch, models, splits)
    return booster


def create_boosters_differing_in_label(seed, row, **overrides):
    """Return two boosters with equal permutations and splits; the second has `y[row]` flipped."""
    X, y = make_mixed_table(N_ROWS, seed=seed)
    rng, splits = np.random.default_rng(seed), np.zeros((6, 2), SPLIT_DTYPE)
    splits["feature"] = rng.integers(3 + 3 * 4, size=(6, 2))  # 3 static, 3 with 4 statistics each
    splits["low"], splits["high"] = rng.integers(1, 10, size=(6, 2)), 255
    flipped = y ^ (np.arange(N_ROWS) == row)
    return [create_booster_with_trees(X, labels, splits, **overrides) for labels in (y, flipped)]


def find_positions(booster, row):
    return np.argmax(booster.permutations.orders == row, axis=1)


@limit_examples
@given(st.integers(0, 999), st.integers(0, N_ROWS - 1), st.sampled_from(["paper", "adaptive"]))
def test_label_affects_only_statistics_of_later_rows(seed, row, grid):
    X, y = make_mixed_table(N_ROWS, seed=seed)
    # Swapping two labels preserves the mean, which is the adaptive grid's prior.
    other_row = np.flatnonzero(y != y[row])[seed % 5]
    boosters = [
        create_booster_with_trees(X, labels, np.zeros((0, 1), SPLIT_DTYPE), statistic_grid=grid)
        for labels in (y, y ^ np.isin(np.arange(N_ROWS), [row, other_row]))
    ]
    original, swapped = (booster.state.grower.features.bins for booster in boosters)
    positions = np.minimum(*(find_positions(boosters[0], index) for index in (row, other_row)))
    for permutation, position in enumerate(positions):
        prefix = np.s_[permutation, :, : position + 1]
        np.testing.assert_array_equal(original[prefix], swapped[prefix])
    assert not np.array_equal(original, swapped)


def test_greedy_statistic_depends_on_own_label():
    row_bins = [
        booster.state.grower.features.bins[0, :, find_positions(booster, 7)[0]]
        for booster in create_boosters_differing_in_label(0, 7, target_statistic="greedy")
    ]
    assert not np.array_equal(*row_bins)


def get_gradient_scores(booster, row):
    """Return, per learning permutation, the row's score that the split search differentiates."""
    models, positions = booster.state.models, find_positions(booster, row)
    is_ordered = booster.state.grower.sample.segments_per_model == 2
    return [
        models.scores[0, block["offset"] + positions[block["permutation"]] - block["start"]]
        for block in models.blocks
        if block["permutation"] > 0
        and block["is_prefix"] != is_ordered
        and block["start"] <= positions[block["permutation"]] < block["stop"]
    ]


@limit_examples
@given(st.integers(0, 999), st.integers(0, N_ROWS - 1), st.sampled_from([1, 3]))
def test_ordered_supporting_model_excludes_own_label(seed, row, leaf_steps):
    original, flipped = create_boosters_differing_in_label(seed, row, leaf_steps=leaf_steps)
    assert get_gradient_scores(original, row) == get_gradient_scores(flipped, row) != []


def test_plain_supporting_model_depends_on_own_label():
    original, flipped = create_boosters_differing_in_label(0, 7, boosting="plain")
    assert all(np.not_equal(get_gradient_scores(original, 7), get_gradient_scores(flipped, 7)))


@pytest.mark.parametrize("boosting", ["ordered", "plain"])
def test_validation_labels_do_not_affect_splits(boosting):
    X, y = make_mixed_table(300)
    subsets = RowSubsets(np.arange(200), np.arange(200, 300), np.arange(0))
    original, flipped = (
        create_paper_booster(X, labels, 2, subsets=subsets, boosting=boosting).booster.grow_trees(
            10
        )
        for labels in (y, np.r_[y[:200], 1 - y[200:]])
    )
    np.testing.assert_array_equal(original.splits, flipped.splits)


def test_eval_set_does_not_affect_model_without_early_stopping():
    (X, y), eval_set = make_mixed_table(300), make_mixed_table(100, seed=1)
    expected = OrderedBoostingClassifier().fit(X, y).predict_proba(X)
    model = OrderedBoostingClassifier().fit(X, y, eval_set=eval_set)
    np.testing.assert_array_equal(model.predict_proba(X), expected)
    assert len(model.eval_losses_) == model.n_estimators_


@pytest.mark.parametrize("statistic", ["greedy", "ordered", "holdout"])
def test_only_greedy_statistic_memorizes_unique_id(statistic):
    y = np.random.default_rng(0).integers(2, size=2000)
    X = pd.DataFrame({"id": pd.Categorical(np.arange(2000))})
    model = OrderedBoostingClassifier(n_estimators=50, target_statistic=statistic).fit(X, y)
    assert (model.score(X, y) > 0.6) == (statistic == "greedy")
