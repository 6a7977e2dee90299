"""A refitted model parses new rows as it parsed the training table."""

import inspect
import re
from dataclasses import fields

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from harness.compare.refit import Refitted, refit
from harness.errors import HarnessError
from harness.models.pipeline import ModelPipeline
from harness.tabular.options import TableOptions


def refit_on_codes(codes, path, model="linear"):
    """Write a table in which only `codes[0]` has the label "yes" to `path`, and refit on it."""
    column = np.random.default_rng(0).choice(codes, 200)
    labels = np.where(column == codes[0], "yes", "no")
    pd.DataFrame({"zip": column, "y": labels}).to_csv(path, index=False)
    return refit(path, model, target="y", category=["zip"])


@pytest.mark.parametrize("model", ["linear", "ours_default"])
@pytest.mark.parametrize("codes", [["01067", "04109", "80331"], ["01067", "", "7"], ["2.50", "3"]])
def test_codes_parsed_as_numbers_match_their_categories(tmp_path, model, codes):
    path, rewritten_path = tmp_path / "table.csv", tmp_path / "rewritten.csv"
    refitted = refit_on_codes(codes, path, model)
    frame = pd.read_csv(path)
    frame.to_csv(rewritten_path, index=False)
    assert (refitted.predict(path) == frame.y).all()
    for rows in (frame, rewritten_path):
        pd.testing.assert_frame_equal(refitted.predict_proba(rows), refitted.predict_proba(path))


@pytest.mark.parametrize(
    ("codes", "message"),
    [(["01", "1", "2"], "may be '01' or '1'"), (["12345678901234567", "", "2"], "too long")],
)
def test_ambiguous_numeric_codes_are_rejected(tmp_path, codes, message):
    path = tmp_path / "table.csv"
    refitted = refit_on_codes(codes, path)
    frame = pd.read_csv(path, dtype={"zip": str})
    assert (refitted.predict(frame) == frame.y).all()
    with pytest.raises(HarnessError, match=message):
        refitted.predict(pd.read_csv(path))


def test_long_codes_are_accepted_if_they_were_floats_in_training(tmp_path):
    frame = pd.DataFrame({"zip": [2.0**60, 3.0, np.nan] * 50, "y": ["yes", "no", "no"] * 50})
    frame.to_parquet(tmp_path / "table.parquet")
    refitted = refit(tmp_path / "table.parquet", "linear", target="y", category=["zip"])
    assert (refitted.predict(frame) == frame.y).all()


@pytest.fixture(scope="module")
def training_table():
    rng = np.random.default_rng(0)
    prices, times = rng.uniform(1, 99, 200), pd.date_range("2021-01-01", periods=200, freq="53h")
    return pd.DataFrame(
        {
            "item": rng.choice(["sum", "None", "tea"], 200),
            "price": [f"EUR {price:.2f}".replace(".", ",") for price in prices],
            "sold": times.tz_localize("UTC").tz_convert("Europe/Berlin"),
            "born": (times - pd.Timedelta(days=25_000)).strftime("%m/%d/%y"),
            "y": prices + rng.normal(0, 9, 200),
        }
    )


@pytest.fixture(scope="module")
def regressor(training_table, tmp_path_factory):
    path = tmp_path_factory.mktemp("refit") / "table.csv"
    training_table.to_csv(path, index=False)
    return refit(path, "linear", target="y")


@pytest.mark.filterwarnings("error")
def test_file_frame_and_single_rows_give_same_predictions(regressor, training_table, csv_path):
    training_table.to_csv(csv_path, index=False)
    expected = regressor.predict(csv_path)
    assert np.corrcoef(expected, training_table.y)[0, 1] > 0.9
    for frame in (training_table, pd.read_csv(csv_path)):
        assert_allclose(regressor.predict(frame), expected)
        assert_allclose([regressor.predict(frame[i : i + 1])[0] for i in range(6)], expected[:6])


@pytest.mark.parametrize("seed", range(4))
def test_each_record_gets_one_prediction(regressor, training_table, csv_path, seed):
    rng = np.random.default_rng(seed)
    table = training_table.drop(columns="y").sample(12, random_state=seed).astype(str)
    expected = regressor.predict(table)
    empty_row, header_row, invalid_row, *unchanged_rows = rng.permutation(11)
    table.iloc[empty_row], table.iloc[header_row], table.iloc[invalid_row, 1] = (
        "",
        table.columns,
        "tbd",
    )
    table.iloc[-1, 0] = "Total"
    table.to_csv(csv_path, index=False)
    with pytest.warns(UserWarning, match="read as missing") as caught:
        predictions = regressor.predict(csv_path)
    assert any(
        "'price'" in str(warning.message) and "'tbd'" in str(warning.message) for warning in caught
    )
    assert len(predictions) == 12
    assert_allclose(predictions[unchanged_rows], expected[unchanged_rows])


def test_groups_and_time_order_reach_model(training_table, csv_path, monkeypatch):
    fits, fit = [], ModelPipeline.fit
    monkeypatch.setattr(
        ModelPipeline, "fit", lambda *arguments: fits.append(arguments[1]) or fit(*arguments)
    )
    training_table.assign(shop=np.arange(200) // 4)[::-1].to_csv(csv_path, index=False)
    model = refit(
        csv_path, "ours_default", {"n_estimators": 2}, target="y", group="shop", time="sold"
    )
    assert fits[0].groups.tolist() == (np.arange(200) // 4).tolist()
    assert model.pipeline.to_state()["adapter"]["settings"]["time_ordered"]


def test_column_without_valid_cell_is_rejected(regressor, training_table):
    with pytest.raises(HarnessError, match=r"'price'.*no cell"):
        regressor.predict(training_table.assign(price="free"))


@pytest.mark.parametrize(
    ("documented", "dataclass_type"), [(refit, TableOptions), (Refitted, Refitted)]
)
def test_docstring_has_entry_for_every_flag_and_attribute(documented, dataclass_type):
    entries = re.findall(r"^ *([\w, ]+) : ", inspect.getdoc(documented), re.MULTILINE)
    documented_names = {name for entry in entries for name in entry.split(", ")}
    assert {field.name for field in fields(dataclass_type)} <= documented_names


def test_refit_without_tree_count_stops_early(tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.random(600), "y": rng.integers(2, size=600)})
    frame.to_csv(tmp_path / "t.csv", index=False)
    model = refit(tmp_path / "t.csv", "lightgbm_default", target="y")
    assert model.pipeline.build_summary().n_trees < 500


def test_per_column_list_counts_ignored_columns(tmp_path):
    x = np.random.default_rng(0).random((400, 2))
    frame = pd.DataFrame({"note": x[:, 0], "x": x[:, 1], "y": -100 * x[:, 1]})
    frame.to_csv(tmp_path / "t.csv", index=False)
    settings = {"n_estimators": 20, "monotone_constraints": [0, 1]}
    model = refit(tmp_path / "t.csv", "lightgbm_default", settings, target="y", ignore=["note"])
    assert (np.diff(model.predict(frame.sort_values("x"))) >= 0).all()
