"""The base class of experiments that vary one setting of a shared base configuration."""

from harness.paper.experiments.base.experiment import Experiment, ModelNames
from harness.paper.experiments.base.results import ExperimentResults
from harness.paper.published import PAPER_PROTOCOL

CATEGORICAL_REQUIREMENTS = f"a dataset with categorical columns, and {Experiment.requirements}"


class Ablation(Experiment):
    """An experiment whose fits use the seeds, budget and early stopping of `ablation.*`.

    Attributes
    ----------
    models : tuple of str
        The option that names the models to vary.
    """

    models: ModelNames

    def list_reductions(self, results: ExperimentResults) -> list[str]:
        ablation = results.run.ablation
        reductions = results.list_size_reductions()
        if ablation.max_trees < PAPER_PROTOCOL["max_trees"]:
            reductions.append(
                f"learning rate {ablation.learning_rate:g} with up to {ablation.max_trees:,} trees"
            )
        return reductions

    def list_deviations(self, results: ExperimentResults) -> list[str]:
        stopping = results.run.ablation.stopping
        refit_text = "is then refitted on all rows" if stopping.refit else "is not refitted"
        return [
            "The ablations use untuned settings with one Newton step per leaf, so their losses "
            "differ from the main table's. Each variant selects its tree count by early stopping "
            f"on {stopping.validation_fraction:.0%} of the training set, and {refit_text}. The "
            "paper does not state how it tuned its ablations."
        ]
