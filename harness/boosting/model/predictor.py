"""Prediction: bin a batch of rows once, then evaluate the trees on cache-sized chunks of it."""

from collections.abc import Iterator

import numpy as np

from harness.boosting.features.layout import bin_static_features, encode_categorical_features
from harness.boosting.model.lookup_tables import build_hash_index, look_up_statistics
from harness.boosting.model.oblivious_tree import assign_leaves
from harness.boosting.model.tree_ensemble import TreeEnsemble
from harness.boosting.model.unseen_values import (
    N_SUBSTITUTES,
    find_rows_to_marginalize,
    substitute_unseen_values,
)
from harness.boosting.runtime.array_types import BinArray, FloatArray, LeafIndexArray, RecordArray
from harness.boosting.runtime.jit import entry_point
from harness.boosting.runtime.thread_pool import map_in_threads, split_range
from harness.tabular import ColumnArrays

_MAX_BATCH_BYTES = 2**24  # of one thread's bins; a large batch amortizes each table's cache misses
_MIN_ROWS_PER_THREAD = 1000
_CHUNK_ROWS = 1024
_TREE_UNROLL = 4


class Predictor:
    """A tree ensemble with the hash index that prediction needs."""

    def __init__(self, ensemble: TreeEnsemble) -> None:
        self.ensemble = ensemble
        self._buckets = build_hash_index(ensemble.tables)
        self._leaf_values = ensemble.leaf_values.astype(np.float64)
        self._n_features = ensemble.n_features

    def predict_scores(self, columns: ColumnArrays, n_threads: int) -> FloatArray:
        """Return the raw scores (n_outputs, n_rows)."""
        substitutes, sums = self.ensemble.substitutes, self._sum_leaf_values(columns, n_threads)
        if len(rows := find_rows_to_marginalize(substitutes, columns)):
            imputations = substitute_unseen_values(substitutes, columns, rows)
            total = sum(self._sum_leaf_values(imputed, n_threads) for imputed in imputations)
            sums[:, rows] = total / N_SUBSTITUTES
        return self._convert_to_scores(sums)

    def predict_staged_scores(self, columns: ColumnArrays) -> Iterator[FloatArray]:
        """Yield the raw scores (n_outputs, n_rows) after each tree."""
        substitutes, n_rows = self.ensemble.substitutes, columns.codes.shape[1]
        bins = self._bin_rows(columns, slice(0, n_rows))
        if len(rows := find_rows_to_marginalize(substitutes, columns)):
            imputations = substitute_unseen_values(substitutes, columns, rows)
            bins = np.hstack(
                [bins, *(self._bin_rows(imputed, slice(0, len(rows))) for imputed in imputations)]
            )
        all_sums = np.zeros((self._leaf_values.shape[1], bins.shape[1]))
        for tree in range(len(self.ensemble.splits)):
            self._add_trees(slice(tree, tree + 1), bins, all_sums)
            sums = all_sums[:, :n_rows]
            if len(rows):
                sums[:, rows] = sum(np.hsplit(all_sums[:, n_rows:], N_SUBSTITUTES)) / N_SUBSTITUTES
            yield self._convert_to_scores(sums)

    def _sum_leaf_values(self, columns: ColumnArrays, n_threads: int) -> FloatArray:
        n_rows = columns.codes.shape[1]
        n_threads = min(n_threads, 1 + n_rows // _MIN_ROWS_PER_THREAD)
        n_batches = n_threads * (1 + n_rows * self._n_features // (n_threads * _MAX_BATCH_BYTES))

        def sum_batch(rows: slice) -> FloatArray:
            bins = self._bin_rows(columns, rows)
            sums = np.zeros((self._leaf_values.shape[1], bins.shape[1]))
            self._add_trees(slice(None), bins, sums)
            return sums

        batch_sums = map_in_threads(sum_batch, split_range(n_rows, n_batches), n_threads)
        return np.concatenate(batch_sums, axis=1)

    def _add_trees(self, trees: slice, bins: BinArray, sums: FloatArray) -> None:
        splits = self.ensemble.splits[trees]
        leaf_dtype = np.uint8 if splits.shape[1] <= 8 else np.uint16
        leaves = np.empty((_TREE_UNROLL, _CHUNK_ROWS), leaf_dtype)
        _accumulate_leaf_values(bins, splits, self._leaf_values[trees], leaves, sums)

    def _bin_rows(self, columns: ColumnArrays, rows: slice) -> BinArray:
        layout, n_rows = self.ensemble.layout, rows.stop - rows.start
        bins = np.empty((self._n_features, n_rows), np.uint8)
        bin_static_features(layout, columns, rows, bins, 1)
        batch = ColumnArrays(columns.numbers[:, rows], columns.codes[:, rows])
        look_up_statistics(
            self.ensemble.tables,
            self._buckets,
            encode_categorical_features(layout, batch),
            np.empty(n_rows, np.uint64),
            bins[layout.n_static_features :],
        )
        return bins

    def _convert_to_scores(self, sums: FloatArray) -> FloatArray:
        ensemble = self.ensemble
        return ensemble.target_scaling.restore_values(ensemble.baseline_prediction[:, None] + sums)


@entry_point
def _accumulate_leaf_values(
    bins: BinArray,
    splits: RecordArray,
    leaf_values: FloatArray,
    leaves: LeafIndexArray,
    sums: FloatArray,
) -> None:
    """Add each tree's leaf values to `sums`, in tree order, so that staged sums are bit-identical.

    bins: uint8 (n_features, n_rows)
    splits: (n_trees, max_depth) of SPLIT_DTYPE
    leaf_values: float64 (n_trees, n_outputs, n_leaves)
    leaves: uint8 or uint16 (_TREE_UNROLL, _CHUNK_ROWS), scratch
    sums: float64 (n_outputs, n_rows), updated
    """
    n_unrolled = len(splits) - len(splits) % _TREE_UNROLL
    for first_row in range(0, bins.shape[1], _CHUNK_ROWS):
        n_rows = min(_CHUNK_ROWS, bins.shape[1] - first_row)
        for tree in range(0, n_unrolled, _TREE_UNROLL):
            for j in range(_TREE_UNROLL):
                assign_leaves(bins, splits[tree + j], first_row, leaves[j, :n_rows])
            for output in range(len(sums)):
                chunk_sums = sums[output, first_row:]
                for i in range(n_rows):
                    total = chunk_sums[i]
                    for j in range(_TREE_UNROLL):
                        total += leaf_values[np.uint64(tree + j), output, leaves[j, i]]
                    chunk_sums[i] = total
        for tree in range(n_unrolled, len(splits)):
            assign_leaves(bins, splits[tree], first_row, leaves[0, :n_rows])
            for output in range(len(sums)):
                for i in range(n_rows):
                    sums[output, first_row + i] += leaf_values[tree, output, leaves[0, i]]
