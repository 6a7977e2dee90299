"""One experiment's section of the report, with its failures and the notes on its tables."""

from dataclasses import dataclass, replace
from functools import cached_property

from harness.datasets.dataset import CAVEAT_MARKER
from harness.paper.experiments import Experiment, ExperimentResults
from harness.reporting.document import Block, Bullets, Figure, Heading, Paragraph, Table

MAX_LISTED_FAILURES = 10


@dataclass(frozen=True, eq=False)
class ExperimentSection:
    name: str
    experiment: Experiment
    results: ExperimentResults

    @property
    def has_results(self) -> bool:
        return bool(self.results.fit_results or self.results.record.simulation)

    @cached_property
    def reductions(self) -> list[str]:
        return self.experiment.list_reductions(self.results)

    @cached_property
    def failures(self) -> list[str]:
        """A description of each failed search and each failed final fit."""
        record = self.results.record
        tuning_failures = [
            f"tuning {result.model} on {result.dataset}: {result.failure}"
            for result in record.tuning_results
            if result.failure
        ]
        fit_failures = [
            f"{fit.model} {fit.variant}".rstrip()
            + f" on {fit.dataset}, seed {fit.seed}: {fit.failure}"
            for fit in record.fits
            if fit.failure
        ]
        return tuning_failures + fit_failures

    @cached_property
    def blocks(self) -> list[Block]:
        blocks: list[Block] = [Heading(self.experiment.title)]
        if self.has_results:
            blocks += map(self.add_notes, self.experiment.build_section(self.results))
        elif not self.failures:
            blocks.append(Paragraph(f"Not run: it needs {self.experiment.requirements}."))
        if self.failures:
            items = self.failures[:MAX_LISTED_FAILURES]
            if omitted_count := len(self.failures) - len(items):
                items.append(f"and {omitted_count} more")
            blocks.append(Paragraph("These fits failed, and are excluded from all results:"))
            blocks.append(Bullets(items))
        return blocks

    def add_notes(self, block: Block) -> Block:
        """Return `block` with notes on caveats, budget and seeds, if it is a table or figure."""
        if not isinstance(block, Table | Figure):
            return block
        notes = [
            f"{CAVEAT_MARKER} {dataset.label}: {dataset.caveat}."
            for dataset in self.results.datasets
            if dataset.caveat
        ]
        if self.reductions:
            notes.append(f"Reduced run: {'; '.join(self.reductions)}.")
        if self.results.has_single_seed_group:
            notes.append("With one seed, seed variance is unknown, and the intervals omit it.")
        return replace(block, notes=[*block.notes, *notes])
