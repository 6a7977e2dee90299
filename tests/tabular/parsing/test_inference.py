"""Type inference and parsing, through a frame and through a file, which must agree."""

import io
import json
import time

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from harness.tabular import Schema
from harness.tabular.parsing.column_parser import ColumnParser, parse_columns
from harness.tabular.parsing.inference import ParserInference
from harness.tabular.profiling import to_comparable_values
from tests.tabular.samples import get_column_types, join_diagnostics, write_and_load_table

pytestmark = pytest.mark.filterwarnings("ignore:Column")

N_ROWS = 120
RNG = np.random.default_rng(0)
LABELS = RNG.choice(["yes", "no"], N_ROWS)
PRICES = RNG.uniform(1, 3000, N_ROWS).round(2)
SECONDS = RNG.integers(86_400, size=N_ROWS)
DAYS = pd.Timestamp("2019-01-01") + pd.to_timedelta(RNG.integers(1500, size=N_ROWS), "D")
TIMES = DAYS + pd.to_timedelta(SECONDS, "s")
BIRTHS = pd.Timestamp("1940-01-01") + pd.to_timedelta(RNG.integers(21_900, size=N_ROWS), "D")


def to_seconds(dates):
    return dates.as_unit("s").asi8


def format_prices(pattern, separators=",."):
    return [pattern.format(price).translate(str.maketrans(",.", separators)) for price in PRICES]


def make_date_case(dates, date_format):
    return list(dates.strftime(date_format)), "date", to_seconds(dates)


BERLIN_TIMES = TIMES.tz_localize("UTC").tz_convert("Europe/Berlin")
# Name -> the cells, their role, and their values.
CASES = {
    **{
        pattern: (format_prices(pattern), "number", PRICES)
        for pattern in ("{:,.2f}", "${:,.2f}", "USD {:.2f}", "{} EUR", "{} kg", "{}cm", "{}%")
    },
    "decimal comma": (format_prices("{:,.2f} €", ".,"), "number", PRICES),
    "space separator": (format_prices("{:,.2f}", "\N{NO-BREAK SPACE},"), "number", PRICES),
    "unknown unit": (format_prices("{} mmHg"), "number", PRICES),
    "parentheses": (format_prices("(${:,.2f})"), "number", -PRICES),
    "multiplier": (format_prices("${}k"), "number", 1000 * PRICES),
    "clock": (list(TIMES.strftime("%H:%M:%S")), "number", SECONDS),
    "12-hour clock": (list(TIMES.strftime("%I:%M:%S %p")), "number", SECONDS),
    "hours": ([f"{s // 1800}:{s % 60:02}:24" for s in SECONDS], "number", None),
    "timedelta": (list(pd.to_timedelta(9 * SECONDS, "s").astype(str)), "number", 9 * SECONDS),
    **{
        date_format: make_date_case(DAYS, date_format)
        for date_format in (
            *("%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d%b%Y", "%d-%b-%y"),
            *("%A, %B %d, %Y", "%y/%m/%d", "%Y年%m月%d日"),
        )
    },
    **{
        date_format: make_date_case(TIMES, date_format)
        for date_format in (
            *("%Y-%m-%d %H:%M:%S", "%Y-%m-%d %H:%M:%S UTC", "%Y-%m-%dT%H:%M:%S.000Z", "%c"),
            *("%m/%d/%Y %I:%M:%S %p", "%d%b%Y:%H:%M:%S", "%Y%m%dT%H%M%SZ"),
        )
    },
    "offsets": (list(BERLIN_TIMES.astype(str)), "date", to_seconds(TIMES)),
    "email date": make_date_case(BERLIN_TIMES, "%a, %d %b %Y %H:%M:%S %z"),
    "zone names": make_date_case(BERLIN_TIMES, "%Y-%m-%d %H:%M:%S %Z"),
    "births": make_date_case(BIRTHS, "%m/%d/%y"),
}
OUTLIER_CELLS = ["05", "oops", "?", "", "1,2,3", "12 apples", "2020-02-30", "1" * 20, "99:99", "é"]


def fit_column(cells, **options):
    return ParserInference([pd.array(cells, dtype="str")], **options).fit_columns({0: None})[0]


def parse_cells(parser, cells):
    restored = ColumnParser.from_json(json.loads(json.dumps(parser.to_json())))
    [(_, parsed)] = parse_columns({0: restored}, [pd.array(cells, dtype="str")])
    return parsed


@pytest.mark.parametrize("name", CASES)
def test_file_and_read_csv_frame_give_same_values(csv_path, name):
    cells, role, expected = CASES[name]
    table = write_and_load_table(csv_path, pd.DataFrame({"x": cells, "churn": LABELS}))
    assert get_column_types(table) == {"x": role}
    numbers = Schema.fit_transform(table.dataset.features)[1].numbers
    assert_array_equal(Schema.fit_transform(pd.read_csv(csv_path)[["x"]])[1].numbers, numbers)
    if expected is not None:
        assert_allclose(numbers[0], expected, rtol=1e-15)


@pytest.mark.parametrize("name", CASES)
def test_one_changed_cell_changes_no_other_value(name):
    rng, cells = np.random.default_rng(len(name)), CASES[name][0]
    fitted = fit_column(cells)
    expected = to_comparable_values(fitted)
    for outlier_cell in rng.choice(OUTLIER_CELLS, 3, replace=False).tolist():
        row = rng.integers(N_ROWS)
        changed = [*cells[:row], outlier_cell, *cells[row + 1 :]]
        for parsed in (fit_column(changed), parse_cells(fitted.parser, changed)):
            values = to_comparable_values(parsed)
            assert_array_equal(np.delete(values, row), np.delete(expected, row))
        assert to_comparable_values(parse_cells(fitted.parser, [cells[row]])) == expected[row]


@pytest.mark.parametrize("outlier_cell", [*OUTLIER_CELLS, "1,234", "5k"])
@pytest.mark.parametrize("values", [RNG.integers(10, 999, 30), RNG.integers(2, size=30)])
def test_one_outlier_cell_keeps_column_numeric(csv_path, values, outlier_cell):
    table = pd.DataFrame({"x": [outlier_cell, *values[1:]], "churn": LABELS[:30]})
    assert_array_equal(write_and_load_table(csv_path, table).dataset.features.x[1:], values[1:])


@pytest.mark.parametrize(
    "cells",
    [
        ["1", "2", "3", "4+"] * 10,
        ["3G", "4G", "5G"] * 10,
        [f"A{number}" for number in range(40)],
        [f"{row}{seat}" for row in range(1, 20) for seat in "ABCDEF"],
        [f"{number:05}" for number in (1067, 4109, *range(10_000, 10_100))],
        [f"10.0.{number}.7" for number in range(40)],
        [f"{age}-{age + 9}" for age in range(10, 90, 5)],
        [f"555-01{number:02}" for number in range(40)],
        [f"1.{minor}.{patch}" for minor in range(1, 9) for patch in range(5)],
        [f"{year}-{(year + 1) % 100:02}" for year in range(1995, 2025)],
    ],
    ids=lambda cells: cells[-1],
)
def test_labels_with_digits_stay_categorical(cells):
    assert fit_column(cells).parser.column_type == "category"


def test_frequent_token_among_numbers_is_missing_also_in_one_new_row():
    fitted = fit_column([*map(str, PRICES), *["not measured"] * 60])
    assert_array_equal(fitted.values, [*PRICES, *[np.nan] * 60])
    assert np.isnan(parse_cells(fitted.parser, ["not measured"]).values).all()


def test_units_convert_to_most_frequent_one():
    parser = fit_column(["1.5 kg", "2 kg", "500 g"]).parser
    parsed = parse_cells(parser, ["250 g", "3", "2 KG", "7 km"])
    assert_array_equal(parsed.values, [0.25, 3, 2, np.nan])
    assert [issue.kind for issue in parsed.issues] == ["invalid_cells"]


def test_non_ascii_digits_are_numbers():
    assert fit_column(["٣", "１２.5"]).values.tolist() == [3, 12.5]


def test_mixed_currencies_are_reported():
    assert "another currency" in fit_column(["$1", "$2", "€3"]).issues[-1].text


def test_race_times_without_hours_are_minutes():
    assert fit_column(["59:30", "1:02:03", "48:00", "1:10:00"]).values.tolist()[:2] == [3570, 3723]


@pytest.mark.parametrize(
    ("first", "last"), [(1940, 1999), (1935, 2015), (2015, 2055), (1995, 2024)]
)
def test_two_digit_years_keep_their_order(csv_path, first, last):
    dates = pd.date_range(f"{first}-01-20", f"{last}-12-20", N_ROWS).normalize()
    table = pd.DataFrame({"x": dates.strftime("%m/%d/%y"), "churn": LABELS})
    loaded = write_and_load_table(csv_path, table)
    assert_array_equal(loaded.dataset.features.x, dates)
    assert f"read as {first} to {last}" in join_diagnostics(loaded)


def test_other_columns_resolve_ambiguous_formats():
    text = "a;b;c;d;e\n1,234;2,5;01/02/2024;13/02/2024;7\n2,000;1;03/04/2024;01/01/2024;?\n"
    frame = pd.read_csv(io.StringIO(text), sep=";")
    schema, columns = Schema.fit_transform(frame, calendar_features=False)
    assert columns.numbers[[0, 2], 0].tolist() == [1.234, pd.Timestamp("2024-02-01").timestamp()]
    assert schema.transform(frame.assign(e="1.000")).numbers[4, 0] == 1000


def test_date_order_is_not_guessed_at_prediction():
    parser = fit_column(["2024-01-31", "2024-02-01"]).parser
    parsed = parse_cells(parser, ["1/31/2024", "31/1/2024", "1/2/2024"])
    assert parsed.values.instants.astype("datetime64[D]").astype(str).tolist() == [
        *["2024-01-31"] * 2,
        "NaT",
    ]
    with pytest.raises(ValueError, match=r"'1/2/2024' is ambiguous"):
        parse_cells(parser, ["1/2/2024", "1/3/2024"])


def test_floats_in_mixed_column_ignore_decimal_comma():
    frame = pd.DataFrame({"x": ["2,5", "3,25", 1.234]})
    assert Schema.fit_transform(frame)[1].numbers.tolist() == [[2.5, 3.25, 1.234]]


@pytest.mark.parametrize("fields", [{"column_type": "text"}, {"first_year": "x"}, {"other": 1}])
def test_invalid_stored_parser_is_rejected(fields):
    with pytest.raises(ValueError, match=next(iter(fields))):
        ColumnParser.from_json({"column_type": "date"} | fields)


@pytest.mark.parametrize(("pattern", "expected"), [("u{}", "category"), ("${}.50", "number")])
def test_column_with_many_strings_is_inferred_after_sampling(pattern, expected):
    cells = ["?"] * 50_000 + [pattern.format(number) for number in range(21_000)]
    assert fit_column(cells).parser.column_type == expected


def test_wide_table_is_parsed_in_batches():
    columns = [pd.array(CASES[name][0][:25], dtype="str") for name in ("decimal comma", "births")]
    start = time.process_time()
    parsed_columns = ParserInference(columns * 500).fit_columns(dict.fromkeys(range(1000)))
    assert time.process_time() - start < 3
    assert_array_equal(parsed_columns[998].values, PRICES[:25])
