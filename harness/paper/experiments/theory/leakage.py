"""The paper's two counterexamples: columns independent of the label whose statistics leak it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from harness.boosting import OrderedTargetEncoder

PRIOR = 0.5
PRIOR_WEIGHT = 1.0
# By example, a function from the row count to the column's category codes.
CATEGORY_GENERATORS: dict[str, Callable[[int], np.ndarray]] = {
    "unique": np.arange,
    "constant": lambda n_rows: np.zeros(n_rows, dtype=int),
}


class StumpAccuracies(NamedTuple):
    train: float
    test: float


def simulate_accuracies(
    example: str, statistic: str, n_rows: int, rng: np.random.Generator
) -> StumpAccuracies:
    """Fit a stump to the target `statistic` of the column `example`, with Bernoulli(½) labels.

    The training and test sets have `n_rows` rows each. For the holdout statistic, one half of the
    training set gives the statistic and the other half trains the stump.
    """
    categories = CATEGORY_GENERATORS[example](2 * n_rows)
    labels = rng.integers(2, size=2 * n_rows)
    train_rows, test_rows = np.split(np.arange(2 * n_rows), 2)
    statistic_rows = train_rows
    if statistic == "holdout":
        statistic_rows, train_rows = np.array_split(train_rows, 2)

    codes, category_count = categories[statistic_rows], len(categories)
    counts = np.bincount(codes, minlength=category_count)[categories]
    label_sums = np.bincount(codes, labels[statistic_rows], minlength=category_count)[categories]
    if statistic == "leave_one_out":
        counts[train_rows] -= 1
        label_sums[train_rows] -= labels[train_rows]
    encoded = ((label_sums + PRIOR_WEIGHT * PRIOR) / (counts + PRIOR_WEIGHT))[:, None]
    if statistic == "ordered":
        encoder = OrderedTargetEncoder([0], prior=PRIOR, prior_weight=PRIOR_WEIGHT)
        encoded[train_rows] = encoder.fit_transform(
            categories[train_rows, None], labels[train_rows]
        )

    stump = DecisionTreeClassifier(max_depth=1).fit(encoded[train_rows], labels[train_rows])
    return StumpAccuracies(
        train=stump.score(encoded[train_rows], labels[train_rows]),
        test=stump.score(encoded[test_rows], labels[test_rows]),
    )
