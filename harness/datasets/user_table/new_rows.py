"""Parse new rows with the parsers that were fitted to a user's table."""

import warnings
from collections.abc import Mapping

import pandas as pd

from harness.datasets.user_table.column_reader import to_frame_column
from harness.errors import HarnessError
from harness.tabular.categories import UNSEEN_CODE, factorize_column
from harness.tabular.frames import Column, extract_columns
from harness.tabular.options import resolve_name
from harness.tabular.parsing.column_parser import ColumnParser, ParsedColumn, parse_columns
from harness.tabular.parsing.inference import fit_categories
from harness.tabular.parsing.issues import ColumnError
from harness.tabular.strings import normalize_text, to_category_label


def parse_new_rows(frame: pd.DataFrame, parsers: Mapping[str, ColumnParser]) -> pd.DataFrame:
    """Return the columns of `frame` that `parsers` name, in the form of `Dataset.features`.

    Every row is kept. A cell that cannot be parsed is missing, with a Python warning.
    """
    if not len(frame):
        raise HarnessError("The table has no rows to predict.")
    names = list(parsers)
    input_names = frame.columns.tolist()
    input_columns = dict(zip(input_names, extract_columns(frame).columns, strict=True))
    columns = [
        input_columns[name if name in input_columns else resolve_name("column", name, input_names)]
        for name in names
    ]
    parsed_columns, numeric_parsers = {}, {}
    for index, parser in enumerate(parsers.values()):
        if parser.column_type == "category":
            parsed_columns[index] = _parse_categories(names[index], columns[index], parser)
        else:
            numeric_parsers[index] = parser
    try:
        parsed_columns.update(parse_columns(numeric_parsers, columns))
    except ColumnError as error:
        raise HarnessError(f"Column '{names[error.index]}': {error}") from error
    for index, parsed in parsed_columns.items():
        for issue in parsed.issues:
            warnings.warn(issue.format_warning(names[index]), stacklevel=2)
    return pd.DataFrame(
        {name: to_frame_column(parsed_columns[index]) for index, name in enumerate(names)}
    )


def _parse_categories(name: str, column: Column, parser: ColumnParser) -> ParsedColumn:
    """Return `column` with the training label of each cell, or its own label if it is unseen."""
    if ambiguity := parser.category_index.describe_ambiguity(column):
        raise HarnessError(
            f"Column '{name}' {ambiguity} Read it as strings, for example with "
            f"pd.read_csv(..., dtype={{{name!r}: str}})."
        )
    try:
        key_indices, keys = factorize_column(column)
    except TypeError as error:
        raise HarnessError(f"Column '{name}': {error}") from error
    texts = [key and normalize_text(key) for key in keys]
    texts = ["" if text in parser.na_values else text for text in texts]
    codes = parser.category_index.get_codes(texts, matches_na_tokens=True)
    labels = [
        to_category_label(text or "") if code == UNSEEN_CODE else parser.categories[code]
        for text, code in zip(texts, codes, strict=True)
    ]
    return fit_categories(key_indices, labels)
