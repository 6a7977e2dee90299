"""Create the hyperparameter search and the final fit of one model on one split."""

from harness.config import Config, Settings
from harness.datasets.dataset import Dataset
from harness.execution.fit_spec import FitJob, FitSpec
from harness.execution.resources import get_threads_per_fit
from harness.models.estimator_config import EstimatorConfig
from harness.models.registry import get_library
from harness.tuning.search import HyperparameterSearch


def create_search(
    model: str, split: int, dataset: Dataset, config: Config
) -> HyperparameterSearch | None:
    """Return the search on the training rows of `split`, or None if `model` is not tuned.

    Each split has its own search: another split's training rows include this one's test rows.
    """
    spec, method = config.model[model], config.tuning.method
    if method == "search" and spec.search:
        return HyperparameterSearch(config, dataset, model, spec.search, split)
    if method == "defaults" and get_library(spec.library).is_boosting:
        return HyperparameterSearch(config, dataset, model, {}, split)  # tunes only the tree count
    return None


def create_fit_job(
    model: str, split: int, tuned_settings: Settings | None, dataset: Dataset, config: Config
) -> FitJob:
    """Return the fit that is scored on `split`. `tuned_settings` replace early stopping."""
    spec = config.model[model]
    estimator_config = (
        EstimatorConfig.from_spec(spec, tuned_settings)
        .with_row_order(dataset.time_ordered)
        .with_tree_limit(config.max_trees)
    )
    fit_spec = FitSpec(
        estimator_config=estimator_config,
        seed=split,
        threads=get_threads_per_fit(config),
        split=split,
        train_rows=config.max_train_rows,
        stopping=spec.stopping if tuned_settings is None else None,
    )
    return FitJob(dataset, fit_spec, f"{spec.label}, split {split + 1}")
