"""Reject the settings that a library does not have, or would silently ignore."""

from collections.abc import Iterable

from harness.config import ModelSpec
from harness.datasets.task import Task
from harness.errors import HarnessError, make_unknown_name_error
from harness.models.adapter_loading import load_adapter
from harness.models.estimator_config import EstimatorConfig
from harness.models.registry import get_library


def check_settings(model_name: str, spec: ModelSpec, task: Task = Task.BINARY) -> None:
    """Raise `HarnessError` if `spec` sets or searches a setting that has no effect in `task`."""
    estimator_config = EstimatorConfig.from_spec(spec)
    adapter_class, library = load_adapter(spec.library), get_library(spec.library)
    searched_names = [library.get_canonical_name(name) for name in spec.search]
    names = [*estimator_config.settings, *searched_names]
    check_setting_names(model_name, estimator_config, names)

    if spec.classifier and spec.regressor:  # the YAML file covers both, but an override is for one
        unused_key = "classifier" if task is Task.REGRESSION else "regressor"
        task_config = estimator_config.model_copy(update={unused_key: None})
        check_setting_names(f"{model_name} {task}", task_config, spec.overrides)

    settings = adapter_class.get_task_settings(task) | estimator_config.settings
    for name in names:
        requirement = adapter_class.setting_requirements.get(name)
        if requirement is None or requirement.setting in searched_names:
            continue
        if settings.get(requirement.setting) not in requirement.values:
            raise HarnessError(
                f"The {model_name} setting {name} has no effect unless "
                f"{requirement.setting}={requirement.values[0]}. Set that too, or remove {name}."
            )


def check_setting_names(
    model_name: str, estimator_config: EstimatorConfig, names: Iterable[str]
) -> None:
    """Raise `HarnessError` for the first of `names` that the model's adapter cannot apply."""
    adapter_class = load_adapter(estimator_config.library)
    reasons = adapter_class.unsupported_settings
    valid_names = set(adapter_class.get_setting_names(estimator_config)) - reasons.keys()
    for name in names:
        if name in reasons:
            raise HarnessError(f"Cannot use the {model_name} setting {name}: {reasons[name]}.")
        if name not in valid_names:
            raise make_unknown_name_error(f"{model_name} setting", name, valid_names)
