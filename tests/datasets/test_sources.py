"""Raw files in their real formats, the cache, and the authors' splits."""

import bz2
import shutil
import zipfile

import numpy as np
import pandas as pd
import pytest

from harness.config import DatasetSpec, load_config
from harness.datasets.loading import load_datasets
from harness.datasets.preparation import prepare_table
from harness.errors import HarnessError
from tests.datasets.samples import LABELS, TEST_ROWS, make_sample_overrides
from tests.support import SHARED_DATA, load_quick_config, needs_shared_data


def load_dataset(tmp_path, name, *overrides):
    config = load_quick_config(tmp_path, f"data_dir={tmp_path}", f"datasets=[{name}]", *overrides)
    return load_datasets(config).datasets[0]


def write_file(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    return path


def write_amazon(directory, labels=LABELS):
    rows = [f"{label}," + ",".join([str(index % 3)] * 9) for index, label in enumerate(labels)]
    write_file(directory / "splits" / "amazon_test_idx.txt", "\n".join(map(str, TEST_ROWS)))
    return write_file(
        directory / "amazon" / "train.csv", "\n".join(["ACTION,a,b,c,d,e,f,g,h,i", *rows])
    )


def test_adult_loads_without_files_or_network(tmp_path):
    adult = load_dataset(tmp_path, "adult")
    train, test = adult.splits[0]
    assert (adult.features.shape, adult.target.sum()) == ((48842, 14), 11687)
    assert (len(test), len(np.union1d(train, test))) == (9768, 48842)
    assert adult.target[test].mean() == pytest.approx(adult.target.mean(), abs=1e-4)
    assert len(adult.categorical_columns) == 8
    assert load_dataset(tmp_path, "adult", "dataset.adult.split=uci").info.n_test == 16281


def test_authors_split_is_used_if_row_order_matches(tmp_path):
    write_amazon(tmp_path)
    amazon = load_dataset(tmp_path, "amazon", *make_sample_overrides("amazon"))
    assert amazon.splits[0].test.tolist() == TEST_ROWS.tolist()
    assert amazon.info.display_label == "Amazon"


@pytest.mark.parametrize(
    ("corrupt", "reason"),
    [
        (lambda directory: write_amazon(directory, LABELS[::-1]), "row order of this copy differs"),
        (lambda directory: shutil.rmtree(directory / "splits"), "is not in data_dir"),
        (
            lambda directory: write_file(directory / "splits" / "amazon_test_idx.txt", "1\n2"),
            "is corrupt",
        ),
    ],
)
def test_unusable_authors_split_falls_back_to_seeded_split_with_caveat(tmp_path, corrupt, reason):
    write_amazon(tmp_path)
    corrupt(tmp_path)
    amazon = load_dataset(tmp_path, "amazon", *make_sample_overrides("amazon"))
    assert (amazon.split_label, amazon.info.display_label) == ("seeded", "Amazon†")
    assert reason in amazon.caveat


@pytest.mark.parametrize(
    ("corrupt", "reason"),
    [
        (lambda text: text[: text.rindex("\n")], "it has 39 rows, expected 40"),
        (lambda text: text.replace("ACTION", "id"), "it has no column 'ACTION'"),
        (lambda text: text.replace("\n1,", "\n0,", 1), "it has 9 positive rows, expected 10"),
        (lambda text: "<html>Sign in</html>", "it has no column 'ACTION'"),
        (lambda text: "", "No columns"),
    ],
)
def test_invalid_file_is_rejected_and_cache_is_preserved(tmp_path, corrupt, reason):
    path = write_amazon(tmp_path)
    original = load_dataset(tmp_path, "amazon", *make_sample_overrides("amazon"))
    path.write_text(corrupt(path.read_text()))
    with pytest.raises(HarnessError, match=rf"Cannot use .*train\.csv as Amazon: {reason}"):
        load_dataset(tmp_path, "amazon", *make_sample_overrides("amazon"))
    path.unlink()
    assert (
        load_dataset(tmp_path, "amazon", *make_sample_overrides("amazon")).fingerprint
        == original.fingerprint
    )


def test_corrupt_cache_is_rebuilt_or_reported(tmp_path):
    path = write_amazon(tmp_path)
    original = load_dataset(tmp_path, "amazon", *make_sample_overrides("amazon"))
    (cache_path,) = (tmp_path / "datasets" / "cache").glob("*.parquet")
    cache_path.write_bytes(cache_path.read_bytes()[:-20])
    assert (
        load_dataset(tmp_path, "amazon", *make_sample_overrides("amazon")).fingerprint
        == original.fingerprint
    )
    cache_path.write_bytes(b"not parquet")
    path.unlink()
    with pytest.raises(HarnessError, match=r"the cached copy .* is corrupt"):
        load_dataset(tmp_path, "amazon", *make_sample_overrides("amazon"))


@pytest.mark.parametrize(
    ("labels", "expected_split"), [(LABELS, "the authors'"), (np.sort(LABELS)[::-1], "seeded")]
)
def test_stratification_verifies_row_order_without_labels_digest(tmp_path, labels, expected_split):
    write_amazon(tmp_path, labels)
    amazon = load_dataset(
        tmp_path, "amazon", *make_sample_overrides("amazon"), "dataset.amazon.labels_digest=null"
    )
    assert amazon.split_label == expected_split


def test_date_strings_and_unix_seconds_give_same_components():
    spec = DatasetSpec(label="Cars", target="y", positive="1", dates={"day": "%m/%d/%Y"})
    text, seconds = (
        prepare_table(pd.DataFrame({"y": [0, 1], "day": days}), spec, "").features
        for days in (["12/7/2009", "1/2/2010"], [1260144000, 1262390400])
    )
    assert text.equals(seconds)
    assert text.iloc[0].tolist() == ["2009", "12", "7", "0"]


def test_truncated_archive_is_rejected(tmp_path):
    path = write_file(tmp_path / "kick" / "training.zip", "")
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("training.csv", "IsBadBuy\n1\n" * 100)
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(HarnessError, match=r"training\.zip as Kick: .* Replace it with"):
        load_dataset(tmp_path, "kick")


def test_unavailable_dataset_is_error_only_if_requested(tmp_path):
    with pytest.raises(HarnessError, match=r"save .* as DIR/amazon/train\.csv and pass data_dir"):
        load_dataset(tmp_path, "amazon")
    loaded = load_datasets(load_quick_config(tmp_path, "profile=paper"))
    assert [dataset.name for dataset in loaded.datasets] == ["adult"]
    assert len(loaded.unavailable) == 8


@pytest.mark.parametrize("name", ["appetency", "churn", "upselling"])
def test_kdd_2009_files_are_prepared_as_in_paper(tmp_path, name):
    def make_cell(row, column):
        if column == 209 or (column in (1, 191) and row % 2):
            return ""
        return f"l{row % 3}" if 191 <= column <= 229 else f"{row}.5"

    lines = [[f"Var{column}" for column in range(1, 231)]]
    lines += [[make_cell(row, column) for column in range(1, 231)] for row in range(len(LABELS))]
    directory = tmp_path / "kdd2009"
    write_file(directory / "orange_small_train.data", "\r\n".join(map("\t".join, lines)))
    write_file(directory / f"orange_small_train_{name}.labels", "\n".join(map(str, 2 * LABELS - 1)))
    dataset = load_dataset(tmp_path, name, *make_sample_overrides(name))
    assert dataset.target.tolist() == LABELS.tolist()
    assert len(dataset.categorical_columns) == 38
    assert list(dataset.features)[230:] == ["Var1_missing", "Var209_missing"]
    assert dataset.features["Var1"][:3].tolist() == [0.5, 0, 2.5]
    assert dataset.features["Var1_missing"][:3].tolist() == [0, 1, 0]


def test_epsilon_is_read_from_compressed_libsvm(tmp_path, monkeypatch):
    monkeypatch.setattr("harness.datasets.raw_formats.LIBSVM_CHUNK_ROWS", 16)
    values = np.random.default_rng(0).normal(size=(len(LABELS), 3)).round(4)
    lines = [
        f"{2 * label - 1:+d} "
        + " ".join(f"{index}:{value}" for index, value in enumerate(row, start=1))
        for label, row in zip(LABELS, values, strict=True)
    ]
    path = write_file(tmp_path / "epsilon" / "epsilon_normalized.bz2", "")
    path.write_bytes(bz2.compress("\n".join(lines).encode()))
    epsilon = load_dataset(tmp_path, "epsilon", *make_sample_overrides("epsilon", n_columns=3))
    assert np.allclose(epsilon.features, values)
    assert epsilon.target.tolist() == LABELS.tolist()
    assert (epsilon.info.n_test, epsilon.caveat) == (8, "")


def test_user_table_requires_only_file_and_target(tmp_path):
    rows = [
        f"{'yes' if y else 'no'};{index},5;{'ab'[index % 3 > 0]}" for index, y in enumerate(LABELS)
    ]
    write_file(tmp_path / "mine.csv", "\n".join(["left;price;shop", *rows]))
    write_file(tmp_path / "dataset" / "mine.yaml", "label: Mine\nfiles: [mine.csv]\ntarget: left")
    dataset = load_dataset(tmp_path, "mine", f"config_dir={tmp_path}")
    assert dataset.target.tolist() == LABELS.tolist()
    assert (dataset.categorical_columns, dataset.features["price"][1]) == (["shop"], 1.5)


@needs_shared_data
def test_real_files_give_expected_tables_and_splits(tmp_path):
    config = load_config([f"data_dir={SHARED_DATA}", f"out_dir={tmp_path}", "offline=true"])
    datasets = {dataset.name: dataset for dataset in load_datasets(config).datasets}
    counts = {
        name: (
            dataset.info.n_train,
            dataset.info.n_test,
            dataset.info.n_columns,
            dataset.target[dataset.splits[0].test].sum(),
        )
        for name, dataset in datasets.items()
    }
    assert counts["amazon"] == (26215, 6554, 9, 6174)
    assert counts["internet"] == (8086, 2022, 68, 544)
    assert counts["kick"] == (58388, 14595, 43, 1794)
    assert not any(dataset.caveat for dataset in datasets.values())
    assert datasets["adult"].fingerprint == load_dataset(tmp_path, "adult").fingerprint
