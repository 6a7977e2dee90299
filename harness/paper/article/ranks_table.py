"""The table that ranks an experiment's models across datasets."""

import numpy as np

from harness.models.registry import CATBOOST
from harness.paper.article.section import ExperimentSection
from harness.paper.experiments import ExperimentResults
from harness.paper.published import KDD_2009_DATASETS
from harness.reporting import formatting
from harness.reporting.document import Table, Text
from harness.stats.ranks import (
    compute_mean_ranks,
    compute_min_wilcoxon_p_value,
    compute_wilcoxon_p_value,
)


def build_ranks_table(section: ExperimentSection) -> Table | None:
    """Return the table; None if the experiment is not ranked, or has too few results to rank."""
    results, ranking_caption = section.results, section.experiment.ranking_caption
    if ranking_caption is None or len(results.models) < 2:
        return None
    losses_by_dataset = _collect_losses(results)
    if not losses_by_dataset:
        return None

    losses = np.array(list(losses_by_dataset.values()))  # (n_datasets, n_models)
    reference = results.find_model(CATBOOST) or results.models[0]
    headings = ["Model", "Mean rank", "First places", "Mean Δ %", "Wilcoxon p"]
    rows = _build_rows(results, losses, reference)
    datasets_text = formatting.format_count(len(losses), "dataset")
    notes = []
    if len(losses) == 1:
        headings, rows = headings[:-1], [row[:-1] for row in rows]
        notes.append("One dataset allows no test across datasets.")
    elif (min_p_value := compute_min_wilcoxon_p_value(len(losses))) >= results.alpha:
        notes.append(
            f"With {datasets_text}, Wilcoxon's test cannot give a p under {min_p_value:g}."
        )
    if len(losses_by_dataset.keys() & KDD_2009_DATASETS) > 1:
        notes.append("The KDD 2009 tasks share one feature table, so they are not independent.")
    caption = (
        f"Ranks by logloss over {datasets_text}, {ranking_caption}. Changes and tests are against "
        f"{results.get_label(reference)}."
    )
    return Table(f"ranks_{section.name}", caption, headings, rows, notes)


def _collect_losses(results: ExperimentResults) -> dict[str, list[float | None]]:
    """Return the models' mean loglosses by dataset name, for datasets where all have results."""
    losses_by_dataset = {
        dataset.name: [
            results.get_group(dataset, model).compute_mean_loss() for model in results.models
        ]
        for dataset in results.datasets
    }
    return {name: losses for name, losses in losses_by_dataset.items() if None not in losses}


def _build_rows(results: ExperimentResults, losses: np.ndarray, reference: str) -> list[list[Text]]:
    reference_losses = losses[:, results.models.index(reference)]
    mean_ranks = compute_mean_ranks(losses)
    rows = []
    for model, mean_rank, model_losses in zip(results.models, mean_ranks, losses.T, strict=True):
        win_count = int((model_losses == losses.min(axis=1)).sum())
        row: list[Text] = [
            results.get_label(model),
            formatting.format_number(mean_rank, ".2f"),
            formatting.format_number(win_count, "d"),
        ]
        if model == reference:
            row += [formatting.MISSING_CELL] * 2
        else:
            mean_change = 100 * np.mean(model_losses / reference_losses - 1)
            p_value = compute_wilcoxon_p_value(model_losses, reference_losses)
            row += [formatting.format_change(mean_change), formatting.format_p_value(p_value)]
        rows.append(row)
    return rows
