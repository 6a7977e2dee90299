import gzip

import pandas as pd
import pytest

from harness.errors import HarnessError
from tests.tabular.readers.samples import write_and_read_file

WEKA_FILE = r"""% A comment
@RELATION	'sales-weka.filters.Remove-R1'

@ATTRIBUTE	'sold on'	DATE "dd/MM/yyyy HH:mm"
@attribute seen date
@attribute count INTEGER [0,9]
@attribute id numeric % a comment
@attribute note string
@attribute y{ 'no way' , 1}
@DATA
"01/02/2024 10:30",2024-03-04T05:06:07,1.7,9007199254740993,'it\'s 5%, ok',1
? , ?	2 ? '?' 'no way' % a comment
{2 3, 4 x}, {2}
"""


@pytest.mark.parametrize("name", ["t.arff", "t.ARFF.gz"])
def test_weka_syntax_is_read(tmp_path, name):
    content = gzip.compress(WEKA_FILE.encode()) if name.endswith("gz") else WEKA_FILE
    frame, diagnostics = write_and_read_file(tmp_path / name, content)
    assert frame["sold on"].tolist() == [pd.Timestamp("2024-02-01 10:30"), pd.NaT, pd.NaT]
    assert frame["seen"][0] == pd.Timestamp("2024-03-04 05:06:07")
    assert frame["count"].tolist() == [1.7, 2, 3]
    assert frame["id"].tolist() == [2**53 + 1, pd.NA, 0]
    assert frame["note"].tolist() == ["it's 5%, ok", "?", "x"]
    assert frame["y"].tolist() == ["1", "no way", "no way"] and frame["y"].dtype == "category"
    assert "instance weights" in diagnostics


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (WEKA_FILE + "?,?,1", "line 14 has 3 values, expected 6"),
        (WEKA_FILE + "{9 1}", "line 14 .* indices below 6"),
        (WEKA_FILE.replace("string", "relational"), "'note' on line 8 has the type 'relational'"),
    ],
    ids=["short", "sparse", "relational"],
)
def test_invalid_file_error_names_line(tmp_path, content, cause):
    with pytest.raises(HarnessError, match=cause):
        write_and_read_file(tmp_path / "t.arff", content)
