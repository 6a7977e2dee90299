"""`Schema` in isolation. tests/boosting passes the same inputs to the estimators."""

import datetime
import json
import re
import tracemalloc
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from harness.tabular import MAX_COLUMNS, Schema

pytestmark = pytest.mark.filterwarnings("error")

# Short and long columns take different code paths.
parametrize_column_length = pytest.mark.parametrize("repeats", [1, 40])


def make_frame(values, dtype=None, repeats=1):
    return pd.DataFrame({"c": pd.concat([pd.Series(values, dtype=dtype)] * repeats)})


@parametrize_column_length
@pytest.mark.parametrize(
    "dtype", [object, "str", "string[python]", "category", pd.ArrowDtype(pa.string())]
)
def test_missing_value_is_distinct_from_nan_string(dtype, repeats):
    table = make_frame(["b", None, "nan", "a"], dtype, repeats)
    schema, columns = Schema.fit_transform(table)
    assert columns.codes[0, :4].tolist() == [1, 3, 2, 0]
    assert schema.category_counts.tolist() == [4]
    assert_array_equal(schema.transform(table).codes, columns.codes)


EQUIVALENT_COLUMNS = [
    ([1000, 7], "int64"),
    ([1000.0, 7.0], "float64"),
    ([1000.0, 7.0], "float32"),
    ([1000, 7], "Int64"),
    ([1000, 7], "int32[pyarrow]"),
    (["1000", "7"], "str"),
    (["1000.0", "7.0"], "str"),
    ([Decimal("1000.00"), Decimal(7)], object),
    ([1000.0, 7.0], pd.CategoricalDtype([7.0, 3.0, 1000.0], ordered=True)),
]


@parametrize_column_length
@pytest.mark.parametrize("training_column", EQUIVALENT_COLUMNS)
def test_category_code_is_independent_of_dtype(training_column, repeats):
    schema, columns = Schema.fit_transform(make_frame(*training_column, repeats), ["c"])
    assert columns.codes[0, :2].tolist() == [0, 1]
    for new_column in EQUIVALENT_COLUMNS:
        assert_array_equal(schema.transform(make_frame(*new_column, repeats)).codes, columns.codes)


@parametrize_column_length
def test_unseen_categories_share_one_code(repeats):
    schema, _ = Schema.fit_transform(make_frame(["berlin", "paris"]))
    new_table = make_frame(["cairo", "paris", "zug", None], "category", repeats)
    assert schema.transform(new_table).codes[0, :4].tolist() == [-1, 1, -1, -1]


@parametrize_column_length
@pytest.mark.parametrize(
    "values",
    [
        ["москва", "東京", "zürich"],
        [1, "a", 2.5],
        ["007", "7", "07"],
        pd.cut([1, 5, 9], [0, 3, 6, 9]),
        pd.Categorical(pd.to_datetime(["2020-01-01", "2021-01-01", None])),
        pd.Categorical(np.float32([0.1, 0.2, 0.3])),
        pd.arrays.ArrowExtensionArray(pa.array(["a", "b", None]).dictionary_encode()),
    ],
)
def test_uncommon_category_types_round_trip_through_json(values, repeats):
    schema, columns = Schema.fit_transform(make_frame(values))
    assert sorted(columns.codes[0]) == [0, 1, 2]
    restored = Schema.from_json(json.loads(json.dumps(schema.to_json())))
    assert_array_equal(
        restored.transform(make_frame(values, None, repeats)).codes[:, :3], columns.codes
    )


def test_long_integer_codes_are_not_rounded():
    table = pa.table({"c": [2**60, 2**60 + 1, None]})
    assert Schema.fit_transform(table, ["c"])[0].category_counts.tolist() == [3]


@pytest.mark.parametrize("dtype", [object, float, "str"])
def test_column_empty_at_fit_is_ignored_at_transform(dtype):
    schema, _ = Schema.fit_transform(make_frame([None, None], dtype))
    assert np.isnan(schema.transform(make_frame(["a", "b"])).numbers).all()


def test_columns_are_aligned_by_name():
    table = pd.DataFrame({"price [EUR], net": [1.0], 7: [2.0], "city": ["a"]})
    schema, columns = Schema.fit_transform(table)
    assert schema.names == ("price [EUR], net", 7, "city")
    assert_array_equal(schema.transform(table.iloc[:, ::-1].assign(new=0)).numbers, columns.numbers)
    with pytest.raises(ValueError, match=r"lacks.*'city'.*'town'"):
        schema.transform(table.rename(columns={"city": "town"}))
    with pytest.raises(ValueError, match=r"duplicated.*'city'"):
        schema.transform(pd.concat([table, table[["city"]]], axis=1))
    with pytest.warns(UserWarning, match="by position"):
        schema.transform(table.to_numpy())


@pytest.mark.parametrize("features", [["b"], "b", [1], [-1], [False, True], np.array([1])])
def test_categorical_features_accepts_names_indices_and_masks(features):
    schema, _ = Schema.fit_transform(pd.DataFrame({"a": [1], "b": [2]}), features)
    assert schema.categorical_indices == [1]


def test_unknown_categorical_feature_is_named_in_error():
    with pytest.raises(ValueError, match="'z'"):
        Schema.fit_transform(make_frame([1]), ["z"])


@pytest.mark.parametrize(
    "column",
    [
        make_frame([1, 0, None], "Int8"),
        make_frame([1, 0, None], "Float32"),
        make_frame([1, 0, None], "double[pyarrow]"),
        make_frame([True, False, None], "boolean"),
        make_frame([True, False, None], "bool[pyarrow]"),
        make_frame([True, False, np.nan], object),
        make_frame([1, 0.0, pd.NA], object),
        make_frame([1, 0, np.nan], "Sparse[float]"),
        make_frame([Decimal(1), Decimal(0), None]),
        make_frame([Decimal(1), Decimal(0), None], pd.ArrowDtype(pa.decimal128(5, 2))),
        [[1], [0], [None]],
    ],
)
def test_numeric_dtypes_convert_to_float64(column):
    assert_array_equal(Schema.fit_transform(column)[1].numbers, [[1, 0, np.nan]])


def test_sparse_integers_convert_to_float64():
    assert Schema.fit_transform(make_frame([0, 3], "Sparse[int]"))[1].numbers.tolist() == [[0, 3]]


def test_polars_frame_matches_pandas_frame():
    polars = pytest.importorskip("polars")
    cells = {"n": [1, None], "t": ["a", None], "d": [datetime.date(2020, 1, 1), None]}
    table = polars.DataFrame(cells).with_columns(k=polars.col("t").cast(polars.Categorical))
    _, expected = Schema.fit_transform(pd.DataFrame(cells).assign(k=cells["t"]))
    for actual_array, expected_array in zip(Schema.fit_transform(table)[1], expected, strict=True):
        assert_array_equal(actual_array, expected_array)


TIMESTAMPS = pd.Series(pd.to_datetime(["2024-03-01 00:00:00.001", None]))


@pytest.mark.parametrize(
    "new_column",
    [
        TIMESTAMPS.astype("datetime64[ms]"),
        TIMESTAMPS.astype("datetime64[ns]"),
        TIMESTAMPS.astype("timestamp[us][pyarrow]"),
        TIMESTAMPS.dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"),
        TIMESTAMPS.astype(object),
        TIMESTAMPS.astype("str"),
        TIMESTAMPS.dt.to_period("ms"),
    ],
)
def test_dates_keep_precision_in_every_dtype(new_column):
    schema, _ = Schema.fit_transform(make_frame(TIMESTAMPS))
    assert_array_equal(schema.transform(make_frame(new_column)).numbers, [[1709251200.001, np.nan]])


@pytest.mark.parametrize("value", [datetime.time(0, 1, 30), datetime.timedelta(seconds=90)])
def test_times_and_durations_convert_to_seconds(value):
    assert_array_equal(Schema.fit_transform(make_frame([value, None]))[1].numbers, [[90, np.nan]])


def test_infinities_and_epoch_seconds_are_preserved():
    values = [np.inf, -np.inf, 1_700_000_001.0]
    assert Schema.fit_transform(make_frame(values))[1].numbers.tolist() == [values]


def test_numeric_strings_with_na_token_are_numeric():
    with pytest.warns(UserWarning, match=r"'c'.*'\?' as missing"):
        schema, columns = Schema.fit_transform(make_frame(["39", "?", "50"]))
    assert_array_equal(columns.numbers, [[39, np.nan, 50]])
    with pytest.warns(UserWarning, match=r"'c' has 1 cell.*'old'"):
        assert_array_equal(schema.transform(make_frame(["39", "old"])).numbers, [[39, np.nan]])
    with pytest.raises(ValueError, match=r"'c'.*'old'"):
        schema.transform(make_frame(["old", "young"]))


@pytest.mark.parametrize("invalid_values", [[], list("abcde")])
def test_ambiguous_string_column_is_named_in_warning(invalid_values):
    with pytest.warns(UserWarning, match=r"'c'.*read as categorical"):
        Schema.fit_transform(make_frame([str(age) for age in range(20, 60)] + invalid_values))


@pytest.mark.parametrize(
    ("cells", "message", "expected"),
    [
        (["1,234", "900"], "decimal point", 1234),
        (["01/02/1970", "01/03/1970", "01/12/1970", "01/01/1971"], "day-first", 31 * 86_400),
        (["01/02/1970", "01/03/1970"], "month-first", 86_400),
    ],
)
def test_ambiguous_format_is_read_with_warning(cells, message, expected):
    with pytest.warns(UserWarning) as caught:
        assert Schema.fit_transform(make_frame(cells))[1].numbers[0, 0] == expected
    assert re.search(f"'c'.*{cells[0]}.*{message}", str(caught[0].message))


@parametrize_column_length
@pytest.mark.parametrize(
    ("training_cells", "new_cells"),
    [
        (["01067", "80331"], [1067, 80331]),
        (["01067", "80331", None], [1067, 80331, np.nan]),
        ([1067, 80331], ["01067", "80331"]),
        (["a", "b"], [" a", '"b"']),
        (["None", "brick"], [None, "brick"]),
        ([None, "brick"], ["N/A", "brick"]),
        ([True, False], ["TRUE", "false"]),
    ],
)
def test_category_matches_variant_from_another_reader(training_cells, new_cells, repeats):
    schema, columns = Schema.fit_transform(make_frame(training_cells, None, repeats), ["c"])
    assert_array_equal(schema.transform(make_frame(new_cells, None, repeats)).codes, columns.codes)


def test_number_that_matches_two_codes_is_reported():
    schema, _ = Schema.fit_transform(make_frame(["01", "1", "2"]))
    with pytest.warns(UserWarning, match=r"'c'.*may be '01' or '1'"):
        schema.transform(make_frame([1, 2]))


def test_format_1_schema_matches_no_variants():
    schema = Schema.from_json({"names": ["c"], "kinds": ["category"], "levels": [["01067", "7"]]})
    for restored in (schema, Schema.from_json(schema.to_json())):
        assert restored.transform(make_frame([1067, 7])).codes.tolist() == [[-1, 1]]


def test_integers_that_float64_merges_are_categorical():
    schema, _ = Schema.fit_transform(make_frame([2**60, 2**60 + 1, None], "Int64"))
    assert schema.category_counts.tolist() == [3]


def test_list_of_rows_does_not_pad_cells_to_longest_string():
    rows = [[row, 0.5, "a", "b", "c"] for row in range(4000)]
    rows[0][2] = "x" * 5000
    tracemalloc.start()
    schema, _ = Schema.fit_transform(rows)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert schema.numeric_indices == [0, 1] and peak < 4e6


def test_date_and_number_mismatch_is_rejected():
    with pytest.raises(ValueError, match=r"'c'.*no cell is a date"):
        Schema.fit_transform(make_frame(TIMESTAMPS))[0].transform(make_frame([1.0]))
    with pytest.raises(ValueError, match=r"'c'.*dates"):
        Schema.fit_transform(make_frame([1.0]))[0].transform(make_frame(TIMESTAMPS))


def test_wide_frame_is_copied_once():
    table = pd.DataFrame(np.random.default_rng(0).random((5000, 100)))
    tracemalloc.start()
    _, columns = Schema.fit_transform(table)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert_array_equal(columns.numbers, table.to_numpy().T)
    assert peak < 1.2 * columns.numbers.nbytes


def test_column_limit_is_enforced():
    with pytest.raises(ValueError, match="limit is 100,000"):
        Schema.fit_transform(np.zeros((1, MAX_COLUMNS + 1)))


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.none() | st.text("abé ", max_size=2), min_size=1, max_size=60))
def test_codes_are_dense_and_one_to_one_with_values(values):
    schema, columns = Schema.fit_transform(make_frame(values, object), ["c"])
    codes = columns.codes[0].tolist()
    assert set(codes) == set(range(len(set(values))))
    assert len(set(zip(values, codes, strict=True))) == len(set(values))
    assert schema.transform(make_frame(values, "category")).codes[0].tolist() == codes
