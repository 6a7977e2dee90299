"""The paper's claims, each with the experiment and the function that evaluate it."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from harness.paper.claims import baselines, ordered_boosting, sweeps, target_statistics
from harness.paper.claims.rules import ClaimResult
from harness.paper.experiments.base.results import ExperimentResults


class Claim(NamedTuple):
    statement: str
    published_evidence: str
    experiment_name: str
    evaluate: Callable[[Any, ExperimentResults], ClaimResult]  # takes the experiment and results
    spans_datasets: bool = True  # if so, the scorecard gives the number of datasets evaluated


CLAIMS = (
    Claim(
        "CatBoost beats both baselines on every dataset",
        "Lower loss in 18 of 18, by 0.04% to 17%",
        "baselines",
        baselines.evaluate_lowest_loss,
    ),
    Claim(
        "It leads by about 17% on Amazon",
        "Both baselines +17%",
        "baselines",
        baselines.evaluate_amazon_effect_size,
        spans_datasets=False,
    ),
    Claim(
        "Its lead is significant, except on the KDD 2009 tasks",
        "p ≪ 0.01",
        "baselines",
        baselines.evaluate_significance,
    ),
    Claim(
        "Ordered boosting gains most on small data",
        "Plain's excess loss grows as rows are removed",
        "dataset_size",
        ordered_boosting.evaluate_small_data_effect,
    ),
    Claim(
        "Ordered boosting is about 1.7 times slower",
        "1.7× on Epsilon",
        "running_time",
        ordered_boosting.evaluate_slowdown,
        spans_datasets=False,
    ),
    Claim(
        "Ordered statistics beat the other three",
        "Lower loss in 24 of 24, by 0.9% to 57%",
        "target_statistics",
        target_statistics.evaluate_ordered_statistics,
    ),
    Claim(
        "Greedy statistics suffer on rare levels, leave-one-out on frequent ones",
        "Greedy on Amazon +40%; leave-one-out on Adult +5.5%",
        "target_statistics",
        target_statistics.evaluate_leakage_pattern,
        spans_datasets=False,
    ),
    Claim(
        "Combinations gain about 2%, and no more beyond 3 columns",
        "−1.86% at 2, −2.04% at 3, then flat",
        "combinations",
        partial(sweeps.evaluate_sweep, plateau_start=3),
    ),
    Claim(
        "More permutations gain a little",
        "−0.19% at 3, −0.38% at 9",
        "permutations",
        sweeps.evaluate_sweep,
    ),
    Claim(
        "Reusing one sample biases boosting (Theorem 1)",
        "−c₂(x₂ − ½)/(n − 1); none with independent samples",
        "prediction_shift",
        ordered_boosting.evaluate_theorem_1,
        spans_datasets=False,
    ),
)
