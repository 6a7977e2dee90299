"""Writing scores.csv, the raw scores behind a report."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from harness.reporting.csv_export import render_csv
from harness.utils.files import write_output_file

LEADING_COLUMNS = ("experiment", "dataset", "model", "seed", "logloss", "zero_one", "fit_seconds")


def write_scores(results_dir: Path, rows: Sequence[Mapping[str, Any]]) -> None:
    """Write `rows` to `results_dir`/scores.csv.

    The columns are LEADING_COLUMNS, then the rows' other keys in order of first appearance. A key
    that a row lacks gives an empty cell.
    """
    columns = list(dict.fromkeys([*LEADING_COLUMNS, *(key for row in rows for key in row)]))
    content = render_csv(columns, ([row.get(column) for column in columns] for row in rows))
    write_output_file(results_dir / "scores.csv", content)
