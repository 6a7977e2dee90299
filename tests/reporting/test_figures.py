import math

from harness.reporting.figures import PAPER_STYLE, ForestRow, plot_forest
from harness.stats.estimate import Estimate


def test_forest_plot_accepts_unbounded_interval():
    interval = Estimate(1.0, math.inf, 1).compute_interval(0.05)
    assert "<svg" in plot_forest({"Data": [ForestRow(PAPER_STYLE, 1.0, interval)]}, "x")
