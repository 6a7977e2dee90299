"""The scorecard: each of the paper's claims, with this run's evidence and verdict."""

from collections.abc import Mapping

from harness.datasets.dataset import CAVEAT_MARKER
from harness.paper.article.section import ExperimentSection
from harness.paper.claims.definitions import CLAIMS, Claim
from harness.paper.claims.rules import ClaimResult, ClaimStatus, make_untested_result
from harness.paper.record import RunRecord
from harness.reporting.document import Span, Table, Text, TextStyle
from harness.reporting.formatting import format_count

STATUS_STYLES: dict[ClaimStatus, TextStyle] = {
    ClaimStatus.REPRODUCED: "success",
    ClaimStatus.PARTLY_REPRODUCED: "warning",
    ClaimStatus.NOT_REPRODUCED: "error",
    ClaimStatus.NOT_TESTED: "muted",
}


def build_scorecard(run: RunRecord, sections: Mapping[str, ExperimentSection]) -> Table:
    rows: list[list[Text]] = []
    for claim in CLAIMS:
        result = evaluate_claim(claim, run, sections)
        verdict = [Span(str(result.status), STATUS_STYLES[result.status])]
        if result.remark:
            verdict.append(Span(f" ({result.remark})", "muted"))
        rows.append([claim.statement, claim.published_evidence, result.evidence or "–", verdict])
    notes = [
        f"Values are changes of test logloss, with {1 - run.statistics.alpha:.0%} intervals in "
        "brackets. A verdict on losses covers only those of the paper's datasets that were run. "
        "All follow the rules in conf/claims.yaml."
    ]
    if any(dataset.caveat for dataset in run.datasets.values()):
        notes.append(f"{CAVEAT_MARKER} Has a caveat: see the table of datasets.")
    if any(model.overrides for model in run.models.values()):
        notes.append("Some model settings were overridden: see the deviations.")
    if any(section.reductions for section in sections.values()):
        notes.append("Reduced run: the note under each table lists the reductions.")
    evidence_headings = ["The paper", "This run"]
    return Table(
        "scorecard",
        "The scorecard.",
        ["Claim", *evidence_headings, "Verdict"],
        rows,
        notes,
        widths=[3, 2.4, 5, 2.7],
        terminal_hidden_columns=evidence_headings,
    )


def evaluate_claim(
    claim: Claim, run: RunRecord, sections: Mapping[str, ExperimentSection]
) -> ClaimResult:
    """Return the result of `claim`. It is not tested without results, or with capped fits."""
    name = claim.experiment_name
    if name not in sections:
        state = "is pending" if name in run.experiments else "was not run"
        return make_untested_result(f"{name} {state}")
    section = sections[name]
    if not section.has_results:
        return make_untested_result(f"{name} has no results")

    result = claim.evaluate(section.experiment, section.results)
    if section.results.fit_results and result.evidence and (run.max_trees or run.max_train_rows):
        return make_untested_result("max_trees or max_train_rows is set", result.evidence)
    if claim.spans_datasets and result.status is not ClaimStatus.NOT_TESTED:
        scope = f"on {format_count(len(section.results.paper_datasets), 'dataset')}"
        return result._replace(remark=f"{scope}: {result.remark}" if result.remark else scope)
    return result
