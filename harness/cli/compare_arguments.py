"""The flags of `harness compare`. Imports only argparse, so that --help starts quickly."""

import argparse

OVERRIDES_HELP = """\
common overrides, after the flags:
  models=[lightgbm_default,linear]  tuning=search     statistics.margin_percent=1
  config_dir=DIR (adds DIR/model/*.yaml)              model.catboost_default.depth=8
  out_dir=DIR   name=NAME   threads=4                 executor.time_limit=600"""

_ROLE_HELP = {
    "--number": "parse as numbers",
    "--category": "parse as categories",
    "--date": "parse as dates",
    "--ignore": "exclude from the features",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the FILE argument and the flags of `harness compare` to `parser`."""
    parser.add_argument(
        "source", metavar="FILE", help="CSV, TSV, Parquet, Excel or ARFF; or openml:ID"
    )
    add_flag = parser.add_argument_group("target").add_argument
    add_flag("--target", required=True, metavar="COLUMN", help="the column to predict")
    add_flag("--task", choices=("binary", "multiclass", "regression"))
    add_flag("--positive", metavar="CLASS", help="the positive class, against all the others")

    title = "column roles (COLUMNS is a,b,c or a pattern with *)"
    add_flag = parser.add_argument_group(title).add_argument
    for flag, help_text in _ROLE_HELP.items():
        add_flag(flag, action="append", default=[], metavar="COLUMNS", help=help_text)

    add_flag = parser.add_argument_group("splits and time budget").add_argument
    add_flag("--group", metavar="COLUMN", help="never split a group between training and test")
    add_flag("--time", metavar="COLUMN", help="train on earlier rows and test on later ones")
    add_flag("--drop-duplicates", action="store_true", help="keep the first of identical rows")
    add_flag("--splits", type=int, metavar="N", help="default: 10, or 5 if 10 take over 2 minutes")
    add_flag("--minutes", type=float, help="a time budget, met by fewer splits and search trials")
    add_flag("--dry-run", action="store_true", help="show how the table is parsed; do not train")

    add_flag = parser.add_argument_group("file parsing").add_argument
    add_flag("--missing", action="append", default=[], metavar="TEXT", help="a missing-value token")
    add_flag("--sheet", metavar="NAME")
    add_flag("--separator", metavar="CHARACTER")
    add_flag("--encoding", metavar="NAME")
    add_flag("--decimal", choices=("point", "comma"))
    add_flag("--date-order", choices=("day-first", "month-first"))
    add_flag("--no-header", action="store_true", help="columns are then column_1, column_2, ...")
