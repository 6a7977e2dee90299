"""One run of the boosting algorithm: it owns the buffers, and calls the compiled loop."""

import numpy as np

from harness.boosting.custom_loss import CustomLoss
from harness.boosting.features.feature_matrix import (
    allocate_feature_matrix,
    allocate_statistic_scratch,
)
from harness.boosting.features.permutations import RowSubsets, draw_permutations
from harness.boosting.features.training_data import TrainingData
from harness.boosting.resolved_parameters import TrainingParameters
from harness.boosting.runtime.array_types import FloatArray
from harness.boosting.runtime.threads import AdaptiveRegionRunner
from harness.boosting.training.boosting_loop import BoostingState, run_boosting
from harness.boosting.training.custom_derivatives import CustomDerivativeUpdater
from harness.boosting.training.supporting_models import (
    allocate_supporting_models,
    compute_prefix_lengths,
    create_gradient_source,
)
from harness.boosting.tree.candidates import (
    allocate_candidates,
    compute_max_group_width,
    count_max_combinations,
)
from harness.boosting.tree.grower import TreeGrower
from harness.boosting.tree.grown_trees import GrownTrees, allocate_trees, select_trees
from harness.boosting.tree.sampling import allocate_sample
from harness.boosting.tree.splitting import allocate_split_search

_MAX_GROWN_LEARNING_RATE = 0.2
_MAX_HISTOGRAM_BYTES_PER_THREAD = 2**32


def compute_learning_rates(parameters: TrainingParameters) -> FloatArray:
    """Return each round's learning rate.

    It is `learning_rate * (1 + learning_rate_growth * round_index)`, capped at
    `max(learning_rate, 0.2)`.
    """
    growth = 1 + parameters.learning_rate_growth * np.arange(parameters.max_rounds)
    max_rate = max(parameters.learning_rate, _MAX_GROWN_LEARNING_RATE)
    return np.asarray(np.minimum(parameters.learning_rate * growth, max_rate))


class Booster:
    def __init__(
        self,
        data: TrainingData,
        subsets: RowSubsets,
        parameters: TrainingParameters,
        n_threads: int,
        seed: int,
    ) -> None:
        _check_histogram_size(data, parameters)
        rng = np.random.default_rng(seed)
        # The statistics and the histograms each get half of this member's budget.
        cache_bytes = parameters.cache_bytes / (2 * parameters.n_members)
        self.permutations = draw_permutations(
            subsets, data.groups, len(data.codes) > 0, parameters, rng
        )
        self._n_validation_rows = len(subsets.validation)
        models = allocate_supporting_models(
            data, self.permutations, self._n_validation_rows, parameters
        )
        sample = allocate_sample(create_gradient_source(models), parameters, rng)
        candidates = allocate_candidates(data, parameters)
        grower = TreeGrower(
            features=allocate_feature_matrix(
                data,
                self.permutations,
                parameters.max_combination_size,
                count_max_combinations(data, parameters),
                cache_bytes,
            ),
            scratch=allocate_statistic_scratch(data, n_threads),
            sample=sample,
            candidates=candidates,
            search=allocate_split_search(
                data, sample, candidates, n_threads, cache_bytes, parameters, rng
            ),
            first_learning_permutation=self.permutations.first_learning,
            seed=int(rng.integers(2**62)),
        )
        rates = compute_learning_rates(parameters)
        self.state = BoostingState(grower, models, rates, np.cumsum(rates) - rates)
        self._data, self._parameters = data, parameters
        self._runner, self._custom_updater = AdaptiveRegionRunner(n_threads), None
        if isinstance(data.loss, CustomLoss):
            orders = self.permutations.orders
            self._custom_updater = CustomDerivativeUpdater(data.loss, data, models, orders)
        self._n_rounds = 0

    def grow_trees(self, n_trees: int) -> GrownTrees:
        """Run the next `n_trees` rounds."""
        parameters, loss = self._parameters, self._data.loss
        trees = allocate_trees(
            n_trees, parameters.max_depth, parameters.max_combination_size, loss.n_outputs
        )
        if self._custom_updater:
            for tree in range(n_trees):
                self._run_rounds(select_trees(trees, slice(tree, tree + 1)))
                self._custom_updater.finish_tree(trees.leaf_values[tree])
        else:
            self._run_rounds(trees)
        return trees

    def get_validation_scores(self) -> FloatArray:
        """Return raw scores (n_outputs, n_validation_rows) of a model that excludes those rows."""
        return self.state.models.scores[:, -self._n_validation_rows :].astype(np.float64)

    def _run_rounds(self, trees: GrownTrees) -> None:
        start = 0
        while start < len(trees.depths):
            batch_size = self._runner.limit_batch(len(trees.depths) - start)
            batch = select_trees(trees, slice(start, start + batch_size))
            self._runner.run_region(run_boosting, self.state, batch, self._n_rounds)
            start, self._n_rounds = start + batch_size, self._n_rounds + batch_size


def _check_histogram_size(data: TrainingData, parameters: TrainingParameters) -> None:
    n_segments = data.loss.n_outputs
    if parameters.is_ordered_boosting:
        n_segments *= 2 * (len(compute_prefix_lengths(data.n_rows, parameters.max_prefixes)) - 1)
    n_bytes = 8 * compute_max_group_width(data) * n_segments << (parameters.max_depth - 1)
    if n_bytes > _MAX_HISTOGRAM_BYTES_PER_THREAD:
        raise ValueError(
            f"max_depth={parameters.max_depth} would need {n_bytes / 2**30:.0f} GB of histograms "
            f"for each thread, and the limit is {_MAX_HISTOGRAM_BYTES_PER_THREAD >> 30} GB. "
            "Lower max_depth or max_bins."
        )
