"""Sampling of hyperparameters with Optuna's tree-structured Parzen estimator (TPE)."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from harness.config import DistributionName, SearchDistribution, Settings

if TYPE_CHECKING:
    from optuna import Study, Trial

# (trial, setting name, `SearchDistribution.values`) -> sampled value
type SuggestFunction = Callable[[Trial, str, tuple[Any, ...]], Any]


def _suggest_zero_or_log_uniform(trial: Trial, name: str, bounds: tuple[Any, ...]) -> float:
    if trial.suggest_categorical(f"{name} is 0", (0, 1)):
        return 0.0
    return trial.suggest_float(name, *bounds, log=True)


SUGGEST_FUNCTIONS: dict[DistributionName, SuggestFunction] = {
    "uniform": lambda trial, name, bounds: trial.suggest_float(name, *bounds),
    "log_uniform": lambda trial, name, bounds: trial.suggest_float(name, *bounds, log=True),
    "zero_or_log_uniform": _suggest_zero_or_log_uniform,
    "integer": lambda trial, name, bounds: trial.suggest_int(name, *bounds),
    "log_integer": lambda trial, name, bounds: trial.suggest_int(name, *bounds, log=True),
    "choice": lambda trial, name, choices: trial.suggest_categorical(name, choices),
}


def create_study(seed: int) -> Study:
    """Return an in-memory study that minimizes the loss with a seeded TPE sampler."""
    import optuna  # slow to import, and most runs do not search

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    return optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed))


def sample_settings(trial: Trial, space: Mapping[str, SearchDistribution]) -> Settings:
    """Return one value for each setting in `space`."""
    return {
        name: SUGGEST_FUNCTIONS[dimension.distribution](trial, name, dimension.values)
        for name, dimension in space.items()
    }
