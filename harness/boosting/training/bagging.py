"""Bagging: several boosters (members) grow in parallel, and their raw scores are averaged."""

import numpy as np

from harness.boosting.features.permutations import RowSubsets
from harness.boosting.features.training_data import TrainingData
from harness.boosting.parameters import StatisticKind
from harness.boosting.resolved_parameters import StoppingMode, TrainingParameters
from harness.boosting.runtime.thread_pool import map_in_threads
from harness.boosting.training.booster import Booster
from harness.boosting.training.folds import make_stratified_folds
from harness.boosting.tree.grown_trees import GrownTrees, concatenate_trees, select_trees

_MIN_FOLDS = 8
_MAX_VALIDATION_ROWS = 50_000  # over all members
_MIN_VALUES_PER_THREAD = 10_000  # with less work, barriers dominate a thread's time
_CATEGORICAL_FEATURE_COST = 4  # relative to a static feature


class BaggedBooster:
    """Under cross-validated stopping, each member chooses its splits without one fold."""

    def __init__(self, data: TrainingData, parameters: TrainingParameters) -> None:
        rng, n_members = np.random.default_rng(parameters.seed), parameters.n_members
        rows = np.arange(data.n_rows)
        no_rows = rows[:0]
        self.holdout_rows = no_rows
        if parameters.statistic_kind is StatisticKind.HOLDOUT and len(data.codes):
            halves = make_stratified_folds(data, rows, 2, parameters.is_time_ordered, rng)
            self.holdout_rows = np.sort(halves[-1])
        rows = np.delete(rows, self.holdout_rows)
        self._folds = [no_rows] * n_members
        if parameters.stopping_mode is StoppingMode.CROSS_VALIDATION:
            n_folds = max(n_members, _MIN_FOLDS, len(rows) * n_members // _MAX_VALIDATION_ROWS)
            folds = make_stratified_folds(data, rows, n_folds, parameters.is_time_ordered, rng)
            self._folds = [folds[index % len(folds)] for index in range(n_members)]
        n_values = len(rows) * (len(data.static_bins) + _CATEGORICAL_FEATURE_COST * len(data.codes))
        threads_per_member = max(
            1, min(parameters.n_threads // n_members, n_values // _MIN_VALUES_PER_THREAD)
        )
        seeds = rng.integers(2**62, size=n_members)

        def create_member(index: int) -> Booster:
            fold = self._folds[index]
            subsets = RowSubsets(rows[~np.isin(rows, fold, kind="table")], fold, self.holdout_rows)
            return Booster(data, subsets, parameters, threads_per_member, seeds[index])

        self._members = map_in_threads(create_member, range(n_members), parameters.n_threads)
        self._data, self._n_threads = data, parameters.n_threads

    def grow_rounds(self, n_rounds: int) -> GrownTrees:
        """Grow one tree per member and round; return them ordered by round, then by member."""
        batches = map_in_threads(
            lambda member: member.grow_trees(n_rounds), self._members, self._n_threads
        )
        order = np.arange(len(batches) * n_rounds).reshape(len(batches), -1).T.ravel()
        trees = select_trees(concatenate_trees(batches), order)
        trees.leaf_values[:] /= len(batches)
        return trees

    def compute_validation_loss(self) -> float:
        """Return the loss of the members on their own folds, pooled."""
        data, rows = self._data, np.concatenate(self._folds)
        scores = np.concatenate(
            [member.get_validation_scores() for member in self._members], axis=1
        )
        return data.loss.compute_metric(scores, data.y[rows], data.weights[rows])
