"""Read Parquet files, with the exact values and types that they store."""

from pathlib import Path
from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from harness.tabular.options import Diagnostic, TableOptions, normalize_name
from harness.tabular.readers.layout import assign_column_names
from harness.tabular.readers.limits import check_table_shape

# The key in `DataFrame.attrs` of the columns that OpenML flags as a row id or as ignored.
NON_FEATURES_KEY = "openml_non_features"


def read_parquet(
    source: Path | IO[bytes], options: TableOptions, diagnostics: list[Diagnostic]
) -> pd.DataFrame:
    """Read a Parquet file or a partitioned directory. A named index becomes a column."""
    if isinstance(source, Path) and source.is_dir():
        dataset = pq.ParquetDataset(source, page_checksum_verification=True)
        n_rows = sum(fragment.metadata.num_rows for fragment in dataset.fragments)
        check_table_shape(n_rows, len(dataset.schema))
        table = dataset.read()
    else:
        with pq.ParquetFile(source, page_checksum_verification=True) as file:
            check_table_shape(file.metadata.num_rows, len(file.schema_arrow))
            table = file.read()
    frame = convert_arrow_table(table)
    non_features = frame.attrs.get(NON_FEATURES_KEY, [])
    frame.attrs = {}
    frame = _drop_non_features(frame, non_features, options, diagnostics)
    index_names = [name for name in frame.index.names if name and name not in frame.columns]
    if index_names:
        frame = frame.reset_index(index_names)
    names = [str(name) for name in frame.columns]
    return assign_column_names(frame.reset_index(drop=True), names, diagnostics)


def convert_arrow_table(table: pa.Table) -> pd.DataFrame:
    """Return `table` as a frame. Integers with missing values stay integers, so none is rounded."""
    nullable_dtypes = {
        column.type: pd.api.types.pandas_dtype(str(column.type).title().replace("Ui", "UI"))
        for column in table.columns
        if pa.types.is_integer(column.type) and column.null_count
    }
    return table.to_pandas(types_mapper=nullable_dtypes.get)


def _drop_non_features(
    frame: pd.DataFrame, names: list[str], options: TableOptions, diagnostics: list[Diagnostic]
) -> pd.DataFrame:
    """Return `frame` without the columns `names`, except those that an option names."""
    selectors = [*options.number, *options.category, *options.date, *options.ignore]
    queries = [options.target, options.group, options.time, *selectors]
    queries += [query for selector in selectors for query in selector.split(",")]
    requested_names = {normalize_name(query) for query in queries if query}
    names = [
        name for name in names if name in frame and normalize_name(name) not in requested_names
    ]
    if not names:
        return frame
    message = (
        f"Left out {len(names):,} column(s) that OpenML flags as a row id or as ignored: "
        f"{', '.join(names[:8])}. --number or --category keeps one."
    )
    diagnostics.append(Diagnostic(message))
    return frame.drop(columns=names)
