"""Irregular records: none changes another record, and none is misread without a warning."""

import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.tabular.options import TableOptions
from harness.tabular.readers.delimited import read_delimited
from tests.tabular.readers.samples import write_and_read_file

HEADER = ["id", "name", "city", "y"]
ROWS = [[str(index), "Ann", ["Rome", "Paris, TX"][index % 9 == 0], "no"] for index in range(30)]


def format_rows(rows, **options):
    stream = io.StringIO()
    csv.writer(stream, **options).writerows(rows)
    return stream.getvalue()


def insert_line(line):
    return format_rows([HEADER, *ROWS[:10]]) + line + "\n" + format_rows(ROWS[10:])


@pytest.mark.parametrize(
    ("line", "expected", "warning"),
    [
        ("7,Bob", ["7", "Bob", "", ""], "first line 12, have fewer fields"),
        ("7,Bob,Rome,no,,", ["7", "Bob", "Rome", "no"], "extra empty fields"),
        ("7,Bob,Paris, TX,no", None, "first line 12, have more fields"),
        ('7,"Bob,Rome,no', ["7", '"Bob', "Rome", "no"], "unmatched quote"),
        ('7,Bob,Rome,"no', ["7", "Bob", "Rome", '"no'], "unmatched quote"),
        ('7,"Bob,"Paris, TX",no', ["7", '"Bob', "Paris, TX", "no"], "unmatched quote"),
        ('7,5" disk,Rome,no', ["7", '5" disk', "Rome", "no"], ""),
        ('7,"Big" Bob,Rome,no', ["7", '"Big" Bob', "Rome", "no"], ""),
        (r'7,"a \"b\", c",Rome,no', ["7", 'a "b", c', "Rome", "no"], ""),
        ('7,"12" pie, hot",Rome,no', ["7", '12" pie, hot', "Rome", "no"], ""),
        ('7,"a\nb",Rome,no', ["7", "a\nb", "Rome", "no"], ""),
    ],
)
def test_irregular_line_changes_no_other_row(csv_path, line, expected, warning):
    frame, diagnostics = write_and_read_file(csv_path, insert_line(line))
    assert frame.to_numpy().tolist() == [*ROWS[:10], *filter(None, [expected]), *ROWS[10:]]
    assert warning in diagnostics and bool(warning) == bool(diagnostics)


@pytest.mark.parametrize(
    ("n_between", "warning"), [(5, "unmatched quote"), (0, "check the quotes")]
)
def test_pair_of_stray_quotes_merges_no_rows_silently(csv_path, n_between, warning):
    text = 'id,name,y\n1,"Bob,no\n' + "2,Ann,no\n" * n_between + '3,disk 5",no\n'
    frame, diagnostics = write_and_read_file(csv_path, text, separator=",")
    assert warning in diagnostics and len(frame) == (7 if n_between else 1)


@pytest.mark.parametrize("last_line", ["7,Bob,Ro", '7,Bob,Rome,"n'])
def test_truncated_record_is_dropped_with_warning(csv_path, last_line):
    frame, diagnostics = write_and_read_file(csv_path, format_rows([HEADER, *ROWS]) + last_line)
    assert frame.to_numpy().tolist() == ROWS and "may be truncated" in diagnostics


def test_repeated_names_are_numbered_as_in_pandas(csv_path):
    frame, diagnostics = write_and_read_file(csv_path, "a,a,a.1,a,y\n1,2,3,4,5\n")
    assert list(frame) == ["a", "a.2", "a.1", "a.3", "y"] and "a.2, a.3" in diagnostics


@pytest.mark.parametrize(
    ("text", "flags", "expected"),
    [
        ("a,b\nx,1\n,\n\nsum,3\na,b\nz\nx,1,2\n", {}, ["x", "", "sum", "a", "z", ""]),
        ("a,b\nx,1\ny,2\n", {}, ["x", "y"]),
        ("a\n1\n\n3\n\n", {}, ["1", "", "3", ""]),
        (",,\nx,1,\nz,2,\n", {"no_header": True}, ["", "x", "z"]),
    ],
)
def test_preserve_records_gives_one_row_for_each_record(csv_path, text, flags, expected):
    frame, _ = write_and_read_file(csv_path, text, preserve_records=True, **flags)
    assert frame.iloc[:, 0].tolist() == expected


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    st.lists(st.lists(st.text('a ,;"\\\n\ré', max_size=5), min_size=4, max_size=4), max_size=5),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(",;\t"),
)
def test_valid_csv_round_trips(rows, quoting, separator):
    text = format_rows([HEADER, *rows], quoting=quoting, delimiter=separator)
    frame = read_delimited(text, TableOptions("y", separator=separator), [], preserve_records=True)
    assert frame.to_numpy().tolist() == rows


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.text("a ,;|'\"\\", max_size=8), st.integers(0, 3))
def test_unquoted_cell_changes_no_other_record(cell, column_index):
    cells = ["7", "Bob", "Rome", "no"]
    cells[column_index] = cell
    frame = read_delimited(insert_line(",".join(cells)), TableOptions("y"), [], True)
    assert frame.drop(index=10).to_numpy().tolist() == ROWS
