"""Upper limits on the configuration's counts, so that a mistyped one fails before any work."""

from collections.abc import Mapping
from typing import Any

from harness.errors import HarnessError
from harness.text import shorten_text

_MAX_SECONDS = 2_000_000  # 23 days; socket and thread timeouts overflow at 2**31 milliseconds
_MAX_RANDOM_SEED = 2**31 - 1
# By dotted key. The limit of a list applies to each element.
MAX_VALUES = {
    "seeds": 1_000,
    "threads": 1_024,
    "max_trees": 1_000_000,
    "tuning.trials": 100_000,
    "tuning.folds": 100,
    "tuning.max_trees": 1_000_000,
    "tuning.patience": 1_000_000,
    "tuning.seed": _MAX_RANDOM_SEED,
    "ablation.seeds": 1_000,
    "ablation.catboost_seeds": 1_000,
    "ablation.max_trees": 1_000_000,
    "ablation.stopping.patience": 1_000_000,
    "executor.workers": 1_024,
    "executor.time_limit": _MAX_SECONDS,
    "download.connect_seconds": _MAX_SECONDS,
    "experiment.combinations.values": 100,
    "experiment.permutations.values": 1_000,
    "experiment.running_time.rows": 100_000_000,
    "experiment.running_time.columns": 100_000,
    "experiment.running_time.trees": 1_000_000,
    "experiment.running_time.repeats": 1_000,
    "experiment.prediction_shift.sample_sizes": 100_000,
    "experiment.prediction_shift.repeats": 100_000_000,
    "experiment.prediction_shift.leakage_rows": 10_000_000,
    "experiment.prediction_shift.leakage_repeats": 100_000,
}
MAX_GENERATED_CELLS = 2_000_000_000  # of the running-time experiment's table; Epsilon has 10**9


def check_limits(values: Mapping[str, Any]) -> None:
    """Raise `HarnessError` if a number in the composed `values` exceeds its limit."""
    for key, limit in MAX_VALUES.items():
        for number in _get_numbers(values, key):
            if number > limit:
                raise HarnessError(
                    f"Cannot use {key}={shorten_text(str(number))}: the limit is {limit:,}."
                )
    for n_rows in _get_numbers(values, "experiment.running_time.rows"):
        for n_columns in _get_numbers(values, "experiment.running_time.columns"):
            if n_rows * n_columns > MAX_GENERATED_CELLS:
                raise HarnessError(
                    f"Cannot use experiment.running_time.rows={n_rows} with columns={n_columns}: "
                    f"the limit is {MAX_GENERATED_CELLS:,} cells."
                )


def _get_numbers(values: Mapping[str, Any], dotted_key: str) -> list[float]:
    """Return the numbers at `dotted_key`. Validation reports values of any other type."""
    value: Any = values
    for key in dotted_key.split("."):
        value = value.get(key) if isinstance(value, Mapping) else None
    items = value if isinstance(value, list) else [value]
    items = [float(item) if isinstance(item, str) and item.isdecimal() else item for item in items]
    return [item for item in items if isinstance(item, int | float)]
