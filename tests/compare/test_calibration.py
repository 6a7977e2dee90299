"""The binning of calibration curves."""

import numpy as np
import pytest

from harness.compare.calibration import compute_calibration_curve


def test_ties_are_broken_randomly():
    curve = compute_calibration_curve(np.full(2000, 0.5), np.repeat([0, 1], 1000))
    assert curve.predicted == [0.5] * 10
    assert curve.observed == pytest.approx(curve.predicted, abs=0.1)


def test_bins_have_at_least_twenty_rows():
    assert len(compute_calibration_curve(np.arange(59.0), np.arange(59.0)).predicted) == 2
