"""The estimators' constructor parameters, their constraints, and the paper's values.

`docstrings` documents each parameter, and `resolved_parameters` chooses the automatic values.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from enum import IntEnum
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from harness.boosting.losses import DerivativeFunction


class StatisticKind(IntEnum):
    """Which rows enter a training row's target statistic (section 3.2 of the paper)."""

    ORDERED = 0
    GREEDY = 1
    HOLDOUT = 2
    LEAVE_ONE_OUT = 3


class _Range(NamedTuple):
    number_type: type
    low: float
    high: float
    allows_none: bool = False

    def validate_value(self, name: str, value: Any) -> None:
        if value is None and self.allows_none:
            return
        number = value.item() if isinstance(value, np.generic) else value
        if not (isinstance(number, self.number_type) and self.low <= number <= self.high):  # type: ignore[operator]
            noun = "an integer" if self.number_type is Integral else "a number"
            raise ValueError(
                f"{name} must be {noun} from {self.low:g} to {self.high:g}, not {value!r}."
            )


class _Options(NamedTuple):
    options: Sequence[Any]

    def validate_value(self, name: str, value: Any) -> None:
        if not np.isscalar(value) or value not in self.options:
            raise ValueError(f"{name} must be one of {list(self.options)}, not {value!r}.")


def _declare_range(
    default: Any, number_type: type, low: float, high: float, allows_none: bool = False
) -> Any:
    constraint = _Range(number_type, low, high, allows_none or default is None)
    return field(default=default, metadata={"constraint": constraint})


def _declare_options(default: Any, *alternatives: Any) -> Any:
    return field(default=default, metadata={"constraint": _Options((default, *alternatives))})


@dataclass(kw_only=True, eq=False, repr=False)
class EstimatorParameters:
    """The parameters as the user gave them."""

    n_estimators: int | None = _declare_range(None, Integral, 1, 1_000_000)
    learning_rate: float | None = _declare_range(None, Real, 1e-9, 2)
    max_depth: int = _declare_range(6, Integral, 1, 16)
    boosting: str = _declare_options("plain", "ordered")
    target_statistic: str = _declare_options(*(kind.name.lower() for kind in StatisticKind))
    n_permutations: int | None = _declare_range(None, Integral, 1, 64)
    max_combination_size: int = _declare_range(4, Integral, 1, 8)
    one_hot_max_size: int = _declare_range(2, Integral, 0, 255)
    combination_penalty: float | None = _declare_range(None, Real, 0, 100)
    l2_regularization: float = _declare_range(1.0, Real, 0, 1e12)
    split_score: str = _declare_options("newton", "cosine")
    min_split_gain: float = _declare_range(0.0, Real, 0, 1e300)
    random_strength: float = _declare_range(1.0, Real, 0, 1e6)
    bagging_temperature: float = _declare_range(0.0, Real, 0, 10)
    leaf_steps: int = _declare_range(1, Integral, 1, 100)
    max_bins: int | None = _declare_range(None, Integral, 2, 255)
    loss: str | DerivativeFunction = "auto"

    # Extensions of the paper's algorithm.
    n_members: int | None = _declare_range(None, Integral, 1, 64)
    subsample: float | None = _declare_range(None, Real, 0.001, 1)
    column_share: float | None = _declare_range(None, Real, 0.001, 1)
    new_combinations: int | None = _declare_range(4, Integral, 1, 1_000_000, allows_none=True)
    max_prefixes: int | None = _declare_range(3, Integral, 1, 64, allows_none=True)
    statistic_grid: str = _declare_options("adaptive", "paper")
    numeric_statistics: bool = _declare_options(True, False)
    also_one_hot: int = _declare_range(16, Integral, 0, 255)
    rate_growth: float | None = _declare_range(None, Real, 0, 1)
    average_permutations: bool = _declare_options(True, False)
    start_from_mean: bool = _declare_options(True, False)
    calendar_features: bool = _declare_options(True, False)
    merge_duplicates: bool = _declare_options(True, False)
    marginalize_unseen: bool = _declare_options(True, False)

    categorical_features: Sequence[str | int] | None = None
    time_ordered: bool = _declare_options(False, True)
    early_stopping_rounds: int | None = _declare_range(None, Integral, 1, 1_000_000)
    cache_megabytes: float | None = _declare_range(None, Real, 0, 1e9)
    verbose: bool | int = _declare_range(False, Integral, -1000, 1000, allows_none=True)
    n_jobs: int | None = _declare_range(None, Integral, -4096, 4096)
    random_state: int | np.random.RandomState | None = 0


PAPER_SETTINGS: dict[str, Any] = {
    "n_estimators": 1000,
    "learning_rate": 0.03,
    "max_depth": 6,
    "boosting": "ordered",
    "n_permutations": 3,
    "max_combination_size": 4,
    "one_hot_max_size": 2,
    "combination_penalty": 0.5,
    "l2_regularization": 3.0,
    "split_score": "cosine",
    "random_strength": 1.0,
    "bagging_temperature": 1.0,
    "max_bins": 255,
    "n_members": 1,
    "subsample": 1.0,
    "column_share": 1.0,
    "new_combinations": None,
    "max_prefixes": None,
    "statistic_grid": "paper",
    "numeric_statistics": False,
    "also_one_hot": 0,
    "rate_growth": 0.0,
    "average_permutations": False,
    "start_from_mean": False,
    "calendar_features": False,
    "merge_duplicates": False,
    "marginalize_unseen": False,
}


def validate_parameters(parameters: EstimatorParameters) -> None:
    """Raise a ValueError that names the first invalid parameter."""
    for parameter in fields(EstimatorParameters):
        if constraint := parameter.metadata.get("constraint"):
            constraint.validate_value(parameter.name, getattr(parameters, parameter.name))
    if not (callable(parameters.loss) or parameters.loss == "auto"):
        raise ValueError(
            'loss must be "auto" or a function (y, scores) -> (gradients, hessians), '
            f"not {parameters.loss!r}."
        )
    if parameters.n_jobs == 0:
        raise ValueError("n_jobs cannot be 0: give a number of threads, or None for all.")
    if parameters.min_split_gain > 0 and parameters.split_score != "newton":
        raise ValueError('min_split_gain > 0 requires split_score="newton".')
    if callable(parameters.loss) and parameters.leaf_steps > 1:
        raise ValueError("A custom loss function supports one Newton step: set leaf_steps=1.")
