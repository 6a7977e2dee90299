"""Assembling the report of a run: first page, experiment sections and appendix."""

from collections.abc import Mapping
from typing import Any

from harness.config import Config
from harness.execution.store import ResultStore
from harness.paper.article.appendix import build_appendix
from harness.paper.article.front_page import build_front_page
from harness.paper.article.scorecard import build_scorecard
from harness.paper.article.section import ExperimentSection
from harness.paper.experiments import Experiment, ExperimentResults
from harness.paper.record import RunRecord
from harness.reporting.document import Document, Table
from harness.reporting.output import write_report
from harness.reporting.scores import write_scores

TITLE = "Which of the CatBoost paper's claims hold today?"
CITATION = "“CatBoost: unbiased boosting with categorical features” (arXiv 1706.09516)"
MAIN_EXPERIMENT = "baselines"


class ReportBuilder:
    """Builds the report of the experiments that have finished in `run`, which may still grow.

    Each section is built once, so rewriting the report after every experiment is inexpensive.
    """

    def __init__(
        self, run: RunRecord, experiments: Mapping[str, Experiment], store: ResultStore
    ) -> None:
        self._run = run
        self._experiments = experiments
        self._store = store
        self._section_cache: dict[str, ExperimentSection] = {}

    @property
    def failures(self) -> list[str]:
        sections = self._get_sections().values()
        return [failure for section in sections for failure in section.failures]

    def write_files(self, config: Config) -> None:
        """Write the report to `config.report_dir`, and scores.csv to `config.results_dir`."""
        write_report(self._build_document(), config.report_dir)
        write_scores(config.results_dir, self._build_score_rows())

    def build_summary_tables(self) -> list[Table]:
        """Return the tables for the terminal.

        These are the scorecard if there are several sections, then the first table of the main
        experiment, or of every experiment if the main one was not run.
        """
        sections = self._get_sections()
        tables = [build_scorecard(self._run, sections)] if len(sections) > 1 else []
        names = [MAIN_EXPERIMENT] if MAIN_EXPERIMENT in sections else list(sections)
        for name in names:
            tables += [block for block in sections[name].blocks if isinstance(block, Table)][:1]
        return tables

    def _build_document(self) -> Document:
        run, sections = self._run, self._get_sections()
        blocks = [
            *build_front_page(run, sections),
            *(block for section in sections.values() for block in section.blocks),
            *build_appendix(run, sections),
        ]
        subtitle = f"A reproduction of {CITATION}.\nProfile {run.profile}, {run.provenance.date}."
        return Document(TITLE, subtitle, blocks)

    def _build_score_rows(self) -> list[dict[str, Any]]:
        rows = []
        for name, section in self._get_sections().items():
            for fit, result in section.results.fit_results.items():
                dataset = self._run.datasets[fit.dataset]
                identifiers = {
                    "experiment": name,
                    "dataset": fit.dataset,
                    "model": fit.model,
                    "variant": fit.variant,
                    "seed": fit.seed,
                    "split": dataset.split_label,
                }
                rows.append(identifiers | result.to_score_row(dataset.task))
        return rows

    def _get_sections(self) -> dict[str, ExperimentSection]:
        """Return the sections of the finished experiments, in report order."""
        sections = {}
        for name, record in self._run.experiments.items():
            if record is None:
                continue
            if name not in self._section_cache:
                results = ExperimentResults(self._run, record, self._store)
                experiment = self._experiments[name]
                self._section_cache[name] = ExperimentSection(name, experiment, results)
            sections[name] = self._section_cache[name]
        return sections
