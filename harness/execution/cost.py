"""Approximate training times, used to order fits and to estimate the duration of a run."""

from harness.config import Settings
from harness.execution.fit_spec import FitJob
from harness.models.registry import LEARNING_RATE, N_ESTIMATORS, get_library

SETUP_NANOSECONDS_PER_CELL = 60
OVERHEAD_SECONDS = 0.05
REFERENCE_THREAD_COUNT = 2  # at which `CostCoefficients` are measured
THREAD_SCALING_EXPONENT = 0.7

# Assumed where a model's settings give no value.
DEFAULT_TREE_COUNT = 1000
DEFAULT_LEARNING_RATE = 0.1
DEFAULT_ONE_HOT_MAX_SIZE = 2


def estimate_fit_seconds(fit: FitJob) -> float:
    """Return the training time that the library's `CostCoefficients` predict for `fit`."""
    spec, settings = fit.spec, fit.spec.estimator_config.settings
    cost = get_library(spec.estimator_config.library).get_cost(settings)

    tree_count = _get_positive_setting(settings, N_ESTIMATORS, DEFAULT_TREE_COUNT)
    validation = spec.fold or spec.stopping
    if validation and validation.early_stopping_rounds:
        learning_rate = _get_positive_setting(settings, LEARNING_RATE, DEFAULT_LEARNING_RATE)
        best_tree_count = cost.stopping_rate_sum / learning_rate
        tree_count = min(tree_count, best_tree_count + validation.early_stopping_rounds)
    if spec.stopping and spec.stopping.refit:
        tree_count *= 2

    column_count = fit.dataset.features.shape[1]
    statistic_count = _count_target_encoded_columns(fit)
    tree_nanoseconds = (
        cost.column_nanoseconds * column_count + cost.statistic_nanoseconds * statistic_count
    )
    row_nanoseconds = SETUP_NANOSECONDS_PER_CELL * column_count + tree_count * tree_nanoseconds
    thread_factor = (REFERENCE_THREAD_COUNT / spec.threads) ** THREAD_SCALING_EXPONENT
    return OVERHEAD_SECONDS + 1e-9 * (fit.n_train_rows * row_nanoseconds) * thread_factor


def format_duration(seconds: float) -> str:
    """Return `seconds` in the largest unit that gives a value of at least 2, as in "3 min"."""
    for unit, unit_seconds in (("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * unit_seconds:
            return f"{seconds / unit_seconds:.0f} {unit}"
    return f"{seconds:.0f} s"


def _count_target_encoded_columns(fit: FitJob) -> int:
    """Return the number of columns for which the library itself computes target statistics."""
    estimator_config = fit.spec.estimator_config
    if estimator_config.categoricals != "native":
        return 0
    one_hot_max_size = _get_positive_setting(
        estimator_config.settings, "one_hot_max_size", DEFAULT_ONE_HOT_MAX_SIZE
    )
    return sum(category_count > one_hot_max_size for category_count in fit.dataset.category_counts)


def _get_positive_setting(settings: Settings, name: str, default: float) -> float:
    """Return `settings[name]` if it is a positive number, and `default` otherwise.

    An invalid value must fail its own fit, not the planning of the whole run.
    """
    value = settings.get(name)
    return value if isinstance(value, int | float) and value > 0 else default
