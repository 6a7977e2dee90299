"""The base class of all experiments."""

from abc import abstractmethod
from collections.abc import Iterable
from typing import Annotated, Any, ClassVar

from pydantic import Field

from harness.config import FrozenModel
from harness.paper.experiments.base.planning import PlannedFit, Planner
from harness.paper.experiments.base.results import ExperimentResults
from harness.reporting.document import Block
from harness.tuning.result import TuningResult
from harness.tuning.search import HyperparameterSearch

ModelNames = Annotated[tuple[str, ...], Field(min_length=1)]


class Experiment(FrozenModel):
    """A set of fits or a simulation, and the report section that presents the results.

    The fields of a subclass are its options. Their values come from experiment/NAME.yaml.

    Attributes
    ----------
    title : str
        The heading of the section. Every subclass sets it.
    requirements : str
        Completes "Not run: it needs ..." in the report, if the experiment has no results.
    ranking_caption : str or None
        If set, the appendix ranks the models across datasets, with this text in the caption.
    source_hash : str
        The hash of a user-defined experiment's file, for cache keys. The loader sets it.
    """

    title: ClassVar[str]
    requirements: ClassVar[str] = "one of its models' libraries in the run's models"
    ranking_caption: ClassVar[str | None] = None
    source_hash: ClassVar[str] = ""

    def plan_tuning(self, planner: Planner) -> list[TuningResult | HyperparameterSearch]:
        """Return the tuning to run first. `plan_fits` finds it in `planner.tuning_results`."""
        return []

    def plan_fits(self, planner: Planner) -> Iterable[PlannedFit]:
        """Return the final fits. It is called more than once, and must be deterministic."""
        return []

    def run_simulation(self) -> Any:
        """Return JSON-serializable measurements, which become `results.record.simulation`."""
        return None

    @abstractmethod
    def build_section(self, results: ExperimentResults) -> list[Block]:
        """Return the paragraphs, tables and figures of the experiment's report section."""

    def format_headline(self, results: ExperimentResults) -> str:
        """Return a sentence for the report's first page, or an empty string."""
        return ""

    def list_reductions(self, results: ExperimentResults) -> list[str]:
        """Return each way in which the budget was below the paper's, for the table notes."""
        return []

    def list_deviations(self, results: ExperimentResults) -> list[str]:
        """Return a sentence for each difference from the paper's method, for the appendix."""
        return []
