"""Ordered boosting, from scratch.

`training.boosting_loop` is the paper's Algorithm 3, and `tree.grower` is its Algorithm 2.
docs/algorithm.md maps the paper's notation to the modules.
"""

from harness.boosting.encoder import OrderedTargetEncoder
from harness.boosting.estimators import OrderedBoostingClassifier, OrderedBoostingRegressor
from harness.boosting.parameters import PAPER_SETTINGS
from harness.boosting.precompile import compile_kernels

__all__ = [
    "PAPER_SETTINGS",
    "OrderedBoostingClassifier",
    "OrderedBoostingRegressor",
    "OrderedTargetEncoder",
    "compile_kernels",
]
