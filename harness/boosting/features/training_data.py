"""The training rows, binned and scaled: everything that does not depend on a permutation."""

from typing import NamedTuple

import numpy as np

from harness.boosting.features.binning import count_bins
from harness.boosting.features.layout import (
    FeatureLayout,
    bin_static_features,
    encode_categorical_features,
    fit_layout,
)
from harness.boosting.features.statistic_definitions import (
    define_statistics,
    make_statistic_targets,
    quantize_targets,
)
from harness.boosting.features.target_statistics import StatisticDefinitions
from harness.boosting.losses import Loss, TargetScaling
from harness.boosting.resolved_parameters import TrainingParameters
from harness.boosting.runtime.array_types import (
    BinArray,
    CodeArray,
    CountArray,
    FloatArray,
    IndexArray,
    MaskArray,
    QuantizedTargetArray,
    QuantizedWeightArray,
)
from harness.tabular import ColumnArrays


class WeightedRows(NamedTuple):
    """A validated table with its targets and positive sample weights."""

    columns: ColumnArrays
    y: FloatArray  # class indices, or real values
    weights: FloatArray
    groups: IndexArray | None = None  # dense ids of the rows that depend on each other

    def select_rows(self, indices: IndexArray) -> WeightedRows:
        return WeightedRows(
            columns=ColumnArrays(
                self.columns.numbers.take(indices, 1), self.columns.codes.take(indices, 1)
            ),
            y=self.y[indices],
            weights=self.weights[indices],
            groups=None if self.groups is None else self.groups[indices],
        )


class TrainingData(NamedTuple):
    layout: FeatureLayout
    static_bins: BinArray  # (n_static_features, n_rows)
    n_bins: CountArray  # (n_static_features,); a one-hot feature has an extra bin for its total
    is_one_hot: MaskArray  # (n_static_features,)
    codes: CodeArray  # (n_categorical_features, n_rows)
    n_categories: CountArray  # (n_categorical_features,)
    statistic_targets: QuantizedTargetArray  # (n_targets, n_rows)
    statistic_weights: QuantizedWeightArray  # (n_rows,); empty if the statistics are unweighted
    statistics: StatisticDefinitions
    groups: IndexArray | None  # (n_rows,)
    loss: Loss
    y: FloatArray  # (n_rows,), standardized by `target_scaling`
    target_scaling: TargetScaling
    weights: FloatArray  # (n_rows,), with mean 1, so that λ does not depend on their scale
    baseline_prediction: FloatArray  # (n_outputs,): the raw scores before the first tree

    @property
    def n_rows(self) -> int:
        return len(self.y)


def prepare_training_data(
    rows: WeightedRows, n_categories: CountArray, loss: Loss, parameters: TrainingParameters
) -> TrainingData:
    """Bin the columns and standardize the targets and weights."""
    weights = rows.weights / rows.weights.mean()
    target_scaling = loss.fit_target_scaling(rows.y, weights)
    y = target_scaling.standardize_values(rows.y)
    targets = make_statistic_targets(
        rows.y, weights, loss.n_classes, parameters.uses_paper_statistics
    )
    # The smoothness test of numeric columns uses one target: in multiclass, the largest class.
    main_target = targets[0] if len(targets) == 1 else y == np.bincount(y.astype(np.intp)).argmax()
    layout = fit_layout(
        rows.columns, n_categories, quantize_targets(main_target).astype(float), parameters
    )
    codes = encode_categorical_features(layout, rows.columns)
    regression_y = y if loss.n_classes is None else None
    statistics = define_statistics(targets, regression_y, weights, codes, parameters)
    static_bins = np.empty((layout.n_static_features, len(y)), np.uint8)
    bin_static_features(layout, rows.columns, slice(0, None), static_bins, parameters.n_threads)
    n_bins = [count_bins(layout.borders), n_categories[layout.one_hot_columns] + 1]
    n_encoded = [n_categories[layout.categorical_columns], np.diff(layout.target_encoded_offsets)]
    baseline = np.zeros(loss.n_outputs)
    if parameters.fits_baseline:
        baseline = loss.compute_baseline(y, weights)
    return TrainingData(
        layout=layout,
        static_bins=static_bins,
        n_bins=np.concatenate(n_bins, dtype=np.int32),
        is_one_hot=np.arange(layout.n_static_features) >= len(layout.numeric_columns),
        codes=codes,
        n_categories=np.concatenate(n_encoded, dtype=np.int32),
        statistic_targets=statistics.targets,
        statistic_weights=statistics.weights,
        statistics=statistics.definitions,
        groups=rows.groups,
        loss=loss,
        y=y,
        target_scaling=target_scaling,
        weights=weights,
        baseline_prediction=baseline,
    )
