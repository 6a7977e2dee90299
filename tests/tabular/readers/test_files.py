"""Every variant of a file gives the same table, or an error that names the cause."""

import gzip
import lzma
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from harness.errors import HarnessError
from harness.tabular.parsing.numbers import parse_numbers
from harness.tabular.readers.layout import MAX_CELL_CHARACTERS
from harness.tabular.readers.limits import MAX_FILE_COLUMNS
from tests.tabular.samples import (
    join_diagnostics,
    make_customer_table,
    write_and_load_table,
)

TABLE = make_customer_table()
CLEAN_CSV = TABLE.to_csv(index=False)
HEADER, *ROWS = CLEAN_CSV.splitlines(keepends=True)
EXPECTED = TABLE[["city", "price", "visits", "since"]].astype(
    {"city": "category", "visits": float, "since": "datetime64[us]"}
)


def format_csv(table=TABLE, **options):
    return table.to_csv(index=False, **options)


def format_prices(pattern):
    return TABLE.assign(price=TABLE.price.map(pattern.format, na_action="ignore"))


CSV_VARIANTS = {
    "clean": CLEAN_CSV,
    "semicolons and decimal commas": format_csv(sep=";", decimal=","),
    "tabs": format_csv(sep="\t"),
    "pipes": format_csv(sep="|"),
    "every cell quoted": format_csv(quoting=1),
    "byte-order mark": CLEAN_CSV.encode("utf-8-sig"),
    "windows-1252": CLEAN_CSV.encode("cp1252"),
    "utf-16": format_csv(sep="\t").encode("utf-16"),
    "crlf line endings": format_csv(lineterminator="\r\n"),
    "cr line endings": format_csv(lineterminator="\r"),
    "excel's separator line": "sep=;\n" + format_csv(sep=";"),
    "separator line for tabs": "sep=\t\r\n" + format_csv(sep="\t"),
    "nul byte": HEADER + "\0" + "".join(ROWS),
    "end-of-file mark": CLEAN_CSV + "\x1a",
    "space before quotes": CLEAN_CSV.replace(',"', ', "'),
    "one long row": CLEAN_CSV.replace(ROWS[9], "99,Paris, TX,1,2,2023-01-01,no\n" + ROWS[9]),
    "truncated row": CLEAN_CSV + "61,Paris,1",
    "title": "Customers, spring export\n\n" + CLEAN_CSV,
    "padded title": "Customers,,,,,\n,,,,,\n" + CLEAN_CSV,
    "empty rows": "\n" + HEADER + ",,,,,\n".join(ROWS) + "\n\n",
    "repeated header": CLEAN_CSV.replace(ROWS[30], HEADER + ROWS[30]),
    "units": HEADER + ",,EUR,n,,\n" + "".join(ROWS),
    "totals": CLEAN_CSV + "Total,,90000,700,,\n",
    "footer": CLEAN_CSV + "Exported on Monday\n",
    "trailing separators": CLEAN_CSV.replace("\n", ",\n"),
    "spaces around separators": format_csv(sep=";").replace(";", " ; "),
    "pandas' index": TABLE.to_csv(),
    "r's row names": TABLE.to_csv(index_label=False),
    "na tokens": format_csv(na_rep="N/A"),
    "thousands": format_csv(format_prices("{:,.2f}")),
    "currency": format_csv(format_prices("${:,.2f}")),
    "day first": format_csv(date_format="%d/%m/%Y"),
    "month first": format_csv(date_format="%m/%d/%y"),
    "german dates": format_csv(date_format="%d.%m.%Y"),
    "named months": format_csv(date_format="%d %b %Y"),
    "midnight": format_csv(date_format="%Y-%m-%dT%H:%M:%SZ"),
    "decomposed accents": CLEAN_CSV.replace("ü", "u\u0308"),
}


def assert_matches_expected_table(table):
    assert_frame_equal(table.dataset.features, EXPECTED, check_exact=True)
    assert np.array(table.classes)[table.dataset.target].tolist() == TABLE.churn.tolist()


@pytest.mark.parametrize("variant", CSV_VARIANTS)
def test_csv_variants_give_same_table(csv_path, variant):
    assert_matches_expected_table(write_and_load_table(csv_path, CSV_VARIANTS[variant]))


def test_parquet_and_archives_give_same_table(tmp_path):
    assert_matches_expected_table(write_and_load_table(tmp_path / "t.parquet", TABLE.to_parquet()))
    assert_matches_expected_table(
        write_and_load_table(tmp_path / "t.csv.gz", gzip.compress(CLEAN_CSV.encode()))
    )
    with zipfile.ZipFile(tmp_path / "t.zip", "w") as archive:
        archive.writestr("t.csv", CLEAN_CSV)
    assert_matches_expected_table(write_and_load_table(tmp_path / "t.zip"))


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_corrupt_archive_is_rejected(tmp_path, method):
    with zipfile.ZipFile(tmp_path / "t.zip", "w", method) as archive:
        archive.writestr("t.csv", CLEAN_CSV)
    content = (tmp_path / "t.zip").read_bytes()
    with pytest.raises(HarnessError, match="not truncated or corrupt"):
        write_and_load_table(tmp_path / "t.zip", content[:45] + b"\xff" * 20 + content[65:])


def test_sheet_with_target_column_is_selected(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as workbook:
        pd.DataFrame({"About": ["this file"]}).to_excel(workbook, sheet_name="Cover")
        TABLE.to_excel(workbook, sheet_name="Data", index=False, startrow=3, startcol=1)
    table = write_and_load_table(tmp_path / "t.xlsx")
    assert_matches_expected_table(table)
    assert "'Data'" in join_diagnostics(table)


def test_category_labels_are_preserved(csv_path):
    table = TABLE.assign(country=["NA", "DE", ""] * 20, agent=["007", "7"] * 30)
    features = write_and_load_table(csv_path, table).dataset.features
    assert features.country[:3].tolist() == ["NA", "DE", np.nan]
    assert features.agent[:2].tolist() == ["007", "7"]


def test_invalid_cells_in_numeric_column_are_missing_and_reported(csv_path):
    table = write_and_load_table(csv_path, TABLE.assign(visits=["lots", *TABLE.visits[1:]]))
    assert table.dataset.features.visits.isna().tolist() == [True] + [False] * 59
    assert "'visits' has 1 cell(s) that are not numbers" in join_diagnostics(table)


@pytest.mark.parametrize(
    ("cells", "flag", "expected_first"),
    [
        (["01/02/2024", "03/04/2024"], {"date_order": "month-first"}, pd.Timestamp("2024-01-02")),
        (["1,234", "5,678"], {"decimal": "comma"}, 1.234),
        (["12.500", "900"], {"decimal": "comma"}, 12_500),
    ],
)
def test_ambiguous_format_requires_flag(csv_path, cells, flag, expected_first):
    table = pd.DataFrame({"x": cells * 30, "churn": TABLE.churn})
    with pytest.raises(HarnessError, match=f"'x'.*{cells[0]}.*--{next(iter(flag))[:4]}"):
        write_and_load_table(csv_path, table)
    assert write_and_load_table(csv_path, **flag).dataset.features.x[0] == expected_first


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.csv", "", "empty"),
        ("t.csv", HEADER, "no rows"),
        ("t.csv", CLEAN_CSV + "\0" * 999 + "x", "many NUL bytes, from line 62"),
        ("t.csv", HEADER + "".join(ROWS[:5]), "at least 20"),
        ("t.csv", CLEAN_CSV.replace('"', ""), "rows have more fields than the header's 6"),
        ("t.csv.gz", gzip.compress(CLEAN_CSV.encode())[:-99], "not truncated"),
        ("t.csv.xz", lzma.compress(CLEAN_CSV.encode())[:-99], "not truncated"),
        ("t.csv", CLEAN_CSV.replace("churn", "chrun"), "Did you mean 'chrun'"),
        ("t.csv", "churn\nyes\nno\n", "--separator"),
        ("t.csv", CLEAN_CSV.replace("Zürich", "x" * (MAX_CELL_CHARACTERS + 1), 1), "limit"),
        (
            "t.csv",
            "churn" + ",x" * MAX_FILE_COLUMNS + "\n" + "1" + ",1" * MAX_FILE_COLUMNS,
            "limit is 20,000",
        ),
        ("t.csv", TABLE.to_parquet(), "extension"),
        ("t.parquet", TABLE.to_parquet()[:-20], "t.parquet"),
        ("t.xlsx", CLEAN_CSV, "t.xlsx"),
        ("t.arff", CLEAN_CSV, "t.arff"),
        ("absent.csv", None, "no file"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_invalid_file_is_rejected_with_cause(tmp_path, name, content, cause):
    with pytest.raises(HarnessError, match=cause):
        write_and_load_table(tmp_path / name, content)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(
    st.lists(st.integers(-(10**12), 10**12), min_size=1), st.sampled_from([",.", ".,", " ,", "'."])
)
def test_formatted_numbers_round_trip(cents, separators):
    strings = [f"{value / 100:,.2f}".translate(str.maketrans(",.", separators)) for value in cents]
    numbers = parse_numbers(pd.Series(strings), "point" if separators[1] == "." else "comma")
    assert numbers.tolist() == [value / 100 for value in cents]


def test_quoted_cell_may_contain_row_like_lines(csv_path):
    table = pd.DataFrame({"churn": TABLE.churn, "street": ["1 Main St\nYork, PA", "none"] * 30})
    assert (
        write_and_load_table(csv_path, table).dataset.features.street.tolist()
        == table.street.tolist()
    )


def test_date_order_flag_applies_to_dotted_dates(csv_path):
    table = TABLE.assign(since=["01.02.2024", "03.04.2024"] * 30)
    assert write_and_load_table(csv_path, table).dataset.features.since[0].month == 2
    assert (
        write_and_load_table(csv_path, date_order="month-first").dataset.features.since[0].month
        == 1
    )


def test_missing_flag_matches_numbers_by_value(csv_path):
    table = TABLE.assign(price=TABLE.price.fillna(-999))
    assert write_and_load_table(csv_path, table, missing=["-999"]).dataset.features.price.equals(
        TABLE.price
    )


def test_skipped_line_is_reported_without_header(csv_path):
    table = write_and_load_table(
        csv_path, "Export,,,,,\n" + "".join(ROWS), "column_6", no_header=True
    )
    assert "Skipped 1 line(s)" in join_diagnostics(table)
