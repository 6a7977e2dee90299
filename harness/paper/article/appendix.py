"""The report's appendix: ranks, datasets, deviations from the paper, and provenance."""

from collections.abc import Mapping

from harness.paper.article.datasets_table import build_datasets_table
from harness.paper.article.deviations import list_deviations
from harness.paper.article.ranks_table import build_ranks_table
from harness.paper.article.section import ExperimentSection
from harness.paper.record import RunRecord
from harness.reporting.document import Block, Bullets, Heading


def build_appendix(run: RunRecord, sections: Mapping[str, ExperimentSection]) -> list[Block]:
    sections_with_results = [section for section in sections.values() if section.has_results]
    blocks: list[Block] = []
    ranks_tables = [
        section.add_notes(table)
        for section in sections_with_results
        if (table := build_ranks_table(section))
    ]
    if ranks_tables:
        blocks += [Heading("Across datasets"), *ranks_tables]
    if run.datasets or run.unavailable_datasets:
        instructions = {
            dataset.label: dataset.download_instructions
            for dataset in run.unavailable_datasets.values()
        }
        blocks += [Heading("Data"), build_datasets_table(run.datasets.values(), instructions)]
    fit_versions = (
        result.versions
        for section in sections_with_results
        for result in section.results.fit_results.values()
    )
    return [
        *blocks,
        Heading("Deviations from the paper"),
        Bullets(list_deviations(run, sections_with_results)),
        Heading("Provenance"),
        run.provenance.build_table(fit_versions, run.threads),
    ]
