"""Rebuilding the report of an earlier run from run.json and the result store, with no training."""

from collections.abc import Sequence

from harness.config import Config, FrozenModel
from harness.execution.store import ResultStore
from harness.paper.article.builder import ReportBuilder
from harness.paper.experiments.registry import create_experiment
from harness.paper.record import load_record
from harness.reporting.output import check_output_directories


def rebuild_report(config: Config, overrides: Sequence[str]) -> ReportBuilder:
    """Write the report of the run `config.name`, and return its builder.

    Overrides of `statistics.*` and `claims.*` replace the recorded thresholds. Every other
    setting of the run is taken from run.json.
    """
    record = load_record(config.results_dir)
    experiments = {
        name: create_experiment(name, experiment_record.options, config.config_dir)
        for name, experiment_record in record.experiments.items()
        if experiment_record
    }
    check_output_directories(config)
    thresholds = {
        "statistics": _apply_overrides(
            record.statistics, config.statistics, "statistics.", overrides
        ),
        "claims": _apply_overrides(record.claims, config.claims, "claims.", overrides),
    }
    record = record.model_copy(update=thresholds)
    report = ReportBuilder(record, experiments, ResultStore(config.store_dir))
    report.write_files(config)
    return report


def _apply_overrides[Group: FrozenModel](
    recorded: Group, configured: Group, prefix: str, overrides: Sequence[str]
) -> Group:
    """Return `recorded` with the value of `configured` for each key overridden as PREFIX + KEY."""
    overridden_keys = {override.partition("=")[0] for override in overrides}
    changes = {
        key: value
        for key, value in configured.model_dump().items()
        if prefix + key in overridden_keys
    }
    return recorded.model_validate(recorded.model_dump() | changes)
