"""The engine's splits, leaf values and predictions equal those of the slow reference."""

import numpy as np
import pytest

from harness.boosting.features.layout import bin_static_features, encode_categorical_features
from harness.boosting.model.predictor import Predictor
from harness.boosting.model.unseen_values import NO_SUBSTITUTES
from harness.boosting.runtime.rng import BOOTSTRAP_STREAM, PERMUTATION_STREAM, derive_seed
from harness.boosting.training.ensemble_builder import EnsembleBuilder
from harness.boosting.tree.sampling import N_RANDOM_OFFSETS
from tests.boosting.reference import ReferenceBooster
from tests.boosting.samples import create_paper_booster, make_mixed_table

N_TREES = 5
N_TEST_ROWS = 30
CASES = {
    "binary": (2, {}),
    "regression": (0, {}),
    "multiclass": (3, {"max_combination_size": 2}),
    "second order": (2, {"split_score": "newton"}),
    "three Newton steps": (2, {"leaf_steps": 3}),
    "greedy": (2, {"target_statistic": "greedy"}),
    "leave one out": (2, {"target_statistic": "leave_one_out", "one_hot_max_size": 3}),
}


def get_random_draws(booster, round_index):
    """Return the permutation and the bootstrap weights (by row) that the engine drew."""
    grower, orders = booster.state.grower, booster.permutations.orders
    with np.errstate(over="ignore"):
        seed = derive_seed.py_func(grower.seed, round_index)
        draw = derive_seed.py_func(seed, PERMUTATION_STREAM)
        offset = derive_seed.py_func(seed, BOOTSTRAP_STREAM) % N_RANDOM_OFFSETS
    first = grower.first_learning_permutation
    permutation = first + draw % (len(orders) - first)
    return permutation, grower.sample.bootstrap_weights[offset + np.argsort(orders[permutation])]


def to_tuple(combination):
    return tuple(combination[combination >= 0].tolist())


def list_splits(trees, tree):
    splits = []
    for level, split in enumerate(trees.splits[tree, : trees.depths[tree]]):
        combination = to_tuple(trees.combination_features[tree, level])
        feature = (combination, int(split["statistic"])) if combination else int(split["feature"])
        splits.append((feature, split["low"], split["high"]))
    return splits


@pytest.mark.parametrize("boosting", ["ordered", "plain"])
@pytest.mark.parametrize("case", CASES)
def test_engine_matches_reference(boosting, case):
    n_classes, overrides = CASES[case]
    X, y = make_mixed_table(150, n_classes)
    schema, data, parameters, booster = create_paper_booster(
        X,
        y,
        n_classes,
        weights=np.random.default_rng(1).uniform(0.5, 2, len(y)),
        boosting=boosting,
        max_depth=3,
        learning_rate=0.4,
        n_permutations=2,
        random_strength=0,
        combination_penalty=0,
        **overrides,
    )
    trees = booster.grow_trees(N_TREES)
    reference = ReferenceBooster(data, booster.permutations.orders, parameters)

    X_test = make_mixed_table(N_TEST_ROWS, seed=1)[0]
    X_test.loc[:4, ["flag", "c"]] = "unseen"
    test_columns = schema.transform(X_test)
    test_codes = encode_categorical_features(data.layout, test_columns)
    test_bins = np.empty((len(data.static_bins), N_TEST_ROWS), np.uint8)
    bin_static_features(data.layout, test_columns, slice(0, None), test_bins, 1)
    expected_scores = np.zeros((data.loss.n_outputs, N_TEST_ROWS))

    assert (trees.depths == 3).all()
    for tree in range(N_TREES):
        splits, draws = list_splits(trees, tree), get_random_draws(booster, tree)
        for level, chosen in enumerate(splits):
            scores = {
                candidate: reference.score_splits([*splits[:level], candidate], *draws)
                for candidate in reference.list_candidates(splits[:level])
            }
            assert scores[chosen] == pytest.approx(max(scores.values()), rel=1e-4)
        leaf_values = reference.add_tree(splits)
        np.testing.assert_allclose(trees.leaf_values[tree], leaf_values, atol=1e-5)
        for row in range(N_TEST_ROWS):
            leaf = reference.find_test_leaf(splits, test_bins[:, row], test_codes[:, row])
            expected_scores[:, row] += leaf_values[:, leaf]

    ensemble = EnsembleBuilder(data, np.arange(0), NO_SUBSTITUTES, 1).build_ensemble(trees)
    test_scores = Predictor(ensemble).predict_scores(test_columns, 1)
    test_scores = data.target_scaling.standardize_values(test_scores)
    np.testing.assert_allclose(test_scores, expected_scores, atol=1e-4)
    if case == "binary":
        assert (trees.combination_features[:, :, 1] >= 0).any(), "expected a combination"


@pytest.mark.parametrize("seed", range(5))
def test_candidate_combinations_match_reference(seed):
    X, y = make_mixed_table(200, seed=seed)
    extra_columns = {f"d{i}": make_mixed_table(200, seed=9 + i)[0]["c"] for i in range(5)}
    X = X[["a", "b", "c"]].assign(**extra_columns)
    _, data, parameters, booster = create_paper_booster(X, y, 2, max_depth=4)
    reference = ReferenceBooster(data, booster.permutations.orders, parameters)
    candidates, cache = booster.state.grower.candidates, booster.state.grower.features.cache
    for _ in range(5):
        splits = list_splits(booster.grow_trees(1), 0)[:3]
        slots = candidates.records["slot"][: candidates.length[0]]
        expected = {feature[0] for feature, _, _ in reference.list_candidates(splits)}
        assert set(map(to_tuple, cache.combination_features[slots])) == expected
