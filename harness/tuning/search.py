"""Cross-validated hyperparameter search for one model on one dataset.

An unfinished search stores no state of its own. It is seeded, so a replay requests the same fits,
and the result store supplies them up to the trial at which the earlier run stopped.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from harness.config import Config, SearchDistribution, Settings
from harness.datasets.dataset import Dataset
from harness.execution.fingerprint import get_package_version, hash_import_closure
from harness.execution.fit_spec import FitJob, FitSpec, FoldSpec
from harness.execution.keys import compute_store_key
from harness.execution.resources import get_threads_per_fit
from harness.execution.result import FitFailure, FitOutcome, FitResult
from harness.models.estimator_config import EstimatorConfig
from harness.models.registry import N_ESTIMATORS, get_library
from harness.tuning.result import TuningResult
from harness.tuning.sampling import create_study, sample_settings

# A best tree count above this fraction of the limit counts as reaching it: a noisy loss curve that
# is still decreasing can have its minimum shortly before the end.
TREE_LIMIT_FRACTION = 0.98


class _BestTrial(NamedTuple):
    validation_loss: float
    settings: Settings


class HyperparameterSearch:
    """A sequential search with an ask-and-tell interface. The caller runs the fits.

    Settings that the user has overridden are removed from `space`. If it is then empty, the search
    has one trial, which selects only the tree count. `split` is an index into `dataset.splits`.
    """

    def __init__(
        self,
        config: Config,
        dataset: Dataset,
        model: str,
        space: Mapping[str, SearchDistribution],
        split: int = 0,
    ) -> None:
        self._config = config
        self._dataset = dataset
        self._model_name = model
        self._model_spec = config.model[model]
        self._split_index = split
        get_canonical_name = get_library(self._model_spec.library).get_canonical_name
        overridden_names = set(map(get_canonical_name, self._model_spec.overrides))
        self._space = {
            name: space[name] for name in space if get_canonical_name(name) not in overridden_names
        }
        self._max_trees = min(config.tuning.max_trees, config.max_trees or config.tuning.max_trees)

        self.max_trial_count = config.tuning.trials if self._space else 1
        self.completed_trial_count = 0
        self.cached_result: TuningResult | None = None  # from the store; it replaces all trials
        self._pending_settings: Settings | None = None  # set between `ask` and `tell`
        self._pending_trial: Any = None
        self._total_fit_seconds = 0.0
        self._best_trial: _BestTrial | None = None
        self._last_failure: str | None = None

    @cached_property
    def key(self) -> str:
        """A hash of all code and inputs that determine the search's result."""
        return compute_store_key(
            hash_import_closure(__name__),
            get_package_version("optuna"),
            self._dataset.name,
            self._model_name,
            self._split_index,
            [fit.key for fit in self._make_fold_fits({})],
            [(name, dimension.model_dump()) for name, dimension in self._space.items()],
            self._config.tuning.model_dump(),
        )

    @property
    def is_finished(self) -> bool:
        return (
            self.cached_result is not None
            or self.completed_trial_count >= self.max_trial_count
            or self.remaining_budget_seconds <= 0
        )

    @property
    def remaining_budget_seconds(self) -> float:
        """The budget minus the stored training times, so that a replay ends at the same trial."""
        return (self._config.tuning.budget_seconds or np.inf) - self._total_fit_seconds

    def ask(self) -> list[FitJob]:
        """Return the next trial's fits, one per fold. They stay the same until `tell` is called."""
        if self._pending_settings is None:
            self._pending_trial = self._study.ask() if self._space else None
            self._pending_settings = sample_settings(self._pending_trial, self._space)
        return self._make_fold_fits(self._pending_settings)

    def tell(self, outcomes: Sequence[FitOutcome]) -> None:
        """Complete the pending trial with the outcomes of its fits. A failure has infinite loss."""
        settings, self._pending_settings = self._pending_settings or {}, None
        self.completed_trial_count += 1
        results = [outcome for outcome in outcomes if isinstance(outcome, FitResult)]
        failures = [outcome for outcome in outcomes if isinstance(outcome, FitFailure)]
        self._total_fit_seconds += sum(result.fit_seconds for result in results)
        if failures:
            loss = np.inf
            self._last_failure = failures[0].reason
        else:
            loss_curve = average_loss_curves([result.validation_losses for result in results])
            loss = float(loss_curve.min())
            if self._best_trial is None or loss < self._best_trial.validation_loss:
                boosting_settings = _select_boosting_settings(
                    self._model_spec.library, results[0], loss_curve
                )
                self._best_trial = _BestTrial(loss, settings | boosting_settings)
        if self._space:
            self._study.tell(self._pending_trial, loss)

    def get_result(self) -> TuningResult:
        """Return the cached result, or else the result of the trials completed so far."""
        if self.cached_result is not None:
            return self.cached_result
        settings = self._best_trial.settings if self._best_trial else {}
        tree_count = settings.get(N_ESTIMATORS, 0)
        return TuningResult(
            dataset=self._dataset.name,
            model=self._model_name,
            split=self._split_index,
            method="search" if self._space else "defaults",
            settings=settings,
            trials=self.completed_trial_count,
            seconds=self._total_fit_seconds,
            validation_loss=self._best_trial.validation_loss if self._best_trial else None,
            reached_tree_limit=tree_count >= TREE_LIMIT_FRACTION * self._max_trees,
            failure=self._last_failure,
        )

    @cached_property
    def _study(self) -> Any:
        return create_study(self._config.tuning.seed)

    def _make_fold_fits(self, settings: Settings) -> list[FitJob]:
        tuning = self._config.tuning
        if get_library(self._model_spec.library).is_boosting:
            settings = settings | {N_ESTIMATORS: self._max_trees}
        estimator_config = EstimatorConfig.from_spec(self._model_spec, settings).with_row_order(
            self._dataset.time_ordered
        )
        title = (
            f"{self._dataset.name} {self._model_name}, "
            f"trial {self.completed_trial_count + 1} of {self.max_trial_count}"
        )
        fits = []
        for fold_index in range(tuning.folds):
            fit_spec = FitSpec(
                estimator_config=estimator_config,
                seed=tuning.seed,
                threads=get_threads_per_fit(self._config),
                split=self._split_index,
                train_rows=self._config.max_train_rows,
                fold=FoldSpec(
                    index=fold_index,
                    count=tuning.folds,
                    early_stopping_rounds=tuning.early_stopping_rounds,
                ),
            )
            fits.append(FitJob(self._dataset, fit_spec, f"{title}, fold {fold_index + 1}"))
        return fits


def average_loss_curves(curves: Sequence[np.ndarray]) -> np.ndarray:
    """Return the folds' mean loss after each round, with NaN replaced by infinity.

    A curve that stopped early is padded with its last value.
    """
    length = max(len(curve) for curve in curves)
    padded_curves = [np.pad(curve, (0, length - len(curve)), mode="edge") for curve in curves]
    return np.nan_to_num(np.mean(padded_curves, axis=0), nan=np.inf, posinf=np.inf)


def _select_boosting_settings(
    library: str, fold_result: FitResult, loss_curve: np.ndarray
) -> Settings:
    """Return the tree count that minimizes `loss_curve`, and the fold's automatic settings."""
    fold_config = EstimatorConfig(library=library, settings=fold_result.settings)
    n_trees = int(loss_curve.argmin()) + 1
    return fold_config.select_refit_settings(n_trees, fold_result.resolved_settings)
