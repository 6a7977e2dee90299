"""The paper's Figure 4: test loss by the number of permutations."""

from harness.config import Settings
from harness.models.registry import OrderedBoostingSupport
from harness.paper.experiments.base.sweep import ParameterSweep
from harness.paper.published import PUBLISHED_RESULTS


class PermutationSweep(ParameterSweep):
    title = "Number of permutations"
    file_stem = "permutations"
    symbol = "s"
    axis_label = "s, the number of permutations"
    introduction = (
        "Rows that come early in a permutation have target statistics and gradients of high "
        "variance. Each tree therefore samples one of s permutations. The paper's Figure 4 "
        "varies s."
    )
    published_changes = PUBLISHED_RESULTS["permutations"]

    def make_settings(self, support: OrderedBoostingSupport, value: int) -> Settings:
        return support.make_permutation_settings(value)
