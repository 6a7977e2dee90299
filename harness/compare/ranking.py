"""Rank the models by mean loss, and test each against the best."""

from collections.abc import Sequence
from itertools import combinations
from math import comb
from typing import NamedTuple

import numpy as np
import pandas as pd

from harness.compare.training import SplitEvaluation
from harness.config import Config, StatisticsConfig
from harness.datasets.dataset import Dataset
from harness.execution.result import FitResult
from harness.stats.paired import estimate_mean_over_splits
from harness.stats.verdicts import HypothesisResult, Verdict, classify_changes


class ModelRanking(NamedTuple):
    """One model's entry in the ranking."""

    model: str
    label: str
    results: list[FitResult]  # by split
    means: dict[str, float]  # column of scores.csv -> its mean over the splits
    test_result: HypothesisResult | None  # against the best model; None for the best model

    @property
    def verdict(self) -> Verdict | None:
        return self.test_result.verdict if self.test_result else None

    @property
    def fit_seconds(self) -> float:
        """The mean duration of one fit."""
        return self.means["fit_seconds"]


def rank_models(
    evaluations: Sequence[SplitEvaluation], dataset: Dataset, config: Config
) -> list[ModelRanking]:
    """Return the models in ascending order of mean loss.

    A model that failed on any split is omitted: its mean over the other splits would be biased.
    """
    results = _group_complete_results(evaluations, config.models)
    if not results:
        return []
    scores = {
        model: pd.DataFrame(
            [result.to_score_row(dataset.task) for result in model_results], dtype=float
        )
        for model, model_results in results.items()
    }
    losses = {model: frame[dataset.task.loss_name].to_numpy() for model, frame in scores.items()}
    models = sorted(losses, key=lambda model: losses[model].mean())
    test_results = _test_against_best(
        [losses[model] for model in models], dataset, config.statistics
    )
    return [
        ModelRanking(
            model=model,
            label=config.model[model].label,
            results=results[model],
            means=dict(scores[model].mean()),
            test_result=test_result,
        )
        for model, test_result in zip(models, [None, *test_results], strict=True)
    ]


def compute_strictest_alpha(rankings: Sequence[ModelRanking], alpha: float) -> float:
    """Return the level of Holm's first step, at which the minimum detectable change is stated."""
    return alpha / max(1, comb(len(rankings), 2))


def _group_complete_results(
    evaluations: Sequence[SplitEvaluation], models: Sequence[str]
) -> dict[str, list[FitResult]]:
    """Return the results by split of each model that has no failed fit."""
    results: dict[str, list[FitResult]] = {model: [] for model in models}
    for evaluation in evaluations:
        if not isinstance(evaluation.outcome, FitResult):
            results.pop(evaluation.model, None)
        elif evaluation.model in results:
            results[evaluation.model].append(evaluation.outcome)
    return results


def _test_against_best(
    ranked_losses: Sequence[np.ndarray], dataset: Dataset, statistics: StatisticsConfig
) -> list[HypothesisResult]:
    """Test the percent change of each (n_splits,) array of losses against the first array.

    The data selected that array as the best, so the family of hypotheses is every pair of models.
    """
    splits = dataset.splits[: len(ranked_losses[0])]
    n_train = sum(len(split.train) for split in splits)
    n_test = sum(len(split.test) for split in splits)
    changes = [
        estimate_mean_over_splits(losses - reference, n_train, n_test).scale_by(
            100 / (reference.mean() or losses.mean() or 1.0)
        )
        for reference, losses in combinations(ranked_losses, 2)  # the best model's pairs are first
    ]
    test_results = classify_changes(changes, statistics)[: len(ranked_losses) - 1]
    return [_apply_equivalence_margin(test_result, statistics) for test_result in test_results]


def _apply_equivalence_margin(
    test_result: HypothesisResult, statistics: StatisticsConfig
) -> HypothesisResult:
    """Classify a change within `margin_percent` as equivalent, even if it is significant."""
    is_within_margin = test_result.change.is_within(statistics.margin_percent, statistics.alpha)
    if test_result.verdict is Verdict.IDENTICAL or is_within_margin:
        return test_result._replace(verdict=Verdict.EQUIVALENT)
    return test_result
