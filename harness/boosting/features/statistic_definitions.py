"""Choosing a table's target statistics: the targets that they average, their priors and bins."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtr

from harness.boosting.features.target_statistics import (
    FORMULA_DTYPE,
    MAX_PACKED_COUNT,
    TARGET_QUANTIZATION,
    StatisticDefinitions,
)
from harness.boosting.losses import fit_standard_scaling
from harness.boosting.resolved_parameters import TrainingParameters
from harness.boosting.runtime.array_types import (
    CodeArray,
    FloatArray,
    IndexArray,
    QuantizedTargetArray,
    QuantizedWeightArray,
)

_PAPER_PRIORS = (0, 0.5, 1)
_PAPER_MAX_BIN = 15
_ADAPTIVE_PRIOR_WEIGHT, _ADAPTIVE_MAX_BIN = 3.0, 31
_FINE_PRIOR_WEIGHT, _FINE_MAX_BIN = 0.05, 254
_MIN_FINE_CATEGORIES = 17  # fewer are resolved by the coarse bins and one-hot splits
_MAX_FINE_UNEXPLAINED_VARIANCE = 0.25
_MAX_CLASS_TARGETS = 15
_MAX_WEIGHT_QUANTIZATION = 64  # the quantized value of the mean weight


class StatisticInputs(NamedTuple):
    definitions: StatisticDefinitions
    targets: QuantizedTargetArray  # (n_targets, n_rows)
    weights: QuantizedWeightArray  # (n_rows,); empty if the statistics are unweighted


def make_statistic_targets(
    y: FloatArray, weights: FloatArray, n_classes: int | None, as_in_paper: bool
) -> np.ndarray:
    """Return the values in [0, 1], of shape (n_targets, n_rows), that the statistics average."""
    if n_classes is None:
        return _make_regression_target(y, weights, as_in_paper)[None]
    return y[None] if n_classes == 2 else _make_class_targets(y.astype(np.intp), as_in_paper)


def quantize_targets(targets: np.ndarray) -> QuantizedTargetArray:
    return np.asarray(np.rint(targets * np.float32(TARGET_QUANTIZATION)), np.uint8)


def define_statistics(
    targets: np.ndarray,
    regression_y: FloatArray | None,
    weights: FloatArray,
    codes: CodeArray,
    parameters: TrainingParameters,
) -> StatisticInputs:
    """Define the statistics of `targets`. `weights` have mean 1.

    The paper's statistics ignore the weights, as CatBoost's do. Where a categorical feature nearly
    determines `regression_y`, the adaptive statistic has a weak prior and more bins.
    """
    kind, no_weights = int(parameters.statistic_kind), np.empty(0, np.int32)
    formulas: list[tuple[int, float, float, float, int]]
    if parameters.uses_paper_statistics:
        formulas = [
            (i, p, 1, 0.5, _PAPER_MAX_BIN) for i in range(len(targets)) for p in _PAPER_PRIORS
        ]
        definitions = StatisticDefinitions(
            kind, np.array(formulas, FORMULA_DTYPE), _PAPER_MAX_BIN, False
        )
        return StatisticInputs(definitions, quantize_targets(targets), no_weights)

    prior_weight, max_bin = _ADAPTIVE_PRIOR_WEIGHT, _ADAPTIVE_MAX_BIN
    if regression_y is not None and _is_determined_by_category(targets[0], codes):
        targets = _make_fine_target(regression_y)[None]
        prior_weight, max_bin = _FINE_PRIOR_WEIGHT, _FINE_MAX_BIN
    weight_unit, quantized_weights = 1.0, no_weights
    if is_weighted := np.ptp(weights) > 0:
        weight_unit = min(_MAX_WEIGHT_QUANTIZATION, MAX_PACKED_COUNT / len(weights) - 1)
        quantized_weights = np.maximum(1, np.rint(weights * weight_unit)).astype(np.int32)
    means = np.average(targets, axis=1, weights=weights if is_weighted else None).clip(
        1e-4, 1 - 1e-4
    )
    formulas = [
        (i, mean, prior_weight * weight_unit, mean, max_bin) for i, mean in enumerate(means)
    ]
    definitions = StatisticDefinitions(
        kind, np.array(formulas, FORMULA_DTYPE), _ADAPTIVE_MAX_BIN, True
    )
    return StatisticInputs(definitions, quantize_targets(targets), quantized_weights)


def _make_class_targets(y: IndexArray, as_in_paper: bool) -> np.ndarray:
    """Return indicators (n_targets, n_rows) of classes, or of sets of classes.

    Up to _MAX_CLASS_TARGETS classes, each has its own. With more, the paper's statistics keep the
    largest. The adaptive ones use an output code: each class has a distinct random codeword, and
    each target is one of its bits.
    """
    classes_by_size = np.argsort(-np.bincount(y), kind="stable")
    if as_in_paper or len(classes_by_size) <= _MAX_CLASS_TARGETS:
        return np.asarray(y == classes_by_size[:_MAX_CLASS_TARGETS, None])
    rng = np.random.default_rng(0)
    codewords = rng.choice(2**_MAX_CLASS_TARGETS, len(classes_by_size), replace=False)
    return np.asarray(codewords >> np.arange(_MAX_CLASS_TARGETS)[:, None] & 1, bool)[:, y]


def _make_regression_target(y: FloatArray, weights: FloatArray, as_in_paper: bool) -> np.ndarray:
    """Map `y` to [0, 1]: the indicator of exceeding the median, or a normal CDF of its z-score."""
    z_scores = fit_standard_scaling(y, weights).standardize_values(y)
    if not as_in_paper:
        return np.asarray(ndtr(z_scores * 0.7))
    median = np.median(z_scores)
    return z_scores > median if median < z_scores.max() else z_scores >= median


def _make_fine_target(y: FloatArray) -> FloatArray:
    """Average the rank, which resolves the bulk, and the linear scale, which resolves the tails."""
    ranks = pd.Series(y).rank().to_numpy()
    return np.asarray((ranks - 1) / (len(y) - 1) + (y - y.min()) / np.ptp(y)) / 2


def _is_determined_by_category(target: FloatArray, codes: CodeArray) -> bool:
    """Return whether some feature's within-category variance is a small fraction of the total."""
    for feature_codes in codes:
        counts = np.bincount(feature_codes)
        n_categories = np.count_nonzero(counts)
        if _MIN_FINE_CATEGORIES <= n_categories <= len(target) / 2:
            means = np.bincount(feature_codes, target) / np.maximum(counts, 1)
            variance = ((target - means[feature_codes]) ** 2).sum() / (len(target) - n_categories)
            if variance < _MAX_FINE_UNEXPLAINED_VARIANCE * target.var() and np.ptp(target) > 0:
                return True
    return False
