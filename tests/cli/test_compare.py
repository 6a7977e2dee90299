"""End-to-end tests of `harness compare` on small tables."""

import csv
import pickle
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from harness.cli import main
from harness.compare.configuration import DEFAULT_MODELS
from harness.models.pipeline import ModelPipeline
from harness.models.registry import LIBRARIES, CostCoefficients, Library
from tests.tabular.samples import make_customer_table

TABLE = make_customer_table(150)
FAST_OVERRIDES = ["executor.workers=0", "max_trees=15"]
BASELINE_MODELS = "models=[linear,constant]"


@pytest.fixture(autouse=True)
def use_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run_compare(table, *arguments, file_name="t.csv", target="churn", splits=2):
    table.to_csv(file_name, index=False)
    flags = ["--target", target, "--splits", str(splits)]
    return main(["compare", file_name, *flags, "name=t", *FAST_OVERRIDES, *arguments])


def read_report():
    return Path("reports/t/report.md").read_text()


def read_scores():
    return pd.read_csv("results/t/scores.csv")


def run_refit_snippet():
    """Execute the report's code, and return its model after a pickle round trip."""
    namespace = {}
    exec(re.search(r"```python\n(.*?)```", read_report(), re.DOTALL)[1], namespace)
    return pickle.loads(pickle.dumps(namespace["model"]))


def write_model_file(name, text):
    """Write a model's YAML file for `config_dir=custom`."""
    Path("custom/model").mkdir(parents=True)
    Path(f"custom/model/{name}.yaml").write_text(text)


def test_default_models_handle_special_characters_and_rerun_trains_nothing(capsys):
    names = ["a|b", "_c_ #1", "$x$ [EUR], net", "<b>bold</b>", "=1+1", "Продажи"]
    table = TABLE.set_axis(names, axis="columns").replace("Zürich", "Secretville")
    table[names[3]] = table[names[3]].replace({0: np.inf})
    arguments = {"file_name": "my data=1.csv", "target": "продажи"}
    assert run_compare(table, **arguments) == 0
    output, report = capsys.readouterr().out, read_report()
    assert output.index("positive class is 'yes'") < output.index("split 1: logloss")
    assert all(name in output for name in names)
    score_counts = read_scores().groupby("model").logloss.count().to_dict()
    assert score_counts == dict.fromkeys(DEFAULT_MODELS, 2)
    for expected in ("has the lowest logloss", "AUC", "Peak memory", "calibration.svg"):
        assert expected in report
    assert r"a\|b" in report and r"\<b>" in report
    with Path("reports/t/tables/columns.csv").open() as file:
        assert [row[0] for row in csv.reader(file)][1:] == [*names[:4], "'=1+1"]
    report_files = [path for path in Path("reports").rglob("*") if path.is_file()]
    assert not any(b"Secretville" in path.read_bytes() for path in report_files)
    assert {path.name for path in Path().iterdir()} == {"my data=1.csv", "reports", "results"}

    assert run_compare(table, **arguments) == 0
    assert "split 1: logloss" not in capsys.readouterr().out
    assert read_report() == report


def test_linear_model_uses_column_that_contains_infinity():
    assert run_compare(TABLE.assign(price=[np.inf, *TABLE.price[1:]]), BASELINE_MODELS) == 0
    assert read_scores().query("model == 'linear'").auc.min() > 0.75


def test_sparse_and_dense_one_hot_encodings_score_equally(monkeypatch):
    table = TABLE.assign(many=[f"level {index % 40}" for index in range(150)])
    assert run_compare(table, BASELINE_MODELS) == 0
    dense_losses = read_scores().logloss.tolist()
    monkeypatch.setattr("harness.models.preprocessing.MAX_DENSE_CELLS", 0)
    assert run_compare(table, BASELINE_MODELS, "out_dir=sparse") == 0
    sparse_losses = pd.read_csv("sparse/results/t/scores.csv").logloss.tolist()
    assert sparse_losses == pytest.approx(dense_losses, 1e-3)


def test_every_model_distinguishes_consecutive_epoch_seconds():
    offsets = np.arange(150) % 3
    table = pd.DataFrame({"timestamp": 1_700_000_000 + offsets, "y": 10.5 * offsets})
    assert run_compare(table, "max_trees=60", target="y") == 0
    rmse = read_scores().groupby("model").rmse.max()
    assert (rmse.drop("constant") < 0.5 * rmse["constant"]).all()
    assert run_refit_snippet().predict(table[:3]) == pytest.approx([0, 10.5, 21], abs=2)


@pytest.mark.filterwarnings("ignore:The least populated class")
@pytest.mark.parametrize(
    ("other_classes", "tuning"),
    [(["a"], "published"), (["a", "b"], "published"), (["a"], "defaults")],
)
def test_two_row_class_warns_before_training_and_fails_no_model(capsys, other_classes, tuning):
    table = TABLE.assign(churn=["rare"] * 2 + other_classes * (148 // len(other_classes)))
    assert run_compare(table, f"tuning={tuning}", "tuning.folds=2", splits=5) == 0
    output = capsys.readouterr().out
    assert output.index("'rare' (2)") < output.index("split 1: logloss")
    assert np.isfinite(read_scores().logloss).all()


@pytest.mark.parametrize("flag", ["--ignore", "--time"])
def test_boosters_do_not_overfit_groups_with_constant_labels(flag):
    generator = np.random.default_rng(0)
    traits = generator.normal(size=(900, 4))
    patients = pd.DataFrame(traits).add_prefix("trait")
    patients["churn"] = 2 * traits[:, 0] + generator.logistic(size=900) > 0
    visits = patients.loc[patients.index.repeat(8)].reset_index(names="patient")
    visits["day"] = visits.patient + generator.integers(80, size=len(visits))
    overrides = ["models=[ours_default,lightgbm_default,constant]", "max_trees=null"]
    assert run_compare(visits, *overrides, "--group=patient", flag, "day", splits=5) == 0
    losses = read_scores().groupby("model").logloss.mean()
    assert (losses.drop("constant") < losses["constant"]).all()


def test_duplicate_group_splits_run_once(capsys):
    table = TABLE.assign(shop=np.arange(150) % 5)
    assert run_compare(table, BASELINE_MODELS, "--group=shop", splits=30) == 0
    assert "Only 5 of the 30 splits differ" in capsys.readouterr().out
    assert read_scores().groupby("model").size().tolist() == [5, 5]


@pytest.mark.parametrize(("n_shops", "exit_status", "n_train_rows"), [(3, 2, 0), (40, 0, 30)])
def test_groups_that_span_time_splits_are_reported(capsys, n_shops, exit_status, n_train_rows):
    table = TABLE.assign(shop=np.arange(150) % n_shops, day=np.arange(150))
    assert run_compare(table, BASELINE_MODELS, "--group=shop", "--time=day") == exit_status
    output = " ".join("".join(capsys.readouterr()).split())
    assert f"trains on {n_train_rows} of its" in output and "share their 'shop'" in output


def test_leakage_warnings_appear_in_terminal_and_report(capsys):
    table = TABLE.assign(copy=TABLE.churn)
    assert run_compare(pd.concat([table, table[:30]]), BASELINE_MODELS) == 0
    for text in (capsys.readouterr().out, read_report()):
        assert "'copy' alone predicts" in text and "have a duplicate" in text


def test_custom_model_is_compared_and_gets_no_mean_after_failure(capsys):
    write_model_file(
        "failing",
        "label: Custom\nlibrary: sklearn\ncategoricals: one_hot\n"
        "classifier: tests.compare.custom_models.FailingClassifier",
    )
    assert run_compare(TABLE, "config_dir=custom") == 1
    assert "Custom on split 2: ValueError: injected failure" in capsys.readouterr().out
    assert re.search(r"\| Custom \|( – \|)+ \*\*failed\*\*", read_report())
    assert len(read_scores()) == 2 * len(DEFAULT_MODELS) + 1


@pytest.mark.parametrize("classifier_path", ["sklearn.linear_model.LogisticRegression", None])
def test_new_library_needs_only_registry_entry_and_adapter(monkeypatch, classifier_path):
    library = Library(
        name="logistic",
        adapter_path="tests.compare.custom_models:LogisticAdapter",
        distribution="scikit-learn",
        cost=CostCoefficients(1, 0, 10),
        classifier_path=classifier_path,
        is_boosting=False,
    )
    monkeypatch.setitem(LIBRARIES, library.name, library)
    write_model_file(
        "new_model",
        "label: New\nlibrary: logistic\ncategoricals: one_hot\nsettings: {max_iter: 500}",
    )
    assert run_compare(TABLE, "config_dir=custom", "models=[new_model,constant]", splits=10) == 0
    assert "Use New." in read_report()
    assert f"`{classifier_path or 'new_model'}`" in read_report()
    assert (run_refit_snippet().predict(TABLE) == TABLE.churn).mean() > 0.7


def test_search_is_independent_of_test_rows():
    def search_settings(table):
        overrides = ("tuning=search", "tuning.trials=2", "tuning.folds=2", "max_trees=40")
        arguments = ("--time", "customer id", "models=[lightgbm_default]", *overrides)
        assert run_compare(table, *arguments, target="visits") == 0
        return re.search(r"settings = dict\((.*?)\)", read_report(), re.DOTALL)[1]

    settings = search_settings(TABLE)
    assert "num_leaves" in settings and "Search s" in read_report()
    modified_table = TABLE.assign(visits=[*TABLE.visits[:120], *TABLE.price[120:].fillna(0)])
    assert search_settings(modified_table) == settings


def test_time_budget_reduces_split_count():
    assert run_compare(TABLE, "--minutes", "1e-9", BASELINE_MODELS, splits=10) == 0
    assert set(read_scores().split) == {1, 2}


def test_refit_snippet_predicts_equally_from_file_and_frame():
    assert run_compare(TABLE, "--category", "visits", "models=[catboost_default]") == 0
    model = run_refit_snippet()
    TABLE.drop(columns="churn").to_csv("new.csv", index=False, sep="\t", date_format="%d %b %Y")
    assert model.predict_proba("new.csv").equals(model.predict_proba(TABLE))
    assert (model.predict(TABLE) == TABLE.churn).mean() > 0.7


def test_single_new_row_is_parsed_with_training_types():
    answers = np.where(TABLE.churn == "yes", "TRUE", np.resize(["FALSE", "unknown", "TRUE"], 150))
    table = TABLE.assign(since=TABLE.since.dt.strftime("%m/%d/%Y"), asked=answers)
    assert run_compare(table, "models=[linear]") == 0
    model = run_refit_snippet()
    has_ambiguous_date = (TABLE.since.dt.day <= 12) & (TABLE.since.dt.day != TABLE.since.dt.month)
    row = table[has_ambiguous_date & (table.asked == "TRUE")][:1]
    assert np.allclose(model.predict_proba(row), model.predict_proba(table).loc[row.index])


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        (["models=[lightgbm_defualt]"], "lightgbm_default"),
        (["model.lightgbm_default.num_leafs=3"], "num_leaves"),
        (["model.lightgbm.num_leaves=3"], "not in this comparison"),
        (["executor.worker=3"], "executor.workers"),
        (["--ignore", "prise"], "'price'"),
        (["--splits", "1"], "from 2"),
        (["--minutes", "0"], "positive"),
        (["seeds=3"], "--splits"),
        (["model.ours_default.on_groups=null"], "Delete on_groups"),
        (["model.lightgbm_default.monotone_constraints={city:1}"], "'city' is categorical"),
        (["model.xgboost_default.interaction_constraints=[[1,2]]"], "Give columns by name"),
    ],
)
def test_invalid_arguments_are_rejected_before_training(capsys, arguments, expected_message):
    assert run_compare(TABLE, *arguments) == 2
    assert expected_message in capsys.readouterr().err
    assert not Path("results").exists()


def test_output_is_confined_to_out_dir(tmp_path_factory):
    output_directory = tmp_path_factory.mktemp("out dir=")
    assert run_compare(TABLE, "models=[catboost_default]", f"out_dir={output_directory}") == 0
    assert [path.name for path in Path().iterdir()] == ["t.csv"]
    assert (output_directory / "reports" / "t" / "report.pdf").exists()


def test_dry_run_writes_nothing(capsys):
    assert run_compare(TABLE, "--dry-run") == 0
    assert re.search(r"customer id +ignored", capsys.readouterr().out)
    assert [path.name for path in Path().iterdir()] == ["t.csv"]


def test_final_fit_uses_all_training_rows_and_their_groups(monkeypatch):
    final_rows, original_fit = {}, ModelPipeline.fit

    def record_fit(pipeline, train, validation=None):
        original_fit(pipeline, train, validation)
        adapter = pipeline.to_state()["adapter"]
        final_rows[adapter["library"], adapter["seed"]] = (len(train.target), len(train.groups))

    monkeypatch.setattr(ModelPipeline, "fit", record_fit)
    assert run_compare(TABLE.assign(shop=np.arange(150) % 30), "--group=shop") == 0
    assert len(final_rows) == 10 and set(final_rows.values()) == {(120, 120)}


def test_model_without_refit_gets_warning(capsys):
    overrides = ("models=[lightgbm_default]", "model.lightgbm_default.stopping.refit=false")
    assert run_compare(TABLE, *overrides) == 0
    assert "trains on only 85%" in read_report()


def test_failure_of_every_real_model_gives_no_recommendation():
    overrides = ("models=[xgboost_default,constant]", "model.xgboost_default.max_depth=-5")
    assert run_compare(TABLE, *overrides) == 1
    assert "no recommendation" in read_report() and "refit(" not in read_report()


def test_refit_snippet_has_resolved_settings_encoding_and_column_names():
    signs = [-int(name == "price") for name in TABLE.columns.drop("churn")]
    settings = ("categoricals=one_hot", f"monotone_constraints={signs}".replace(" ", ""))
    overrides = [f"model.catboost_default.{setting}" for setting in settings]
    assert run_compare(TABLE, "models=[catboost_default]", *overrides, "max_trees=200") == 0
    assert "'price': -1" in read_report()
    adapter = run_refit_snippet().pipeline.to_state()["adapter"]
    assert adapter["categoricals"] == "one_hot"
    assert adapter["model"].get_all_params()["leaf_estimation_iterations"] == 10
