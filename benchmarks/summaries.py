"""Summaries of a suite's records: the tables and the figure of docs/performance.md."""

from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure
from scipy.stats import gmean

from benchmarks.suites import (
    CATBOOST_ORDERED,
    CATBOOST_PLAIN,
    OURS_DEFAULT,
    OURS_ORDERED,
    OURS_PLAIN,
)
from benchmarks.tables import PAPER_TABLES
from harness.config import load_config

# Title -> (our model, its baseline).
_TRAINING_COMPARISONS = {
    "Plain": (OURS_PLAIN, CATBOOST_PLAIN),
    "Ordered": (OURS_ORDERED, CATBOOST_ORDERED),
    "Defaults": (OURS_DEFAULT, CATBOOST_PLAIN),
}


def format_value(value: object) -> str:
    """Format a float with four significant digits, and any other value with `str`."""
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def format_markdown_table(frame: pd.DataFrame) -> str:
    """Return `frame` as a Markdown pipe table, without its index."""
    cells = frame.map(format_value).to_numpy().tolist()
    rows = [list(frame.columns), ["---"] * frame.shape[1], *cells]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def summarize_against_catboost(records: pd.DataFrame) -> str:
    """Return Markdown with the training speed-ups and loss changes, then prediction speed-ups."""
    by_model = {name: rows.set_index("table") for name, rows in records.groupby("model")}
    paragraphs = [
        f"{title}: {_summarize_training(by_model[model.name], by_model[baseline.name])}"
        for title, (model, baseline) in _TRAINING_COMPARISONS.items()
    ]
    for model in (OURS_PLAIN, OURS_DEFAULT):
        for column in ("predict_batch", "predict_row"):
            seconds = by_model[model.name][column]
            speed_ups = by_model[CATBOOST_PLAIN.name][column] / seconds
            paragraphs.append(
                f"{column}, {model.name}: {gmean(speed_ups):.1f}x CatBoost (minimum "
                f"{speed_ups.min():.1f}x, on {speed_ups.idxmin()}); "
                f"median {1000 * seconds.median():.2f} ms"
            )
    return "\n\n".join(paragraphs)


def plot_loss_against_time(records: pd.DataFrame, path: Path) -> None:
    """Save a figure to `path` with one panel per table, in the plot styles of the reports."""
    model_specs = load_config().model
    by_table = records.groupby("table", sort=False)
    figure = Figure(figsize=(4.2 * len(by_table), 3.3), layout="constrained")
    panels = figure.subplots(1, len(by_table), squeeze=False)[0]
    for axes, (title, rows) in zip(panels, by_table, strict=True):
        for model_name, points in rows.groupby("model", sort=False):
            spec = model_specs[str(model_name).replace(" ", "_")]
            axes.plot(
                points.seconds, points.loss, color=spec.color, marker=spec.marker, label=spec.label
            )
        axes.set(title=title, xscale="log", xlabel="Training time, seconds", ylabel="Test logloss")
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(
        *panels[-1].get_legend_handles_labels(), loc="outside lower center", ncols=5, frameon=False
    )
    figure.savefig(path, dpi=130)


def _summarize_training(records: pd.DataFrame, baseline: pd.DataFrame) -> str:
    """Return the averages and a Markdown table. Both frames are indexed by table name."""
    speed_ups = baseline.seconds / records.seconds
    changes = 100 * (records.loss / baseline.loss - 1)
    is_paper_table = changes.index.isin(PAPER_TABLES)
    comparison = pd.DataFrame(
        {
            "CatBoost s": baseline.seconds.round(1),
            "our s": records.seconds.round(2),
            "speed-up": speed_ups.round(1),
            "CatBoost loss": baseline.loss,
            "our loss": records.loss,
            "change %": changes.round(2),
        }
    )
    return (
        f"{gmean(speed_ups):.1f}x (minimum {speed_ups.min():.1f}x); "
        f"loss {changes.mean():+.2f}% (worst {changes.max():+.2f}%; "
        f"the paper's tables {changes[is_paper_table].mean():+.2f}%, "
        f"others {changes[~is_paper_table].mean():+.2f}%)\n\n"
        + format_markdown_table(comparison.reset_index())
    )
