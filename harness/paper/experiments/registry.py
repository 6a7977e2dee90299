"""Looking up an experiment by name: among the built-in ones, then in `config_dir`."""

from pathlib import Path

from harness.config import Settings, validate_config
from harness.errors import HarnessError
from harness.paper.experiments.base.experiment import Experiment
from harness.paper.experiments.base.loading import load_experiment_class
from harness.paper.experiments.baselines import Baselines
from harness.paper.experiments.boosting_mode import BoostingModeAblation
from harness.paper.experiments.combinations import CombinationSweep
from harness.paper.experiments.dataset_size import DatasetSize
from harness.paper.experiments.permutations import PermutationSweep
from harness.paper.experiments.prediction_shift import PredictionShift
from harness.paper.experiments.raw_setting import RawSetting
from harness.paper.experiments.running_time import RunningTime
from harness.paper.experiments.target_statistics import TargetStatistics
from harness.paper.experiments.today import CurrentDefaults

# Each has its default options in conf/experiment/NAME.yaml.
BUILT_IN_EXPERIMENTS: dict[str, type[Experiment]] = {
    "baselines": Baselines,
    "boosting_mode": BoostingModeAblation,
    "dataset_size": DatasetSize,
    "target_statistics": TargetStatistics,
    "combinations": CombinationSweep,
    "permutations": PermutationSweep,
    "raw_setting": RawSetting,
    "running_time": RunningTime,
    "prediction_shift": PredictionShift,
    "today": CurrentDefaults,
}


def create_experiment(
    name: str, options: Settings, config_directory: Path | None = None
) -> Experiment:
    """Return the experiment `name` with its `options` validated.

    An experiment that is not built in is loaded from `config_directory`/experiment/NAME.py.
    """
    experiment_class = _find_experiment_class(name, config_directory)
    return validate_config(experiment_class, options, f"experiment.{name}.")


def _find_experiment_class(name: str, config_directory: Path | None) -> type[Experiment]:
    path = config_directory / "experiment" / f"{name}.py" if config_directory else None
    if name in BUILT_IN_EXPERIMENTS:
        if path and path.exists():
            raise HarnessError(f"{path} has the name of a built-in experiment. Rename the file.")
        return BUILT_IN_EXPERIMENTS[name]
    if path is None:
        raise HarnessError(
            f"The experiment '{name}' is not built in. Pass config_dir=DIR, where "
            f"DIR/experiment/{name}.py defines it."
        )
    if not path.is_file():
        raise HarnessError(f"The experiment '{name}' is not built in, and {path} does not exist.")
    return load_experiment_class(path)
