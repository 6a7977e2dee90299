import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.tabular.readers.samples import write_and_read_file


@pytest.mark.parametrize("integer_type", [pa.int64(), pa.uint64()])
def test_nullable_integers_are_exact(tmp_path, integer_type):
    column = pa.array([2**53, 2**53 + 1, None], integer_type)
    pq.write_table(pa.table([column, column], names=["id", "id"]), tmp_path / "t.parquet")
    frame, _ = write_and_read_file(tmp_path / "t.parquet")
    assert list(frame) == ["id", "id.1"]
    assert frame["id"].tolist() == frame["id.1"].tolist() == [2**53, 2**53 + 1, pd.NA]


def test_partitioned_directory_is_read(tmp_path):
    table = pd.DataFrame({"x": [1, 2], "y": ["a", "b"]})
    table.to_parquet(tmp_path / "t.parquet", partition_cols=["y"])
    assert write_and_read_file(tmp_path / "t.parquet")[0].to_dict("list") == table.to_dict("list")
