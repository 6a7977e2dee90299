"""The validated, immutable configuration, composed from YAML files and command-line overrides."""

from harness.config.compose import load_config
from harness.config.schema import (
    AblationConfig,
    ClaimThresholds,
    Config,
    DatasetSpec,
    DistributionName,
    DownloadConfig,
    EarlyStoppingConfig,
    ExecutorConfig,
    FrozenModel,
    ModelSpec,
    SearchDistribution,
    Settings,
    StatisticsConfig,
    TuningConfig,
)
from harness.config.validation import validate_config

__all__ = [
    "AblationConfig",
    "ClaimThresholds",
    "Config",
    "DatasetSpec",
    "DistributionName",
    "DownloadConfig",
    "EarlyStoppingConfig",
    "ExecutorConfig",
    "FrozenModel",
    "ModelSpec",
    "SearchDistribution",
    "Settings",
    "StatisticsConfig",
    "TuningConfig",
    "load_config",
    "validate_config",
]
