"""The list of a run's deviations from the paper's datasets, libraries, methods and budget."""

from collections.abc import Iterator, Sequence

from harness.models.registry import XGBOOST
from harness.paper.article.section import ExperimentSection
from harness.paper.published import PAPER_DATASETS, PUBLISHED_RESULTS
from harness.paper.record import RunRecord
from harness.reporting.formatting import format_list

DATASET_DEVIATIONS = {
    "click_small": "Click (small) is a tenth of Click, and is compared with no published result.",
    "adult": "The authors did not publish their split of Adult, and it may have been UCI's "
    "(dataset.adult.split=uci), so absolute losses on Adult need not match theirs, and their "
    "settings were tuned on many of the test rows of a seeded split.",
    "epsilon": "The authors did not publish their split of Epsilon.",
}


def list_deviations(run: RunRecord, sections: Sequence[ExperimentSection]) -> list[str]:
    """Return a sentence for each distinct deviation. All `sections` must have results."""
    deviations = [*_describe_datasets(run), *_describe_models(run, sections)]
    for section in sections:
        deviations += section.experiment.list_deviations(section.results)
    deviations += _describe_budgets(sections)
    return list(dict.fromkeys(deviations))


def _describe_datasets(run: RunRecord) -> Iterator[str]:
    if missing_labels := [name.title() for name in PAPER_DATASETS if name not in run.datasets]:
        yield f"Datasets not run: {format_list(missing_labels)}."
    for name, deviation in DATASET_DEVIATIONS.items():
        if name in run.datasets:
            yield deviation
    for dataset in run.datasets.values():
        if dataset.caveat:
            yield f"{dataset.label}: {dataset.caveat}."


def _describe_models(run: RunRecord, sections: Sequence[ExperimentSection]) -> Iterator[str]:
    fit_results = [
        result for section in sections for result in section.results.fit_results.values()
    ]
    versions = {
        name: version for result in fit_results for name, version in result.versions.items()
    }
    version_texts = [
        f"{name} {versions[name]} (the paper: {paper_version})"
        for name, paper_version in PUBLISHED_RESULTS["versions"].items()
        if name in versions
    ]
    if version_texts:
        yield f"The library versions are current: {format_list(version_texts)}."
    if any(
        XGBOOST.name in result.versions and "tree_method" not in result.settings
        for result in fit_results
    ):
        yield "XGBoost uses histogram-based split finding; the version of 2017 used exact greedy."
    for model in dict.fromkeys(model for section in sections for model in section.results.models):
        if overrides := run.models[model].overrides:
            settings = ", ".join(f"{name}={value}" for name, value in overrides.items())
            yield f"Overrides for {model}: {settings}."


def _describe_budgets(sections: Sequence[ExperimentSection]) -> Iterator[str]:
    names_by_budget: dict[str, list[str]] = {}
    for section in sections:
        if section.reductions:
            names_by_budget.setdefault("; ".join(section.reductions), []).append(section.name)
    for budget, names in names_by_budget.items():
        yield f"The budget of {format_list(names)}: {budget}."
