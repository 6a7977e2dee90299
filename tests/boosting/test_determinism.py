"""The model does not depend on threads, cache sizes or concurrent fits."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from harness.boosting import (
    PAPER_SETTINGS,
    OrderedBoostingClassifier,
    OrderedBoostingRegressor,
    compile_kernels,
)
from harness.boosting.runtime import thread_pool
from harness.boosting.training.boosting_loop import run_boosting
from tests.boosting.samples import make_mixed_table

PARAMETER_SETS = {
    "paper, ordered": PAPER_SETTINGS | {"n_estimators": 15, "leaf_steps": 2},
    "paper, plain": PAPER_SETTINGS | {"n_estimators": 15, "boosting": "plain"},
    "holdout": PAPER_SETTINGS | {"n_estimators": 15, "target_statistic": "holdout"},
    "fixed rounds": {"n_estimators": 30},
    "cross-validated rounds": {"learning_rate": 0.5},
}


def fit_and_predict(n_classes, n_rows, **parameters):
    X, y = make_mixed_table(n_rows, n_classes)
    for seed in range(4):  # enough combinations to overflow a small cache
        X[f"extra {seed}"] = make_mixed_table(n_rows, seed=seed + 1)[0]["b"]
    if n_classes == 0:
        return OrderedBoostingRegressor(**parameters).fit(X, y).predict(X)
    return OrderedBoostingClassifier(**parameters).fit(X, y).predict_proba(X)


@pytest.mark.parametrize("n_classes", [0, 2, 3])
@pytest.mark.parametrize("name", PARAMETER_SETS)
def test_model_is_independent_of_thread_count(name, n_classes, monkeypatch):
    monkeypatch.setattr(thread_pool, "_count_usable_cpus", lambda: 3)
    monkeypatch.setattr(thread_pool, "_find_openmp_runtimes", list)
    serial, two_threads, three_threads = (
        fit_and_predict(n_classes, 3000, n_jobs=n, **PARAMETER_SETS[name]) for n in (1, 2, 3)
    )
    np.testing.assert_array_equal(serial, two_threads)
    np.testing.assert_array_equal(serial, three_threads)


@pytest.mark.parametrize("name", PARAMETER_SETS)
def test_model_is_independent_of_cache_size(name):
    parameters = PARAMETER_SETS[name] | {"max_depth": 4}
    np.testing.assert_array_equal(
        fit_and_predict(2, 1000, **parameters),
        fit_and_predict(2, 1000, cache_megabytes=0, **parameters),
    )


def test_concurrent_fits_match_sequential_fits():
    def predict_with_seed(seed):
        return fit_and_predict(2, 3000, n_estimators=30, n_jobs=2, random_state=seed)

    with ThreadPoolExecutor(2) as pool:
        concurrent = list(pool.map(predict_with_seed, (0, 1)))
    np.testing.assert_array_equal(concurrent, [predict_with_seed(0), predict_with_seed(1)])
    assert not np.array_equal(*concurrent)


def test_parameter_types_share_one_compiled_signature():
    compile_kernels()
    integer_values = {
        "learning_rate": 1,
        "l2_regularization": 2,
        "subsample": 1,
        "random_strength": 0,
    }
    fit_and_predict(0, 100, n_estimators=np.int32(2), max_depth=np.int16(3), **integer_values)
    OrderedBoostingClassifier(n_estimators=2).fit([[1], [2]], [0, 1])
    assert len(run_boosting.signatures) == 1
