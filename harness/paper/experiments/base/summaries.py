"""Sentences that compare two models across the datasets of a run."""

from collections.abc import Sequence

from harness.paper.experiments.base.results import ExperimentResults
from harness.reporting.formatting import format_number


def summarize_model(results: ExperimentResults, subject: str, model: str, reference: str) -> str:
    """Return a sentence on the logloss and speed of `model` against `reference`.

    `subject` is the sentence's name for `model`. The result is empty if they share no dataset.
    """
    changes, speedups = [], []
    for dataset in results.datasets:
        group = results.get_group(dataset, model)
        reference_group = results.get_group(dataset, reference)
        change = group.estimate_change(reference_group)
        speedup = group.compute_speedup(reference_group)
        if change and speedup:
            changes.append(change.value)
            speedups.append(speedup)
    if model == reference or not changes:
        return ""
    return (
        f"{subject} differs from {results.get_label(reference)} by "
        f"{format_min_to_max(changes, '+.1f', '%')} in logloss, and trains "
        f"{format_min_to_max(speedups, '.1f')} times as fast."
    )


def format_min_to_max(values: Sequence[float], format_spec: str, unit: str = "") -> str:
    """Return text such as "+1.2% to +3.4%", or one value if both bounds round to the same."""
    bounds = (format_number(value, format_spec).text + unit for value in (min(values), max(values)))
    return " to ".join(dict.fromkeys(bounds))
