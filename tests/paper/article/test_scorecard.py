"""The claims' verdicts, on synthetic results with known effects."""

from types import SimpleNamespace

import numpy as np
import pytest

from harness.config import load_config
from harness.config.published import load_published_data
from harness.paper.article.scorecard import evaluate_claim
from harness.paper.article.section import ExperimentSection
from harness.paper.claims.definitions import CLAIMS
from harness.paper.claims.rules import ClaimStatus
from harness.paper.experiments import ExperimentResults, Planner
from harness.paper.experiments.registry import create_experiment
from harness.paper.record import ExperimentRecord, FitRecord
from harness.paper.run import create_run_record
from tests.support import make_toy_dataset

CONFIG = load_config()
REPRODUCED, PARTLY_REPRODUCED, NOT_REPRODUCED, NOT_TESTED = ClaimStatus
RARE_FRACTIONS = {"adult": 0.0, "amazon": 0.4}


def evaluate_claims(experiment, changes, **run_fields):
    """Return the status of each claim of `experiment`.

    `changes` gives the percent change of loss and time, by dataset and (model, variant).
    """
    rng = np.random.default_rng(0)
    fits, store = [], {}
    for dataset, variants in changes.items():
        for (model, variant), change in variants.items():
            for seed in range(3):
                key = str(len(store))
                noise = rng.normal(1, 0.002, size=500)
                store[key] = SimpleNamespace(
                    targets=np.ones(500, dtype=int),
                    predictions=np.exp(-0.3 * (1 + change / 100) * noise),
                    fit_seconds=(1 + change / 100) * noise[0],
                    n_trees=int(variant.split()[-1]) if experiment == "running_time" else 1,
                )
                fits.append(
                    FitRecord(dataset=dataset, model=model, variant=variant, seed=seed, key=key)
                )
    datasets = {
        name: make_toy_dataset(name=name).info.model_copy(
            update={"rare_fraction": RARE_FRACTIONS.get(name, 0.01)}
        )
        for name in changes
    }
    run = create_run_record(CONFIG, Planner(CONFIG), [])
    run = run.model_copy(update={"datasets": datasets} | run_fields)
    record = ExperimentRecord(options=CONFIG.experiment[experiment], fits=fits)
    results = ExperimentResults(run, record, store)
    section = ExperimentSection(experiment, create_experiment(experiment, record.options), results)
    claims = [claim for claim in CLAIMS if claim.experiment_name == experiment]
    return [evaluate_claim(claim, run, {experiment: section}).status for claim in claims]


def make_baseline_changes(**changes):
    return {
        name: {("catboost", ""): 0, ("lightgbm", ""): change, ("xgboost", ""): change}
        for name, change in changes.items()
    }


def make_variant_changes(values, datasets=("adult", "amazon", "kick")):
    return {
        name: {("ours", str(value)): change for value, change in values.items()}
        for name in datasets
    }


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        (make_baseline_changes(adult=2.4, amazon=17), [REPRODUCED, REPRODUCED, REPRODUCED]),
        (
            make_baseline_changes(adult=-1, amazon=5),
            [PARTLY_REPRODUCED, PARTLY_REPRODUCED, PARTLY_REPRODUCED],
        ),
        (
            make_baseline_changes(adult=-1, amazon=-5),
            [NOT_REPRODUCED, NOT_REPRODUCED, NOT_REPRODUCED],
        ),
        (make_baseline_changes(adult=2.4), [REPRODUCED, NOT_TESTED, REPRODUCED]),
        (
            make_baseline_changes(adult=2.4, kick=3, churn=-0.1),
            [PARTLY_REPRODUCED, NOT_TESTED, REPRODUCED],
        ),
        (make_baseline_changes(click_small=5), [NOT_TESTED] * 3),
    ],
)
def test_baseline_claims_follow_measured_changes(changes, expected):
    assert evaluate_claims("baselines", changes) == expected


def test_claims_are_not_tested_when_max_trees_is_set():
    assert (
        evaluate_claims("baselines", make_baseline_changes(adult=2.4, amazon=17), max_trees=50)
        == [NOT_TESTED] * 3
    )


def test_published_table_4_reproduces_target_statistic_claims():
    table = load_published_data("results")["target_statistics"]
    changes = {
        name: {("ours", "ordered"): 0}
        | {("ours", statistic): logloss for statistic, (logloss, _) in row.items()}
        for name, row in table.items()
    }
    assert evaluate_claims("target_statistics", changes) == [REPRODUCED, REPRODUCED]
    changes["adult"]["ours", "leave_one_out"] = -0.1
    assert evaluate_claims("target_statistics", changes) == [PARTLY_REPRODUCED, PARTLY_REPRODUCED]


@pytest.mark.parametrize(
    ("small", "large", "expected"),
    [
        (4, 1, REPRODUCED),
        (2, 2, PARTLY_REPRODUCED),
        (-1, 0, NOT_REPRODUCED),
        (0, -1, NOT_REPRODUCED),
    ],
)
def test_small_data_claim_requires_effect_and_trend(small, large, expected):
    changes = {"ordered 100": 0, "plain 100": small, "ordered 1000": 0, "plain 1000": large}
    assert evaluate_claims("dataset_size", make_variant_changes(changes)) == [expected]


@pytest.mark.parametrize(
    ("ratio", "expected"), [(1.7, REPRODUCED), (4, PARTLY_REPRODUCED), (0.9, NOT_REPRODUCED)]
)
def test_slowdown_claim_follows_time_ratio(ratio, expected):
    short, long = CONFIG.experiment["running_time"]["trees"]
    times = {f"plain {short}": 0, f"plain {long}": 100}
    times |= {f"ordered {short}": 0, f"ordered {long}": 100 * ratio}
    changes = {"epsilon": {("catboost", variant): time for variant, time in times.items()}}
    assert evaluate_claims("running_time", changes) == [expected]


@pytest.mark.parametrize(
    ("experiment", "changes", "expected"),
    [
        ("combinations", make_variant_changes({1: 0, 2: -1.86, 3: -2.04, 4: -2.04}), REPRODUCED),
        (
            "combinations",
            make_variant_changes({1: 0, 2: -1.86, 3: -2.04, 4: -5}),
            PARTLY_REPRODUCED,
        ),
        ("combinations", make_variant_changes({1: 0, 2: -6, 3: -7, 4: -7}), PARTLY_REPRODUCED),
        ("combinations", make_variant_changes({1: 0, 2: 0, 3: 0, 4: 0}), NOT_REPRODUCED),
        (
            "combinations",
            make_variant_changes({1: 0, 2: -1.86, 3: -2.04, 4: -2.04}, ["adult"]),
            NOT_TESTED,
        ),
        ("permutations", make_variant_changes({1: 0, 3: -0.19, 9: -0.38}), REPRODUCED),
        ("permutations", make_variant_changes({1: 0, 3: 0.2, 9: 0.2}), NOT_REPRODUCED),
    ],
)
def test_sweep_claims_follow_mean_changes(experiment, changes, expected):
    assert evaluate_claims(experiment, changes) == [expected]
