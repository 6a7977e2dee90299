"""`fit(groups=...)`, and the internal folds."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.metrics import log_loss

from harness.boosting import OrderedBoostingClassifier
from harness.boosting.training.folds import make_stratified_folds
from tests.boosting.samples import create_paper_booster, make_mixed_table

DATA = create_paper_booster(*make_mixed_table(120), 2).data


def make_grouped_table(n_groups, seed):
    """Each group has one label, and two columns that identify it."""
    rng = np.random.default_rng(seed)
    groups, signal = np.repeat(np.arange(n_groups), 8), rng.normal(size=n_groups)
    X = pd.DataFrame({"signal": signal[groups], "height": rng.normal(size=n_groups)[groups]})
    X["customer"], X["noise"] = [f"{seed}-{group}" for group in groups], rng.random(len(groups))
    return X, (rng.random(n_groups) < expit(1.5 * signal))[groups], groups


@settings(max_examples=30, deadline=None, derandomize=True, database=None)
@given(st.integers(0, 999), st.integers(2, 60), st.integers(2, 10), st.booleans())
def test_folds_partition_rows_and_keep_groups_whole(seed, n_groups, n_folds, is_time_ordered):
    rng = np.random.default_rng(seed)
    groups = rng.permutation(np.arange(120) % n_groups)
    data = DATA._replace(groups=groups)
    folds = make_stratified_folds(data, np.arange(120), n_folds, is_time_ordered, rng)
    assert sorted(np.concatenate(folds)) == list(range(120))
    assert all(map(len, folds))
    assert sum(len(set(groups[fold])) for fold in folds) == n_groups


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("parameters", [{}, {"time_ordered": True}, {"boosting": "ordered"}])
def test_groups_are_not_memorized(parameters):
    (X, y, groups), (X_test, y_test, _) = make_grouped_table(300, 0), make_grouped_table(1000, 1)
    model = OrderedBoostingClassifier(**parameters).fit(X, y, groups=groups)
    assert log_loss(y_test, model.predict_proba(X_test)) < 0.6


def test_target_statistic_excludes_own_group():
    X, y, groups = make_grouped_table(300, 0)
    model = OrderedBoostingClassifier(n_estimators=50).fit(X[["customer"]], y, groups=groups)
    assert model.score(X[["customer"]], y) < 0.6


@pytest.mark.parametrize(("groups", "message"), [([1, 2], "shape"), ([1] * 60, "one distinct")])
def test_invalid_groups_are_rejected(groups, message):
    with pytest.raises(ValueError, match=f"groups has {message}"):
        OrderedBoostingClassifier().fit(*make_mixed_table(60), groups=groups)


def test_more_members_than_rows_share_folds():
    X, y = make_mixed_table(50)
    model = OrderedBoostingClassifier(n_members=64, max_depth=2).fit(X, y)
    assert np.isfinite(model.predict_proba(X)).all()
