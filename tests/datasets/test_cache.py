import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from harness.config import DatasetSpec
from harness.datasets.cache import (
    LABEL_COLUMN,
    CorruptCacheError,
    read_cached_table,
    write_cached_table,
)
from harness.datasets.preparation import prepare_table

SPEC = DatasetSpec(label="T", target="y", positive="1", categorical=("c",), rows=3)
RAW_TABLE = pd.DataFrame({"x": [1, np.nan, 3], "c": ["a", None, "b"], "y": [0, 1, 0]})


@pytest.mark.parametrize(
    ("name", "values", "keeps_digest"),
    [
        ("x", [1.0, 0.0, 4.0], True),
        (LABEL_COLUMN, [1, 0, 0], True),
        ("x", ["a", "b", "c"], False),
        (LABEL_COLUMN, [0, 7, 0], False),
        (LABEL_COLUMN, ["0", "1", "0"], False),
    ],
)
def test_edited_cache_file_is_corrupt(tmp_path, name, values, keeps_digest):
    path = tmp_path / "t.parquet"
    write_cached_table(path, prepare_table(RAW_TABLE, SPEC, "source"), None)
    table = pq.read_table(path)
    if not keeps_digest:
        origin = json.dumps({"source": "source", "raw_stamp": None})
        table = table.replace_schema_metadata({"origin": origin})
    pq.write_table(table, path)
    assert read_cached_table(path, SPEC, None).labels.tolist() == [0, 1, 0]
    pq.write_table(table.set_column(table.column_names.index(name), name, pa.array(values)), path)
    with pytest.raises(CorruptCacheError):
        read_cached_table(path, SPEC, None)
