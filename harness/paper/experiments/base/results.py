"""The stored results of one experiment, grouped by dataset, model and variant."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from harness.datasets.dataset import DatasetInfo
from harness.errors import HarnessError
from harness.execution.result import FitResult
from harness.execution.store import ResultStore
from harness.models.registry import N_ESTIMATORS, Library, get_library
from harness.paper.published import PAPER_DATASETS, PAPER_PROTOCOL, LossName
from harness.paper.record import ExperimentRecord, RunRecord
from harness.reporting.figures import PlotStyle
from harness.reporting.formatting import format_count, format_list
from harness.stats.estimate import Estimate
from harness.stats.metrics import ROW_LOSS_FUNCTIONS
from harness.stats.paired import estimate_percent_change


class PairedLosses(NamedTuple):
    """The test losses of two groups on their common seeds, each of shape (n_seeds, n_rows)."""

    candidate: np.ndarray
    reference: np.ndarray


@dataclass(frozen=True, eq=False)
class FitGroup:
    """The successful fits of one variant of a model on a dataset. It is falsy if there are none."""

    results_by_seed: dict[int, FitResult] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.results_by_seed)

    @property
    def mean_fit_seconds(self) -> float | None:
        return self.compute_mean(lambda result: result.fit_seconds)

    @property
    def has_reached_tree_limit(self) -> bool:
        """Whether any fit was ended by the tree limit and not by early stopping."""
        return any(
            len(result.validation_losses) >= result.settings.get(N_ESTIMATORS, np.inf)
            for result in self.results_by_seed.values()
        )

    def compute_mean(self, get_value: Callable[[FitResult], float | None]) -> float | None:
        """Return the mean of `get_value` over seeds; None if there is no fit or a value is None."""
        values = [get_value(result) for result in self.results_by_seed.values()]
        return float(np.mean(np.array(values))) if values and None not in values else None

    def compute_mean_loss(self, loss_name: LossName = "logloss") -> float | None:
        """Return the mean test loss over rows and seeds; None if there is no fit."""
        return float(np.mean(list(self._row_losses[loss_name].values()))) if self else None

    def compute_speedup(self, reference: FitGroup) -> float | None:
        """Return the mean fit time of `reference` over this group's; None if either has none."""
        seconds, reference_seconds = self.mean_fit_seconds, reference.mean_fit_seconds
        return reference_seconds / seconds if seconds and reference_seconds else None

    def pair_losses(self, reference: FitGroup, loss_name: LossName) -> PairedLosses | None:
        """Return the row losses of this group and `reference`; None if they share no seed."""
        seeds = sorted(self.results_by_seed.keys() & reference.results_by_seed.keys())
        if not seeds:
            return None
        return PairedLosses(
            candidate=np.array([self._row_losses[loss_name][seed] for seed in seeds]),
            reference=np.array([reference._row_losses[loss_name][seed] for seed in seeds]),
        )

    def estimate_change(
        self, reference: FitGroup, loss_name: LossName = "logloss"
    ) -> Estimate | None:
        """Return the change of the loss against `reference` in percent; positive is worse."""
        losses = self.pair_losses(reference, loss_name)
        return estimate_percent_change(losses.candidate, losses.reference) if losses else None

    @cached_property
    def _row_losses(self) -> dict[str, dict[int, np.ndarray]]:
        """The loss of each test row, by loss name and seed."""
        return {
            loss_name: {
                seed: compute_losses(result.targets, result.predictions)
                for seed, result in self.results_by_seed.items()
            }
            for loss_name, compute_losses in ROW_LOSS_FUNCTIONS.items()
        }


class ExperimentResults:
    """The results of one finished experiment.

    Attributes
    ----------
    run : RunRecord
        The record of the whole run.
    record : ExperimentRecord
        This experiment's options, fits, tuning results and simulation.
    alpha : float
        The significance level.
    datasets : list of DatasetInfo
        The datasets of the planned fits, in planning order.
    models : list of str
        The models of the planned fits, in planning order.
    fit_results : dict
        The `FitResult` of each successful fit, by its `FitRecord`.
    """

    def __init__(self, run: RunRecord, record: ExperimentRecord, store: ResultStore) -> None:
        self.run = run
        self.record = record
        self.alpha = run.statistics.alpha
        dataset_names = dict.fromkeys(fit.dataset for fit in record.fits)
        self.datasets = [run.datasets[name] for name in dataset_names]
        self.models = list(dict.fromkeys(fit.model for fit in record.fits))
        self.fit_results = {
            fit: _load_result(store, fit.key) for fit in record.fits if fit.failure is None
        }
        self._groups: dict[tuple[str, str, str], FitGroup] = defaultdict(FitGroup)
        for fit, result in self.fit_results.items():
            self._groups[fit.dataset, fit.model, fit.variant].results_by_seed[fit.seed] = result

    @property
    def paper_datasets(self) -> list[DatasetInfo]:
        """The datasets that the paper also uses."""
        return [dataset for dataset in self.datasets if dataset.name in PAPER_DATASETS]

    @property
    def has_single_seed_group(self) -> bool:
        return any(len(group.results_by_seed) == 1 for group in self._groups.values())

    def get_group(self, dataset: DatasetInfo, model: str, variant: str = "") -> FitGroup:
        """Return the fits of one variant; an empty group if none was planned or all failed."""
        return self._groups[dataset.name, model, variant]

    def estimate_variant_change(
        self, dataset: DatasetInfo, model: str, variant: str, reference_variant: str
    ) -> Estimate | None:
        """Return the change of logloss of `variant` against `reference_variant`, in percent."""
        reference = self.get_group(dataset, model, reference_variant)
        return self.get_group(dataset, model, variant).estimate_change(reference)

    def get_plot_style(self, model: str, label_suffix: str = "") -> PlotStyle:
        """Return the style of `model`. A `label_suffix` follows its label, after a comma."""
        style = self.run.models[model].plot_style
        return style.with_label(f"{style.label}, {label_suffix}") if label_suffix else style

    def get_label(self, model: str) -> str:
        return self.get_plot_style(model).label

    def get_library(self, model: str) -> Library:
        return get_library(self.run.models[model].library)

    def find_model(self, library: Library) -> str | None:
        """Return the first model of `library`, or None."""
        return next((model for model in self.models if self.get_library(model) is library), None)

    def order_models(self, first: str) -> list[str]:
        """Return `models` with `first` moved to the front."""
        return sorted(self.models, key=lambda model: model != first)

    def list_size_reductions(self) -> list[str]:
        """Return the ways in which the fits had fewer seeds, rows or trees than the paper's."""
        paper_seed_count = PAPER_PROTOCOL["seeds"]
        seed_counts = {fit.model: fit.seed + 1 for fit in self.record.fits}
        min_seed_count = min(seed_counts.values(), default=paper_seed_count)
        reductions = []
        if min_seed_count < paper_seed_count:
            labels = [
                self.get_label(model)
                for model, seed_count in seed_counts.items()
                if seed_count == min_seed_count
            ]
            scope = f" for {format_list(labels)}" if len(labels) < len(seed_counts) else ""
            reductions.append(
                f"{format_count(min_seed_count, 'seed')}{scope} (the paper: {paper_seed_count})"
            )
        if self.run.max_train_rows:
            reductions.append(f"at most {self.run.max_train_rows:,} training rows")
        if self.run.max_trees:
            reductions.append(f"at most {format_count(self.run.max_trees, 'tree')} per fit")
        return reductions


def _load_result(store: ResultStore, key: str) -> FitResult:
    if (result := store.get(key)) is None:
        raise HarnessError(
            f"The stored fit {store.get_path(key)} is missing or corrupt, so the report was not "
            "rewritten. Repeat the `harness run` command: it trains only the missing fits."
        )
    return result
