"""Training and evaluation of one fit. Test rows are read only after training has finished."""

import time
import warnings
from dataclasses import replace

import numpy as np

from harness.datasets.dataset import Dataset
from harness.datasets.splitting import make_validation_folds, make_validation_split, subsample_rows
from harness.datasets.task import Task
from harness.errors import HarnessError
from harness.execution.fingerprint import compute_source_fingerprint, get_versions
from harness.execution.fit_spec import FitSpec
from harness.execution.memory import PeakMemory
from harness.execution.result import FitFailure, FitOutcome, FitResult
from harness.models.adapter_loading import load_adapter
from harness.models.adapters.base import LabeledData, ValidationSet
from harness.models.estimator_config import EstimatorConfig
from harness.models.pipeline import ModelPipeline

# As `early_stopping_rounds`, this records the validation losses without ever stopping early.
UNLIMITED_ROUNDS = 10**6
UNSEEN_VALUES_WARNING = r"Column .* that `fit` did not see"


def try_warm_up_library(estimator_config: EstimatorConfig) -> FitFailure | None:
    """Hash, import and compile the library's code, so that a fit's timeout excludes that time."""
    try:
        compute_source_fingerprint(estimator_config.library)
        load_adapter(estimator_config.library).warm_up(estimator_config)
    except Exception as error:
        return FitFailure.from_exception(error)
    return None


def try_run_fit(dataset: Dataset, fit_spec: FitSpec) -> FitOutcome:
    """Return the result of `run_fit` with this process's source fingerprint, or the failure."""
    try:
        fingerprint = compute_source_fingerprint(fit_spec.estimator_config.library)
        with warnings.catch_warnings():
            # Splits by group or by time are meant to test on categories that training lacks.
            warnings.filterwarnings("ignore", UNSEEN_VALUES_WARNING, UserWarning)
            return replace(run_fit(dataset, fit_spec), source_fingerprint=fingerprint)
    except Exception as error:
        return FitFailure.from_exception(error)


def run_fit(dataset: Dataset, fit_spec: FitSpec) -> FitResult:
    """Train the model and, unless the fit is a cross-validation fold, predict the test set."""
    load_adapter(fit_spec.estimator_config.library).warm_up(fit_spec.estimator_config)
    split = dataset.splits[fit_spec.split]
    train_indices = subsample_rows(dataset, split.train, fit_spec.train_rows, fit_spec.seed)

    with PeakMemory() as memory:
        start_time = time.perf_counter()
        model, early_stopping_losses = train_model(dataset, fit_spec, train_indices)
        fit_seconds = time.perf_counter() - start_time

    predictions, targets, predict_seconds = np.empty(0), np.empty(0), 0.0
    if fit_spec.fold is None:
        features, targets, _ = _select_rows(dataset, split.test)
        start_time = time.perf_counter()
        predictions = model.predict(features)
        predict_seconds = time.perf_counter() - start_time
        _validate_predictions(predictions, dataset)

    summary = model.build_summary()
    validation_losses = early_stopping_losses or summary.validation_losses
    return FitResult(
        predictions=predictions,
        targets=targets,
        validation_losses=np.array(validation_losses, dtype=np.float64),
        n_trees=summary.n_trees,
        n_train_rows=len(train_indices),
        fit_seconds=fit_seconds,
        predict_seconds=predict_seconds,
        peak_memory_bytes=memory.peak_bytes,
        model_bytes=summary.size_bytes,
        settings=fit_spec.estimator_config.settings,
        resolved_settings=summary.settings,
        versions=get_versions(fit_spec.estimator_config),
    )


def train_model(
    dataset: Dataset, fit_spec: FitSpec, train_indices: np.ndarray
) -> tuple[ModelPipeline, list[float]]:
    """Return the final model and, if it is a refit, the early-stopped model's validation losses."""
    seed, stopping = fit_spec.seed, fit_spec.effective_stopping
    model = ModelPipeline(fit_spec.estimator_config, dataset, seed, fit_spec.threads)
    if fold := fit_spec.fold:
        split = make_validation_folds(dataset, train_indices, fold.count, seed)[fold.index]
        early_stopping_rounds = fold.early_stopping_rounds or UNLIMITED_ROUNDS
    elif stopping:
        split = make_validation_split(dataset, train_indices, stopping.validation_fraction, seed)
        early_stopping_rounds = stopping.early_stopping_rounds
    else:
        model.fit(_select_rows(dataset, train_indices))
        return model, []

    model.fit(
        _select_rows(dataset, split.train),
        ValidationSet(_select_rows(dataset, split.test), early_stopping_rounds),
    )
    if not (stopping and stopping.refit):
        return model, []
    summary = model.build_summary()
    del model  # so that the peak memory is that of one fit
    estimator_config = fit_spec.estimator_config
    refit_config = estimator_config.with_settings(
        estimator_config.select_refit_settings(summary.n_trees, summary.settings)
    )
    model = ModelPipeline(refit_config, dataset, seed, fit_spec.threads)
    model.fit(_select_rows(dataset, train_indices))
    return model, summary.validation_losses


def _validate_predictions(predictions: np.ndarray, dataset: Dataset) -> None:
    """Raise for predictions that the metrics would misread, as another objective can give."""
    if not np.isfinite(predictions).all():
        raise ArithmeticError("the model predicts NaN or infinity")
    row_shape = (dataset.n_classes,) if dataset.task is Task.MULTICLASS else ()
    is_regression = dataset.task is Task.REGRESSION
    is_in_range = is_regression or ((predictions >= 0) & (predictions <= 1 + 1e-6)).all()
    if predictions.shape[1:] != row_shape or not is_in_range:
        expected = "one value for each row" if is_regression else "class probabilities"
        raise HarnessError(f"The model does not predict {expected}. Choose another objective.")


def _select_rows(dataset: Dataset, row_indices: np.ndarray) -> LabeledData:
    features = dataset.features.iloc[row_indices].reset_index(drop=True)
    groups = None if dataset.groups is None else dataset.groups[row_indices]
    return LabeledData(features, dataset.target[row_indices], groups)
