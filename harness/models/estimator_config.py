"""An immutable description of one estimator: its library, settings and categorical encoding."""

from typing import Self

from harness.config import FrozenModel, ModelSpec, Settings
from harness.config.schema import CategoricalEncoding, StatisticPrior
from harness.models.registry import EARLY_STOPPING_ROUNDS, LEARNING_RATE, N_ESTIMATORS, get_library

MAX_SCALED_LEARNING_RATE = 0.15


class EstimatorConfig(FrozenModel):
    """The fields of a `ModelSpec` that affect training, with all layers of settings merged."""

    library: str
    settings: Settings = {}
    categoricals: CategoricalEncoding = "native"
    statistic_prior: StatisticPrior | None = None  # None means "uniform"
    classifier: str | None = None
    regressor: str | None = None

    @classmethod
    def from_spec(cls, spec: ModelSpec, tuned_settings: Settings | None = None) -> Self:
        """Merge `spec.settings`, `tuned_settings` and `spec.overrides`; later ones override."""
        estimator_config = cls(
            library=spec.library,
            categoricals=spec.categoricals,
            statistic_prior=spec.statistic_prior,
            classifier=spec.classifier,
            regressor=spec.regressor,
        )
        return estimator_config.with_settings(spec.settings, tuned_settings or {}, spec.overrides)

    def with_settings(self, *layers: Settings) -> Self:
        """Return a copy with `layers` merged under their canonical names; later ones override.

        A value of None removes the setting, unless the library accepts None as a value.
        """
        library = get_library(self.library)
        settings = {
            library.get_canonical_name(name): value
            for layer in (self.settings, *layers)
            for name, value in layer.items()
        }
        if not library.accepts_none_settings:
            settings = {name: value for name, value in settings.items() if value is not None}
        return self.model_copy(update={"settings": settings})

    @property
    def early_stopping_rounds(self) -> int | None:
        """The setting of a boosting library that replaces the model's `stopping.patience`."""
        is_boosting = get_library(self.library).is_boosting
        return self.settings.get(EARLY_STOPPING_ROUNDS) if is_boosting else None

    def select_refit_settings(self, n_trees: int | None, resolved_settings: Settings) -> Settings:
        """Return the layer of settings with which a refit of `n_trees` trees is the same model.

        `resolved_settings` are those that the library reported for a fit of this configuration.
        """
        library = get_library(self.library)
        if not library.is_boosting:
            return {}
        settings: Settings = {N_ESTIMATORS: n_trees}
        if EARLY_STOPPING_ROUNDS in self.settings:
            settings[EARLY_STOPPING_ROUNDS] = None
        for name in library.automatic_settings:
            if name not in self.settings and resolved_settings.get(name) is not None:
                settings[name] = resolved_settings[name]
        return settings

    def with_row_order(self, is_time_ordered: bool) -> Self:
        """Return a copy that uses the row order as its permutation, if `is_time_ordered`.

        Existing settings take precedence. A library without ordered boosting is unaffected.
        """
        ordered_boosting = get_library(self.library).ordered_boosting
        if not is_time_ordered or ordered_boosting is None:
            return self
        return self.with_settings(ordered_boosting.row_order_settings, self.settings)

    def with_tree_limit(self, max_trees: int | None) -> Self:
        """Return a copy with at most `max_trees` trees.

        An explicit learning rate is scaled up to preserve `learning_rate * n_estimators`, but not
        above `MAX_SCALED_LEARNING_RATE`.
        """
        if max_trees is None or not get_library(self.library).is_boosting:
            return self
        n_trees = self.settings.get(N_ESTIMATORS)
        learning_rate = self.settings.get(LEARNING_RATE)
        if n_trees is not None and n_trees <= max_trees:
            return self
        if n_trees is not None and learning_rate is not None:
            scaled_rate = min(MAX_SCALED_LEARNING_RATE, learning_rate * n_trees / max_trees)
            learning_rate = max(learning_rate, scaled_rate)
        return self.with_settings({N_ESTIMATORS: max_trees, LEARNING_RATE: learning_rate})
