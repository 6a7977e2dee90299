import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.boosting.resolved_parameters import UNLIMITED
from harness.boosting.training.supporting_models import compute_prefix_lengths


@settings(max_examples=50, deadline=None, derandomize=True, database=None)
@given(st.integers(2, 10**8))
def test_prefix_count_is_logarithmic_and_total_length_is_linear(n_rows):
    lengths = np.array(compute_prefix_lengths(n_rows, UNLIMITED))
    assert lengths[-1] == n_rows
    assert ((lengths[:-1] < lengths[1:]) & (lengths[1:] <= 2 * lengths[:-1])).all()
    assert len(lengths) <= np.log2(n_rows) + 2
    assert lengths[1:].sum() <= 2 * n_rows + len(lengths)
