"""The paper's Figure 3: test loss by the maximum size of a feature combination."""

from harness.config import Settings
from harness.datasets.dataset import Dataset
from harness.models.registry import OrderedBoostingSupport
from harness.paper.experiments.base.ablation import CATEGORICAL_REQUIREMENTS
from harness.paper.experiments.base.planning import Planner
from harness.paper.experiments.base.sweep import ParameterSweep
from harness.paper.published import PUBLISHED_RESULTS


class CombinationSweep(ParameterSweep):
    title = "Feature combinations"
    requirements = CATEGORICAL_REQUIREMENTS
    file_stem = "combinations"
    symbol = "c"
    axis_label = "c, the maximum combination size"
    introduction = (
        "A tree may combine the categorical columns that it has already used with one more, and "
        "split on the target statistic of the combination. The paper's Figure 3 varies c, the "
        "maximum number of columns in a combination; at 1 there are no combinations."
    )
    published_changes = PUBLISHED_RESULTS["combinations"]

    def select_datasets(self, planner: Planner) -> list[Dataset]:
        return planner.categorical_datasets

    def make_settings(self, support: OrderedBoostingSupport, value: int) -> Settings:
        return support.make_combination_settings(value)
