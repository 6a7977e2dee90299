"""Generate the report's code snippet, which trains the leading model on the whole table."""

import math
from dataclasses import asdict

import numpy as np

from harness.compare.ranking import ModelRanking
from harness.config import Config, ModelSpec, Settings, load_config
from harness.datasets.dataset import Dataset
from harness.datasets.task import Task
from harness.models.estimator_config import EstimatorConfig
from harness.models.registry import N_ESTIMATORS, get_library
from harness.reporting.document import Block, Code, Paragraph, Span
from harness.tabular.options import TableOptions

MAX_LINE_LENGTH = 80


def build_refit_blocks(
    recommended: ModelRanking, dataset: Dataset, options: TableOptions, config: Config
) -> list[Block]:
    """Return a paragraph that names the estimator, and the code that calls `refit`."""
    settings = _select_refit_settings(recommended, config.model[recommended.model])
    keywords = {name: value for name, value in asdict(options).items() if value}
    if overrides := _list_refit_overrides(recommended.model, config):
        keywords["overrides"] = overrides
    arguments = [repr(dataset.source), repr(recommended.model), "settings"]
    lines = [
        "from harness.compare.refit import refit\n",
        _format_call("settings = dict", _format_keywords(settings)),
        _format_call("model = refit", [*arguments, *_format_keywords(keywords)]),
        "# model.predict(rows) takes a DataFrame or the path of a file",
    ]
    estimator_path = _get_estimator_path(config.model[recommended.model], dataset.task)
    introduction: list[str | Span] = [
        f"{recommended.label} is ",
        Span(estimator_path or recommended.model, "code"),
        ". This code trains it on all rows, with the selected settings:",
    ]
    return [Paragraph(introduction), Code("\n".join(lines), "python")]


def _select_refit_settings(ranking: ModelRanking, spec: ModelSpec) -> Settings:
    """Return the first split's settings, with the median tree count and the automatic values.

    A model that selects its own tree count without validation rows does so again in the refit.
    """
    first_result = ranking.results[0]
    scored_config = EstimatorConfig(library=spec.library, settings=first_result.settings)
    if N_ESTIMATORS in scored_config.settings or len(first_result.validation_losses):
        n_trees = int(np.median([result.n_trees or 0 for result in ranking.results]))
        scored_config = scored_config.with_settings(
            scored_config.select_refit_settings(n_trees, first_result.resolved_settings)
        )
    # None removes a setting of the YAML file that the scored fit did not have.
    yaml_config = EstimatorConfig(library=spec.library).with_settings(spec.settings)
    return dict.fromkeys(yaml_config.settings) | scored_config.settings


def _list_refit_overrides(model: str, config: Config) -> list[str]:
    """Return the overrides that define the model, other than its library's settings."""
    directory = config.config_dir
    yaml_spec = load_config([f"config_dir={directory or ''}"]).model[model]
    overrides = [f"config_dir={directory.name}"] if directory else []
    if (encoding := config.model[model].categoricals) != yaml_spec.categoricals:
        overrides.append(f"model.{model}.categoricals={encoding}")
    return overrides


def _get_estimator_path(spec: ModelSpec, task: Task) -> str | None:
    """Return the import path of the model's estimator class, or None if it has none."""
    library = get_library(spec.library)
    if task is Task.REGRESSION:
        return spec.regressor or library.regressor_path
    return spec.classifier or library.classifier_path


def _format_keywords(keywords: Settings) -> list[str]:
    return [f"{name}={_format_literal(value)}" for name, value in keywords.items()]


def _format_literal(value: object) -> str:
    is_non_finite = isinstance(value, float) and not math.isfinite(value)
    return f"float('{value}')" if is_non_finite else repr(value)


def _format_call(prefix: str, arguments: list[str]) -> str:
    """Return `prefix(arguments)`, with one argument per line if it exceeds `MAX_LINE_LENGTH`."""
    line = f"{prefix}({', '.join(arguments)})"
    if len(line) <= MAX_LINE_LENGTH:
        return line
    return "\n".join([f"{prefix}(", *(f"    {argument}," for argument in arguments), ")"])
