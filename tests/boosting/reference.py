"""A slow reference implementation of the paper's Algorithms 2 and 3, with per-row loops.

Two correct implementations diverge at the first near-tie between splits. So the reference receives
each split that the engine chose, scores it against all candidates, and continues with its own leaf
values and supporting models.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

PRIORS = (0, 0.5, 1)
MAX_BIN = 15


@dataclass
class ReferenceModel:
    """Fitted on the first `n_prefix_rows` of `order`; predicts the first `n_rows`."""

    order: np.ndarray
    n_prefix_rows: int
    n_rows: int
    scores: np.ndarray  # (n_all_rows, n_outputs), by row index

    @property
    def prefix_rows(self):
        return self.order[: self.n_prefix_rows]

    @property
    def evaluation_rows(self):
        return self.order[self.n_prefix_rows : self.n_rows]


def select_source_rows(statistic_kind, row, order):
    """Return the paper's D_k."""
    if statistic_kind == "ordered":
        return order[: list(order).index(row)]
    return order if statistic_kind == "greedy" else order[order != row]


def compute_derivatives(n_classes, scores, y):
    if n_classes is None:
        return scores - y[:, None], np.ones_like(scores)
    if n_classes == 2:
        probabilities, indicators = 1 / (1 + np.exp(-scores)), y[:, None]
    else:
        probabilities = np.exp(scores) / np.exp(scores).sum(axis=1, keepdims=True)
        indicators = y[:, None] == np.arange(n_classes)
    return probabilities - indicators, probabilities * (1 - probabilities)


class ReferenceBooster:
    """A feature is a static feature's index, or (combination, statistic index)."""

    def __init__(self, data, orders, parameters):
        self.data, self.orders, self.parameters = data, orders, parameters
        self.n_classes, self.n_outputs = data.loss.n_classes, data.loss.n_outputs
        self.targets = data.statistic_targets // 255
        self._bins = {}
        n_rows = data.n_rows

        def create_model(order, n_prefix_rows, n_model_rows):
            scores = np.zeros((len(order), self.n_outputs))
            return ReferenceModel(order, n_prefix_rows, n_model_rows, scores)

        lengths = [n_rows]
        while lengths[0] // 2 >= max(1, n_rows // 50):
            lengths.insert(0, -(-lengths[0] // 2))
        self.models = [[create_model(orders[0], n_rows, n_rows)]]
        for order in orders[1:]:
            sizes = pairwise(lengths) if parameters.boosting == "ordered" else [(n_rows, n_rows)]
            self.models.append([create_model(order, *size) for size in sizes])

    def bin_row(self, feature, codes, source_rows):
        """Return the bin of a row with these codes, from the given training rows."""
        combination, statistic = list(feature[0]), feature[1]
        training_codes = self.data.codes[combination]
        is_match = (training_codes == codes[combination, None]).all(axis=0)
        if statistic == len(PRIORS) * len(self.targets):
            max_count = np.unique(training_codes, axis=1, return_counts=True)[1].max()
            return int(MAX_BIN * is_match.sum() / (max_count + 1))
        matches = [row for row in source_rows if is_match[row]]
        target, prior = self.targets[statistic // len(PRIORS)], PRIORS[statistic % len(PRIORS)]
        return int(MAX_BIN * (int(target[matches].sum()) + prior) / (len(matches) + 1))

    def get_bins(self, feature, permutation):
        if isinstance(feature, int):
            return self.data.static_bins[feature]
        if (feature, permutation) not in self._bins:
            kind, order = self.parameters.target_statistic, self.orders[permutation]
            self._bins[feature, permutation] = np.array(
                [
                    self.bin_row(feature, codes, select_source_rows(kind, row, order))
                    for row, codes in enumerate(self.data.codes.T)
                ]
            )
        return self._bins[feature, permutation]

    def assign_leaves(self, splits, permutation):
        leaves = np.zeros(self.data.n_rows, int)
        for level, (feature, low, high) in enumerate(splits):
            bins = self.get_bins(feature, permutation)
            leaves += ((low <= bins) & (bins <= high)) << level
        return leaves

    def list_candidates(self, splits):
        """Yield every split of a single feature, or of a used combination plus one feature."""
        categorical = range(len(self.data.codes))
        combinations = {(index,) for index in categorical}
        for feature, _, _ in splits:
            if not isinstance(feature, int):
                combinations |= {tuple(sorted({*feature[0], index})) for index in categorical}
        for feature, n_bins in enumerate(self.data.n_bins):
            for border in range(n_bins - 1):
                is_one_hot = self.data.is_one_hot[feature]
                yield (feature, border, border) if is_one_hot else (feature, border + 1, 255)
        for combination in combinations:
            if len(combination) <= self.parameters.max_combination_size:
                for statistic in range(len(PRIORS) * len(self.targets) + 1):
                    for low in range(1, MAX_BIN + 1):
                        yield (combination, statistic), low, 255

    def score_splits(self, splits, permutation, bootstrap_weights):
        """Return Algorithm 2's cosine times |G|, or the root of twice the second-order gain."""
        leaves, l2 = self.assign_leaves(splits, permutation), self.parameters.l2_regularization
        is_newton, n_leaves = self.parameters.split_score == "newton", 2 ** len(splits)
        weights = bootstrap_weights * self.data.weights
        product = square = 0.0
        for model in self.models[permutation]:
            gradients, hessians = compute_derivatives(self.n_classes, model.scores, self.data.y)
            prefix = model.prefix_rows
            evaluated = model.evaluation_rows if len(model.evaluation_rows) else prefix
            for gradient, hessian in zip(gradients.T, hessians.T, strict=True):
                G, W = weights * gradient, weights * (hessian if is_newton else 1)
                prefix_G = np.bincount(leaves[prefix], G[prefix], n_leaves)
                prefix_W = np.bincount(leaves[prefix], W[prefix], n_leaves)
                deltas = prefix_G / (prefix_W + l2)
                product += (deltas[leaves] * G)[evaluated].sum()
                square += (deltas[leaves] ** 2 * W)[evaluated].sum()
                if is_newton:
                    square += l2 * (deltas**2).sum()
        if is_newton:
            return np.sign(2 * product - square) * np.sqrt(abs(2 * product - square))
        return product / np.sqrt(square + 1e-30)

    def add_tree(self, splits):
        """Update every model; return permutation 0's leaf values (n_outputs, n_leaves)."""
        data, parameters, leaf_values = self.data, self.parameters, []
        is_clipped = parameters.leaf_steps > 1 and self.n_classes is not None
        for permutation, models in enumerate(self.models):
            leaves = self.assign_leaves(splits, permutation)
            for model in models:
                values = np.zeros((2 ** len(splits), self.n_outputs))
                for _ in range(parameters.leaf_steps):
                    scores = model.scores + values[leaves]
                    gradients, hessians = compute_derivatives(self.n_classes, scores, data.y)
                    for leaf in range(len(values)):
                        rows = [row for row in model.prefix_rows if leaves[row] == leaf]
                        G, H = (data.weights[rows] @ array[rows] for array in (gradients, hessians))
                        step = -G / (H + parameters.l2_regularization)
                        values[leaf] += np.clip(step, -1, 1) if is_clipped else step
                model.scores += parameters.learning_rate * values[leaves]
                leaf_values.append(parameters.learning_rate * values.T)
        return leaf_values[0]

    def find_test_leaf(self, splits, static_bins, codes):
        """Return the leaf of a test row, whose statistics use all training rows."""
        leaf = 0
        for level, (feature, low, high) in enumerate(splits):
            if isinstance(feature, int):
                bin_index = static_bins[feature]
            else:
                bin_index = self.bin_row(feature, codes, self.orders[0])
            leaf += int(low <= bin_index <= high) << level
        return leaf
