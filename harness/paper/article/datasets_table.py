"""The table of a run's datasets, including the unavailable ones."""

from collections.abc import Iterable, Mapping

from harness.datasets.dataset import DatasetInfo
from harness.reporting.document import Span, Table, Text
from harness.reporting.formatting import MISSING_CELL, format_number


def build_datasets_table(
    datasets: Iterable[DatasetInfo], download_instructions: Mapping[str, str]
) -> Table:
    """Return the table. `download_instructions` has an entry per unavailable dataset, by label."""
    rows: list[list[Text]] = []
    for dataset in datasets:
        sizes = (dataset.n_train, dataset.n_test, dataset.n_columns, dataset.n_categorical)
        origin = f"{dataset.source}; {dataset.split_label} split"
        if dataset.caveat:
            origin += f" ({dataset.caveat})"
        rows.append([dataset.display_label, *(format_number(size, ",d") for size in sizes), origin])
    for label, instructions in download_instructions.items():
        rows.append([label, *[MISSING_CELL] * 4, Span(instructions, "muted")])
    return Table(
        "datasets",
        "The datasets, after the paper's preparation.",
        ["Dataset", "Train", "Test", "Columns", "Categorical", "Source and split"],
        rows,
        widths=[0, 0, 0, 0, 0, 1],
    )
