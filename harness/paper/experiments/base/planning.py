"""The planner, with which an experiment selects datasets and models and lists its fits."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from harness.config import Config, EarlyStoppingConfig, Settings
from harness.datasets.dataset import Dataset
from harness.datasets.loading import LoadedDatasets, load_datasets
from harness.errors import HarnessError, make_unknown_name_error
from harness.execution.fit_spec import FitJob, FitSpec
from harness.execution.resources import get_threads_per_fit
from harness.models.estimator_config import EstimatorConfig
from harness.models.registry import (
    CATBOOST,
    LEARNING_RATE,
    LIBRARIES,
    N_ESTIMATORS,
    Library,
    OrderedBoostingSupport,
    get_library,
)
from harness.tuning.result import TuningResult


class PlannedFit(NamedTuple):
    """A fit, with the model and variant names under which its result is reported."""

    model: str
    variant: str
    job: FitJob


class Planner:
    """Gives experiments the run's datasets and models, and builds their fits.

    Attributes
    ----------
    config : Config
        The configuration of the run.
    tuning_results : dict
        The `TuningResult` of each (dataset name, model name).
    loaded : LoadedDatasets
        The available and unavailable datasets. Empty until `datasets` is first read.
    """

    def __init__(self, config: Config) -> None:
        self.config = config
        self.tuning_results: dict[tuple[str, str], TuningResult] = {}
        self.loaded = LoadedDatasets([], {})

    @cached_property
    def datasets(self) -> list[Dataset]:
        """The available datasets, loaded lazily so that a simulation downloads nothing."""
        self.loaded = load_datasets(self.config)
        return self.loaded.datasets

    @property
    def categorical_datasets(self) -> list[Dataset]:
        """The available datasets that have a categorical column."""
        return [dataset for dataset in self.datasets if dataset.categorical_columns]

    def add_tuning_results(self, results: Iterable[TuningResult]) -> None:
        self.tuning_results |= {(result.dataset, result.model): result for result in results}

    def get_library(self, model: str) -> Library:
        """Return the library of `model`. Raise HarnessError if no model has that name."""
        if model not in self.config.model:
            raise make_unknown_name_error("model", model, self.config.model)
        return get_library(self.config.model[model].library)

    def select_models(self, models: Sequence[str]) -> list[str]:
        """Return the distinct `models` whose library is also that of a model in `config.models`."""
        enabled_libraries = [self.get_library(model) for model in self.config.models]
        return [
            model for model in dict.fromkeys(models) if self.get_library(model) in enabled_libraries
        ]

    def select_capable_models[Capability](
        self, models: Sequence[str], get_capability: Callable[[Library], Capability | None]
    ) -> dict[str, Capability]:
        """Return `get_capability(library)` for each model of `select_models(models)`.

        Raise HarnessError if it returns None for any of `models`.
        """
        capabilities = {}
        for model in models:
            capability = get_capability(self.get_library(model))
            if capability is None:
                names = [name for name, library in LIBRARIES.items() if get_capability(library)]
                raise HarnessError(
                    f"The model '{model}' lacks a setting that one of the experiments varies. "
                    f"Give that experiment only models of: {', '.join(names)}."
                )
            capabilities[model] = capability
        return {model: capabilities[model] for model in self.select_models(models)}

    def select_ordered_boosting_models(
        self, models: Sequence[str]
    ) -> dict[str, OrderedBoostingSupport]:
        """Return `select_capable_models` for the capability of ordered boosting."""
        return self.select_capable_models(models, lambda library: library.ordered_boosting)

    def plan_seeded_fits(
        self,
        dataset: Dataset,
        model: str,
        variant: str,
        estimator_config: EstimatorConfig,
        seed_count: int,
        *,
        stopping: EarlyStoppingConfig | None = None,
        train_rows: int | None = None,
        exclusive: bool = False,
    ) -> Iterator[PlannedFit]:
        """Yield a fit for each seed in `range(seed_count)`.

        The keyword arguments are those of `FitSpec`. `train_rows` defaults to `max_train_rows`.
        """
        threads = get_threads_per_fit(self.config)
        for seed in range(seed_count):
            spec = FitSpec(
                estimator_config=estimator_config,
                seed=seed,
                threads=threads,
                stopping=stopping,
                train_rows=train_rows or self.config.max_train_rows,
                exclusive=exclusive,
            )
            title = f"{dataset.name} {model} {variant}".rstrip() + f", seed {seed}"
            yield PlannedFit(model, variant, FitJob(dataset, spec, title))

    def create_ablation_estimator_config(
        self, model: str, default_settings: Settings | None = None
    ) -> EstimatorConfig:
        """Return `model` with the base settings of the ablations, then `default_settings`.

        The user's overrides take precedence over both. The base settings are untuned, since
        settings tuned for one variant would favor it.
        """
        ablation, spec = self.config.ablation, self.config.model[model]
        budget = {LEARNING_RATE: ablation.learning_rate, N_ESTIMATORS: ablation.max_trees}
        settings = budget | ablation.settings.get(spec.library, {}) | (default_settings or {})
        return EstimatorConfig.from_spec(spec, settings).with_tree_limit(self.config.max_trees)

    def plan_ablation_fits(
        self,
        dataset: Dataset,
        model: str,
        variant: str,
        settings: Settings,
        *,
        base_config: EstimatorConfig | None = None,
        seed_multiplier: int = 1,
        train_rows: int | None = None,
    ) -> Iterator[PlannedFit]:
        """Yield a fit per seed of one ablation variant, with early stopping.

        `settings` define the variant. They are applied last, over `base_config`, which defaults to
        `create_ablation_estimator_config(model)`.
        """
        ablation = self.config.ablation
        base_config = base_config or self.create_ablation_estimator_config(model)
        seed_count = ablation.seeds
        is_expensive = self.get_library(model) is CATBOOST and base_config.categoricals == "native"
        if is_expensive and ablation.catboost_seeds:
            seed_count = ablation.catboost_seeds
        return self.plan_seeded_fits(
            dataset,
            model,
            variant,
            base_config.with_settings(settings),
            seed_multiplier * seed_count,
            stopping=ablation.stopping,
            train_rows=train_rows,
        )
