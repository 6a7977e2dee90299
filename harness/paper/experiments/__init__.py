"""The experiments, one per module: the fits that each needs, and its section of the report.

The names exported here are the interface for a user-defined experiment: see docs/extending.md.
"""

from harness.paper.experiments.base import columns
from harness.paper.experiments.base.ablation import Ablation
from harness.paper.experiments.base.comparisons import ComparisonColumn, ComparisonRow, Comparisons
from harness.paper.experiments.base.experiment import Experiment
from harness.paper.experiments.base.planning import PlannedFit, Planner
from harness.paper.experiments.base.results import ExperimentResults
from harness.reporting.document import Paragraph, Table

__all__ = [
    "Ablation",
    "ComparisonColumn",
    "ComparisonRow",
    "Comparisons",
    "Experiment",
    "ExperimentResults",
    "Paragraph",
    "PlannedFit",
    "Planner",
    "Table",
    "columns",
]
