"""Converting grown trees to a `TreeEnsemble`, with lookup tables for the statistics in use."""

from typing import NamedTuple

import numpy as np

from harness.boosting.features.hashing import BUCKETS_PER_KEY, assign_hashed_ids, hash_rows
from harness.boosting.features.target_statistics import (
    StatisticDefinitions,
    accumulate_category_sums,
    bin_frequency,
    bin_statistic,
    is_first_use_of_target,
)
from harness.boosting.features.training_data import TrainingData
from harness.boosting.model.lookup_tables import LookupTables
from harness.boosting.model.oblivious_tree import SPLIT_DTYPE
from harness.boosting.model.tree_ensemble import TreeEnsemble
from harness.boosting.model.unseen_values import Substitutes
from harness.boosting.runtime.array_types import (
    BinArray,
    CodeArray,
    CombinationArray,
    HashArray,
    IndexArray,
    PackedSumArray,
    QuantizedTargetArray,
    QuantizedWeightArray,
    UnsignedIndexArray,
)
from harness.boosting.runtime.jit import entry_point
from harness.boosting.runtime.thread_pool import map_in_threads
from harness.boosting.tree.grown_trees import GrownTrees


class _CombinationTable(NamedTuple):
    keys: HashArray  # (n_ids,)
    bins: BinArray  # (n_statistics + 1, n_ids); the last row is the frequency


class EnsembleBuilder:
    """Memoizes each combination's table, because evaluation builds an ensemble per batch."""

    def __init__(
        self, data: TrainingData, holdout_rows: IndexArray, substitutes: Substitutes, n_threads: int
    ) -> None:
        self._data, self._substitutes, self._n_threads = data, substitutes, n_threads
        # A statistic uses all training rows, unless it is the holdout statistic.
        self._source_rows = holdout_rows if len(holdout_rows) else slice(None)
        self._source_targets = np.ascontiguousarray(data.statistic_targets[:, self._source_rows])
        weights = data.statistic_weights
        self._source_weights = weights[self._source_rows] if len(weights) else weights
        self._tables: dict[bytes, _CombinationTable] = {}

    def build_ensemble(self, trees: GrownTrees) -> TreeEnsemble:
        is_statistic = trees.combination_features[:, :, 0] >= 0
        # A feature is identified by its combination, followed by the index of its statistic.
        features_by_split = np.column_stack(
            [trees.combination_features[is_statistic], trees.splits["statistic"][is_statistic]]
        )
        features, feature_indices = np.unique(features_by_split, axis=0, return_inverse=True)
        splits = np.zeros(trees.splits.shape, SPLIT_DTYPE)
        for field in ("feature", "low", "high"):
            splits[field] = trees.splits[field]
        splits["feature"][is_statistic] = len(self._data.static_bins) + feature_indices.ravel()
        return TreeEnsemble(
            layout=self._data.layout,
            tables=self._build_lookup_tables(features[:, :-1], features[:, -1]),
            splits=splits,
            leaf_values=trees.leaf_values,
            baseline_prediction=self._data.baseline_prediction,
            target_scaling=self._data.target_scaling,
            substitutes=self._substitutes,
        )

    def _build_lookup_tables(
        self, feature_combinations: IndexArray, feature_statistics: IndexArray
    ) -> LookupTables:
        unique_rows, n_features = np.unique(feature_combinations, axis=0, return_counts=True)
        combinations = np.ascontiguousarray(unique_rows, np.int32)
        tables = map_in_threads(self._get_table, combinations, self._n_threads)
        table_indices = np.repeat(np.arange(len(tables)), n_features)
        bins = [
            tables[index].bins[statistic]
            for index, statistic in zip(table_indices, feature_statistics, strict=True)
        ]
        return LookupTables(
            combination_features=combinations,
            n_features=n_features,
            n_keys=np.array([len(table.keys) for table in tables], np.int64),
            keys=np.concatenate([np.empty(0, np.uint64), *(table.keys for table in tables)]),
            bins=np.concatenate([np.empty(0, np.uint8), *bins]),
        )

    def _get_table(self, combination: CombinationArray) -> _CombinationTable:
        if (key := combination.tobytes()) not in self._tables:
            self._tables[key] = self._compute_table(combination)
        return self._tables[key]

    def _compute_table(self, combination: CombinationArray) -> _CombinationTable:
        data = self._data
        n_possible_tuples = data.n_categories[combination[combination >= 0]].prod(dtype=float)
        max_tuples = int(min(data.n_rows, n_possible_tuples))
        buckets = np.empty(BUCKETS_PER_KEY * max(max_tuples, 256), np.uint32)
        keys_by_id = np.zeros(max_tuples + 2, np.uint64)
        keys, ids = np.empty(data.n_rows, np.uint64), np.empty(data.n_rows, np.uint32)
        n_ids = _assign_row_ids(data.codes, combination, keys, buckets, keys_by_id, ids)
        bins = np.empty((data.statistics.n_features, n_ids), np.uint8)
        _bin_categories(
            ids,
            data.statistic_targets[0],
            ids[self._source_rows],
            self._source_targets,
            self._source_weights,
            data.statistics,
            np.empty(n_ids, np.int64),
            bins,
        )
        return _CombinationTable(keys_by_id[:n_ids].copy(), bins)


@entry_point
def _assign_row_ids(
    codes: CodeArray,
    combination: CombinationArray,
    keys: HashArray,
    buckets: UnsignedIndexArray,
    keys_by_id: HashArray,
    ids: UnsignedIndexArray,
) -> int:
    """Call `hash_rows`, then `assign_hashed_ids`, which document the arrays."""
    hash_rows(codes, combination, keys)
    return assign_hashed_ids(keys, buckets, keys_by_id, ids)


@entry_point
def _bin_categories(
    ids: UnsignedIndexArray,
    any_target: QuantizedTargetArray,
    source_ids: UnsignedIndexArray,
    source_targets: QuantizedTargetArray,
    source_weights: QuantizedWeightArray,
    statistics: StatisticDefinitions,
    category_sums: PackedSumArray,
    bins: BinArray,
) -> None:
    """Write each id's binned statistics over the source rows, and its frequency over all rows.

    ids, any_target: uint32 and uint8 (n_rows,)
    source_ids, source_targets: uint32 (n_source_rows,) and uint8 (n_targets, n_source_rows)
    source_weights: int32 (n_source_rows,), or empty
    category_sums: int64 (n_ids,), scratch
    bins: uint8 (n_statistics + 1, n_ids), output
    """
    for statistic in range(len(statistics.formulas)):
        if is_first_use_of_target(statistics, statistic):
            target = source_targets[statistics.formulas[statistic]["target"]]
            accumulate_category_sums(source_ids, target, source_weights, category_sums)
        bin_statistic(category_sums, statistics, statistic, bins[statistic])
    if len(source_ids) < len(ids) or len(source_weights):
        accumulate_category_sums(ids, any_target, source_weights[:0], category_sums)
    bin_frequency(category_sums, statistics, 0, bins[len(bins) - 1])
