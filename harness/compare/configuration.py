"""Load and validate the configuration of a comparison."""

from collections.abc import Sequence

from harness.config import Config, ModelSpec, Settings, load_config
from harness.datasets.dataset import Dataset
from harness.datasets.user_table.loading import UserTable
from harness.errors import HarnessError
from harness.models.adapter_loading import load_adapter
from harness.models.columns.naming import name_columns
from harness.models.estimator_config import EstimatorConfig
from harness.models.setting_checks import check_settings

CONSTANT_MODEL = "constant"
DEFAULT_MODELS = (
    *("ours_default", "catboost_default", "lightgbm_default", "xgboost_default"),
    *("linear", CONSTANT_MODEL),
)
# Up to this table size, concurrent single-threaded fits have the higher throughput.
MAX_SINGLE_THREAD_CELLS = 5_000_000
# Override keys that apply only to `harness run`, and the hint that the error gives for each.
_UNSUPPORTED_KEY_HINTS = {
    "seeds": "--splits N sets the number of splits",
    "datasets": "the table is the FILE argument",
    "experiments": "use `harness run` for experiments",
}


def load_comparison_config(overrides: Sequence[str], run_name: str) -> Config:
    """Return the configuration for `overrides`, with `run_name` as its default name.

    Without a `models` override, it selects `DEFAULT_MODELS` and every model in `config_dir`.
    """
    override_keys = {override.partition("=")[0] for override in overrides}
    for key, hint in _UNSUPPORTED_KEY_HINTS.items():
        if key in override_keys:
            raise HarnessError(f"`harness compare` does not accept {key}=...: {hint}.")
    config = load_config([f"name={run_name}", *overrides])
    models = config.models
    if "models" not in override_keys:
        user_files = sorted(config.config_dir.glob("model/*.yaml")) if config.config_dir else []
        models = (*DEFAULT_MODELS, *(path.stem for path in user_files))
    selected_specs = {name: _apply_comparison_defaults(config.model[name]) for name in models}
    specs = config.model | _shorten_labels(selected_specs)
    return config.model_copy(update={"models": tuple(dict.fromkeys(models)), "model": specs})


def check_overridden_models(config: Config) -> None:
    """Raise `HarnessError` for an override of a model that is not selected."""
    for name, spec in config.model.items():
        if spec.overrides and name not in config.models:
            raise HarnessError(
                f"The model '{name}' has overrides, but is not in this comparison, "
                f"which has {', '.join(config.models)}."
            )


def resolve_model_settings(config: Config, table: UserTable) -> Config:
    """Validate the models' settings, and return `config` with per-column settings given by name.

    Unmodified built-in models are skipped, because a check imports the model's library.
    """
    specs = dict(config.model)
    for name in config.models:
        spec = specs[name]
        if spec.overrides or config.config_dir:
            check_settings(name, spec, table.dataset.task)
            column_settings = name_table_columns(EstimatorConfig.from_spec(spec), table)
            specs[name] = spec.model_copy(update={"overrides": spec.overrides | column_settings})
    return config.model_copy(update={"model": specs})


def name_table_columns(estimator_config: EstimatorConfig, table: UserTable) -> Settings:
    """Return the per-column settings by name. A list may also cover the table's ignored columns."""
    return name_columns(
        estimator_config,
        load_adapter(estimator_config.library).column_settings,
        table.dataset.features,
        [profile.name for profile in table.column_profiles],
    )


def apply_default_thread_count(config: Config, dataset: Dataset) -> Config:
    """Return `config` with `threads=1` if `threads` is unset and `dataset` is small."""
    if config.threads is None and dataset.features.size <= MAX_SINGLE_THREAD_CELLS:
        return config.model_copy(update={"threads": 1})
    return config


def _apply_comparison_defaults(spec: ModelSpec) -> ModelSpec:
    """Return `spec` with a refit after early stopping and the base rate as prior, unless set."""
    stopping = spec.stopping
    if stopping and "refit" not in stopping.model_fields_set:
        stopping = stopping.model_copy(update={"refit": True})
    prior = spec.statistic_prior or "base_rate"
    return spec.model_copy(update={"stopping": stopping, "statistic_prior": prior})


def _shorten_labels(specs: dict[str, ModelSpec]) -> dict[str, ModelSpec]:
    """Return `specs` without the label suffix " (default)", unless two labels would collide."""
    labels = {name: spec.label.removesuffix(" (default)") for name, spec in specs.items()}
    if len(set(labels.values())) < len(labels):
        return specs
    return {name: spec.model_copy(update={"label": labels[name]}) for name, spec in specs.items()}
