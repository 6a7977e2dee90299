"""Calibration curves (reliability diagrams). The bins are large enough to disclose no row."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from harness.compare.configuration import CONSTANT_MODEL
from harness.compare.ranking import ModelRanking
from harness.config import Config
from harness.datasets.splitting import FOLD_COUNT
from harness.datasets.task import Task
from harness.reporting.document import Figure
from harness.reporting.figures import PlotStyle, Series, plot_curves

MAX_BINS = 10
MIN_ROWS_PER_BIN = 20
DIAGONAL_STYLE = PlotStyle(label="Perfect calibration", color="0.55", marker="", dashed=True)
NO_LEGEND_LABEL = "_"  # Matplotlib omits such a series from the legend
AXIS_LABELS = {
    Task.BINARY: ("Predicted probability of the positive class", "Fraction of positives"),
    Task.MULTICLASS: ("Probability of the predicted class", "Accuracy"),
    Task.REGRESSION: ("Mean prediction", "Mean of the target"),
}


class CalibrationCurve(NamedTuple):
    """The mean prediction and the mean outcome of each bin."""

    predicted: list[float]
    observed: list[float]


def build_calibration_figure(
    rankings: Sequence[ModelRanking], task: Task, config: Config
) -> Figure | None:
    """Return one panel per model, or None if no model has a curve of two or more bins."""
    panels = {}
    for ranking in rankings:
        results = ranking.results[:FOLD_COUNT]  # these splits have disjoint test rows
        curve = compute_calibration_curve(
            np.concatenate([result.predictions for result in results]),
            np.concatenate([result.targets for result in results]),
        )
        if len(curve.predicted) > 1 and ranking.model != CONSTANT_MODEL:
            values = curve.predicted + curve.observed
            limits = [min(values), max(values)]
            style = PlotStyle.from_spec(config.model[ranking.model]).with_label(NO_LEGEND_LABEL)
            panels[ranking.label] = [
                Series(DIAGONAL_STYLE, limits, limits),
                Series(style, curve.predicted, curve.observed),
            ]
    if not panels:
        return None
    caption = "Calibration on the test rows, in bins of equal size."
    notes = ["A point above the diagonal is a prediction that is too low."]
    return Figure("calibration", caption, plot_curves(panels, *AXIS_LABELS[task]), notes)


def compute_calibration_curve(predictions: np.ndarray, targets: np.ndarray) -> CalibrationCurve:
    """Return the curve over equal-frequency bins of `predictions`.

    For (n_rows, n_classes) probabilities it is the top-label curve: confidence against accuracy.
    """
    if predictions.ndim == 2:
        predictions, targets = predictions.max(axis=1), predictions.argmax(axis=1) == targets
    # Break ties randomly: otherwise a table that is sorted by its target would bias the curve.
    order = np.lexsort([np.random.default_rng(0).random(len(targets)), predictions])
    bins = np.array_split(order, np.clip(len(order) // MIN_ROWS_PER_BIN, 1, MAX_BINS))
    return CalibrationCurve(
        predicted=[predictions[indices].mean() for indices in bins],
        observed=[targets[indices].mean() for indices in bins],
    )
