"""Run benchmark suites sequentially, and write a CSV file and a Markdown summary for each."""

import argparse
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from benchmarks import suites
from benchmarks.departures import measure_departures
from benchmarks.histogram_kernel import measure_histogram_kernel
from benchmarks.measuring import BenchmarkRecord
from benchmarks.summaries import (
    format_markdown_table,
    format_value,
    plot_loss_against_time,
    summarize_against_catboost,
)
from benchmarks.synthetic import make_high_cardinality_table
from benchmarks.tables import BenchmarkTable, load_tables
from harness.boosting import compile_kernels
from harness.errors import HarnessError


class Suite(NamedTuple):
    """The functions that produce a suite's records, its Markdown summary and its PNG figure."""

    measure: Callable[[list[BenchmarkTable]], Iterator[BenchmarkRecord]]
    summarize: Callable[[pd.DataFrame], str] = format_markdown_table
    plot: Callable[[pd.DataFrame, Path], None] | None = None


# The keys are the values of --suites and the stems of the output files.
SUITES = {
    "against_catboost": Suite(suites.measure_against_catboost, summarize_against_catboost),
    "loss_against_time": Suite(suites.measure_loss_against_time, plot=plot_loss_against_time),
    "dense": Suite(suites.measure_dense_tables),
    "scale": Suite(suites.measure_row_scaling),
    "threads": Suite(suites.measure_thread_scaling),
    "start_up": Suite(suites.measure_startup_time),
    "histogram_kernel": Suite(measure_histogram_kernel),
    "departures": Suite(measure_departures),
}


def main() -> None:
    parser = _build_parser()
    arguments = parser.parse_args()
    try:
        tables = _select_tables(arguments.data_dir, arguments.tables)
        arguments.out_dir.mkdir(parents=True, exist_ok=True)
    except (HarnessError, OSError) as error:
        parser.error(str(error))

    compile_kernels()  # only the start_up suite includes compilation in its times
    for name in arguments.suites:
        _run_suite(name, tables, arguments.out_dir)
    print(f"Written to {arguments.out_dir}")


def _build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="make bench", description=__doc__)
    parser.add_argument(
        "--suites", nargs="+", choices=SUITES, default=list(SUITES), help="default: all suites"
    )
    parser.add_argument(
        "--data-dir", type=Path, help="directory of tables other than Adult (docs/performance.md)"
    )
    parser.add_argument("--tables", nargs="+", metavar="NAME", help="default: all available tables")
    parser.add_argument(
        "--out-dir", type=Path, default=Path("results/bench"), help="default: %(default)s"
    )
    return parser


def _select_tables(data_dir: Path | None, names: list[str] | None) -> list[BenchmarkTable]:
    """Return the tables in `names`, or all. A synthetic table is added if only Adult is present."""
    tables = list(load_tables(data_dir))
    if len(tables) == 1:
        tables.append(make_high_cardinality_table(30_000))
    if not names:
        return tables
    tables_by_name = {table.name: table for table in tables}
    if unknown_names := sorted(set(names) - set(tables_by_name)):
        raise HarnessError(f"unknown tables {unknown_names}; available: {list(tables_by_name)}")
    return [tables_by_name[name] for name in names]


def _run_suite(name: str, tables: list[BenchmarkTable], output_directory: Path) -> None:
    """Run a suite. The CSV file is rewritten after each record, so an interruption loses none."""
    suite = SUITES[name]
    records = []
    for record in suite.measure(tables):
        print(name, *map(format_value, record.values()), sep="  ", flush=True)
        records.append(record)
        pd.DataFrame(records).to_csv(output_directory / f"{name}.csv", index=False)
    frame = pd.DataFrame(records)
    summary = suite.summarize(frame)
    (output_directory / f"{name}.md").write_text(summary + "\n", encoding="utf-8")
    if suite.plot:
        suite.plot(frame, output_directory / f"{name}.png")
    print(f"\n{summary}\n")


if __name__ == "__main__":
    main()
