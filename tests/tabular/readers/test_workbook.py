import datetime

import openpyxl
import pytest
from pandas.testing import assert_frame_equal

from tests.tabular.readers.samples import write_and_read_file

ROWS = [
    [None, "x", "day", "flag", "y"],
    [None, 1.234, datetime.date(2024, 1, 2), True, "sum"],
    [],
    [None, "#DIV/0!", datetime.datetime(2024, 1, 3, 4, 5), False, 7],
]


def make_workbook(rows=ROWS):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    return workbook


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_hidden_sheet_is_read_only_by_name(tmp_path, state):
    workbook = make_workbook([["old", "y"], [1, 2]])
    workbook.active.sheet_state = state
    workbook.create_sheet("Empty")
    workbook.active = workbook.create_sheet("Data")
    for row in ROWS:
        workbook.active.append(row)
    workbook.save(tmp_path / "t.xlsx")
    assert list(write_and_read_file(tmp_path / "t.xlsx")[0]) == ROWS[0][1:]
    assert list(write_and_read_file(tmp_path / "t.xlsx", sheet="Sheet")[0]) == ["old", "y"]


@pytest.mark.parametrize("reference", ["H9", "B5000", "Z1048576", "XFD2"])
def test_stray_cell_changes_no_record(tmp_path, reference):
    workbook, path = make_workbook(), tmp_path / "t.xlsx"
    workbook.save(path)
    expected, _ = write_and_read_file(path, preserve_records=True)
    assert expected["y"].tolist() == ["sum", "", "7"] and expected["x"][0] == 1.234
    workbook.active[reference] = "note"
    workbook.save(path)
    frame, diagnostics = write_and_read_file(path, preserve_records=True)
    assert_frame_equal(frame, expected)
    assert "1 cell(s) outside the table" in diagnostics
