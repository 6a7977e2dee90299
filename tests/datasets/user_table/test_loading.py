"""Inference of column types and the task, leakage warnings, and splits."""

import numpy as np
import pandas as pd
import pytest

from harness.errors import HarnessError
from tests.tabular.samples import (
    get_column_types,
    join_diagnostics,
    make_customer_table,
    write_and_load_table,
)

TABLE = make_customer_table(300)
RNG = np.random.default_rng(1)


def test_column_types_are_inferred_and_can_be_overridden(csv_path):
    table = write_and_load_table(
        csv_path, TABLE.assign(constant="a", empty=None, email=[f"{n}@x" for n in range(300)])
    )
    assert get_column_types(table) == {
        "city": "category",
        "price": "number",
        "visits": "number",
        "since": "date",
        **dict.fromkeys(["customer id", "constant", "empty", "email"], "ignored"),
    }
    assert list(table.dataset.features) == ["city", "price", "visits", "since"]
    assert table.diagnostics == []
    table = write_and_load_table(
        csv_path, number=["Customer_ID"], category=["visits,since"], ignore=["p*"]
    )
    assert list(table.dataset.features.select_dtypes("category")) == ["city", "visits", "since"]
    assert (get_column_types(table)["customer id"], get_column_types(table)["price"]) == (
        "number",
        "ignored",
    )


def test_integer_code_warning_includes_category_flag(csv_path):
    codes = RNG.integers(10_000, 300_000, 20)
    table = TABLE.assign(ROLE=RNG.choice(codes, 300), store_id=RNG.integers(9, size=300))
    assert join_diagnostics(write_and_load_table(csv_path, table)).endswith(
        "--category ROLE,store_id"
    )
    assert join_diagnostics(write_and_load_table(csv_path, category=["ROLE,store_id"])) == ""


@pytest.mark.parametrize(
    ("labels", "flags", "task", "classes"),
    [
        (["yes", "yes", "no"], {}, "binary", ("no", "yes")),
        (["good", "good", "bad"], {}, "binary", ("good", "bad")),
        (["good", "good", "bad"], {"positive": "GOOD"}, "binary", ("bad", "good")),
        (["yes", "no", "yes", "Yes."], {}, "binary", ("no", "yes")),
        ([1, 1, -1], {}, "binary", ("-1", "1")),
        ([True, True, False], {}, "binary", ("false", "true")),
        (["NA", "EU", "AS"], {}, "multiclass", ("AS", "EU", "NA")),
        (["a", "b", "c"], {"positive": "b"}, "binary", ("not b", "b")),
        ([10, 2, 3], {}, "multiclass", ("2", "3", "10")),
        ([10, 2, 3], {"task": "regression"}, "regression", ()),
        ([0.5, 2, 3], {}, "regression", ()),
    ],
)
def test_task_and_positive_class_are_inferred(csv_path, labels, flags, task, classes):
    table = write_and_load_table(csv_path, TABLE.assign(churn=np.resize(labels, 300)), **flags)
    assert (table.dataset.task, table.classes) == (task, classes)


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        ("yes", "only one class"),
        (["yes"] + ["no"] * 299, "training requires at least"),
        (TABLE.since, "dates"),
        ([f"text {n}" for n in range(300)], "300 classes"),
    ],
)
def test_invalid_target_is_rejected_with_cause(csv_path, labels, cause):
    with pytest.raises(HarnessError, match=cause):
        write_and_load_table(csv_path, TABLE.assign(churn=labels))


def test_rows_without_target_are_dropped_and_counted(csv_path):
    table = write_and_load_table(csv_path, TABLE.assign(churn=["", "?", "N/A", *TABLE.churn[3:]]))
    assert len(table.dataset.target) == 297
    assert "Dropped 3 row(s) with no value" in join_diagnostics(table)


@pytest.mark.parametrize(
    ("target", "leak"),
    [
        ("churn", TABLE.churn.map({"yes": "gone", "no": "here"})),
        ("churn", (TABLE.churn == "yes") + RNG.random(300) / 2),
        ("churn", TABLE.since.where(TABLE.churn == "yes")),
        ("price", np.log(TABLE.price)),
    ],
)
def test_target_leakage_is_reported(csv_path, target, leak):
    text = join_diagnostics(write_and_load_table(csv_path, TABLE.assign(leak=leak), target))
    assert "'leak' alone predicts the target" in text and text.count("alone predicts") == 1


def test_sorting_by_target_is_not_leakage(csv_path):
    assert join_diagnostics(write_and_load_table(csv_path, TABLE.sort_values("churn"))) == ""


def test_zero_inflated_target_is_not_leakage(csv_path):
    table = make_customer_table(4000).assign(claim=[*range(100, 120), *[0] * 3980])
    assert "alone predicts" not in join_diagnostics(
        write_and_load_table(csv_path, table, "claim", task="regression")
    )


def test_duplicates_across_split_are_reported_or_dropped(csv_path):
    duplicated = pd.concat([TABLE] * 2).drop(columns="customer id")
    assert "have a duplicate among its training rows" in join_diagnostics(
        write_and_load_table(csv_path, duplicated)
    )
    assert (
        join_diagnostics(write_and_load_table(csv_path, drop_duplicates=True))
        == "Dropped 300 row(s) that duplicate an earlier row."
    )


def test_repeated_splits_test_each_row_once_and_are_stratified(csv_path):
    dataset = write_and_load_table(csv_path, TABLE, n_splits=10).dataset
    for repetition in (dataset.splits[:5], dataset.splits[5:]):
        assert sorted(np.concatenate([split.test for split in repetition])) == list(range(300))
    assert len(set(dataset.split_fingerprints)) == 10
    for train, test in dataset.splits:
        assert sorted([*train, *test]) == list(range(300))
        assert abs(dataset.target[test].sum() - dataset.target.sum() / 5) < 1


@pytest.mark.parametrize("time", [None, "since"])
def test_no_group_is_in_both_training_and_test_sets(csv_path, time):
    table = TABLE.assign(shop=RNG.integers(100, size=300))
    dataset = write_and_load_table(csv_path, table, group="shop", time=time).dataset
    shops = (table.sort_values(time, kind="stable") if time else table).shop.to_numpy()
    assert "shop" not in dataset.features
    for train, test in dataset.splits:
        assert len(test) and not set(shops[train]) & set(shops[test])


@pytest.mark.parametrize("times", [TABLE.since, RNG.integers(2020, 2023, 300)])
def test_training_rows_precede_test_rows(csv_path, times):
    dataset = write_and_load_table(csv_path, TABLE.assign(since=times), time="since").dataset
    since = dataset.features.since
    assert dataset.time_ordered and since.is_monotonic_increasing and len(dataset.splits) >= 2
    for train, test in dataset.splits:
        assert since[train].max() < since[test].min()
