"""The paper's permutations σ_0 … σ_s, shared by the target statistics and the supporting models."""

from typing import NamedTuple

import numpy as np

from harness.boosting.parameters import StatisticKind
from harness.boosting.resolved_parameters import TrainingParameters
from harness.boosting.runtime.array_types import CountArray, IndexArray


class RowSubsets(NamedTuple):
    """A partition of the training rows' indices."""

    learning: IndexArray  # choose the splits and the leaf values
    validation: IndexArray  # choose the number of rounds and the leaf values, but no split
    holdout: IndexArray  # only enter the holdout statistic


class Permutations(NamedTuple):
    """Permutation 0 sets the final leaf values. Those from `first_learning` on choose splits."""

    orders: IndexArray  # (n_permutations, n_rows): the rows that are fitted, then the others
    n_fitted_rows: CountArray  # (n_permutations,)
    source_ranges: IndexArray  # (n_permutations, 2): the rows in a statistic that is not ordered
    first_learning: int  # 0 if permutation 0 is the only one


def shuffle_rows(
    rows: IndexArray, groups: IndexArray | None, rng: np.random.Generator
) -> IndexArray:
    """Return a random order of `rows` in which each group is contiguous."""
    rows = rng.permutation(rows)
    if groups is None:
        return rows
    group_ranks = rng.permutation(groups.max() + 1)
    return rows[np.argsort(group_ranks[groups[rows]], kind="stable")]


def draw_permutations(
    subsets: RowSubsets,
    groups: IndexArray | None,
    has_statistics: bool,
    parameters: TrainingParameters,
    rng: np.random.Generator,
) -> Permutations:
    """Draw σ_0, and learning permutations only if they can change the model."""
    depends_on_order = parameters.is_ordered_boosting or (
        has_statistics and parameters.statistic_kind is StatisticKind.ORDERED
    )
    if parameters.is_time_ordered:
        n_learning = 1
    elif depends_on_order:
        n_learning = parameters.n_permutations
    else:
        n_learning = 1 if len(subsets.validation) else 0

    def order_rows(rows: IndexArray) -> IndexArray:
        return np.sort(rows) if parameters.is_time_ordered else shuffle_rows(rows, groups, rng)

    final_order = order_rows(np.concatenate([subsets.learning, subsets.validation]))
    orders = [np.concatenate([final_order, subsets.holdout])]
    for _ in range(n_learning):
        learning_order = order_rows(subsets.learning)
        orders.append(np.concatenate([learning_order, subsets.validation, subsets.holdout]))
    n_fitted_rows = [len(final_order), *[len(subsets.learning)] * n_learning]
    if len(subsets.holdout):
        source_ranges = [(len(final_order), len(orders[0]))] * len(orders)
    else:
        source_ranges = [(0, n_rows) for n_rows in n_fitted_rows]
    return Permutations(
        orders=np.array(orders),
        n_fitted_rows=np.array(n_fitted_rows),
        source_ranges=np.array(source_ranges),
        first_learning=min(n_learning, 1),
    )
