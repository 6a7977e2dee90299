"""The report's first page: a summary, the scorecard, and an explanation of the tables."""

from collections import Counter
from collections.abc import Mapping

from harness.datasets.synthetic import SYNTHETIC_DATASET_NAME
from harness.paper.article.scorecard import build_scorecard, evaluate_claim
from harness.paper.article.section import ExperimentSection
from harness.paper.claims.definitions import CLAIMS
from harness.paper.claims.rules import ClaimStatus
from harness.paper.published import PAPER_DATASETS
from harness.paper.record import RunRecord
from harness.reporting.document import Block, Heading, Paragraph, Span
from harness.reporting.formatting import format_count, format_list


def build_front_page(run: RunRecord, sections: Mapping[str, ExperimentSection]) -> list[Block]:
    summary = _summarize_run(run, sections)
    blocks: list[Block] = [Paragraph([Span("Findings.", "strong"), " ", summary])]
    if warnings := _list_warnings(run, sections):
        blocks.append(Paragraph(Span(" ".join(warnings), "error")))
    return [
        *blocks,
        build_scorecard(run, sections),
        Heading("How to read the tables"),
        Paragraph(_describe_statistics(run)),
    ]


def _summarize_run(run: RunRecord, sections: Mapping[str, ExperimentSection]) -> str:
    counts = Counter(evaluate_claim(claim, run, sections).status for claim in CLAIMS)
    count_texts = [f"{counts[status]} {status}" for status in ClaimStatus if counts[status]]
    sentences = [
        f"Of the paper's {len(CLAIMS)} claims: {format_list(count_texts)}.",
        _describe_coverage(run),
    ]
    sentences += [
        section.experiment.format_headline(section.results)
        for section in sections.values()
        if section.has_results
    ]
    return " ".join(sentence.strip() for sentence in sentences if sentence)


def _describe_coverage(run: RunRecord) -> str:
    paper_labels = [
        run.datasets[name].display_label for name in PAPER_DATASETS if name in run.datasets
    ]
    other_labels = [
        dataset.display_label
        for name, dataset in run.datasets.items()
        if name not in (*PAPER_DATASETS, SYNTHETIC_DATASET_NAME)
    ]
    sentence = f"The run covers {len(paper_labels) or 'none'} of its {len(PAPER_DATASETS)} datasets"
    if paper_labels:
        sentence += f" ({format_list(paper_labels)})"
    if other_labels:
        sentence += f", and also {format_list(other_labels)}"
    return f"{sentence}."


def _list_warnings(run: RunRecord, sections: Mapping[str, ExperimentSection]) -> list[str]:
    warnings = []
    if pending := [name for name, record in run.experiments.items() if record is None]:
        warnings.append(f"The run is incomplete. Pending: {format_list(pending)}.")
    if failure_count := sum(len(section.failures) for section in sections.values()):
        warnings.append(f"{format_count(failure_count, 'fit')} failed; each section lists its own.")
    return warnings


def _describe_statistics(run: RunRecord) -> str:
    alpha, margin = run.statistics.alpha, run.statistics.margin_percent
    return (
        "Δ is the change of a test loss against the reference, in percent, so a positive Δ is "
        "worse; 0-1 Δ is that of zero-one loss. Losses are averaged over seeds. Intervals and p "
        "include the variance of both test rows and seeds, and Holm p corrects for the table's "
        f"multiple comparisons. A result is better or worse if its Holm p is under {alpha:g}, "
        f"equivalent if it is shown to lie within ±{margin:g}%, and otherwise inconclusive, with "
        "the minimum detectable Δ. The paper's test is its one-tailed paired t-test over rows, "
        "which treats the fitted models as fixed and so has an inflated false positive rate."
    )
