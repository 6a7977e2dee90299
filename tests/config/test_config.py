import pytest

from harness.config import load_config
from harness.config.published import load_published_data
from harness.errors import HarnessError
from harness.models.estimator_config import EstimatorConfig
from harness.models.setting_checks import check_settings
from harness.paper.experiments.registry import create_experiment
from harness.tuning.planning import plan_tuning
from harness.tuning.result import TuningResult
from tests.support import make_toy_dataset


@pytest.mark.parametrize("profile", ["smoke", "standard", "paper"])
def test_every_profile_has_all_ten_experiments(profile):
    config = load_config([f"profile={profile}"])
    titles = {create_experiment(name, config.experiment[name]).title for name in config.experiments}
    assert len(titles) == 10
    assert config.name == profile


def test_paper_profile_matches_published_protocol():
    config, paper = load_config(["profile=paper"]), load_published_data("results")
    assert config.tuning.method == "search"
    budget = config.tuning.model_dump(include={"trials", "folds", "max_trees"})
    assert budget | {"seeds": config.seeds} == paper["protocol"]
    assert list(config.default_datasets) == paper["datasets"]


def test_default_config_is_standard_profile_with_published_settings():
    config = load_config()
    assert (config.name, config.tuning.method) == ("standard", "published")
    assert config.seeds >= 3
    assert config.max_trees is None
    assert "epsilon" not in config.default_datasets


def test_overrides_take_precedence_over_profile():
    overrides = ["tuning=defaults", "seeds=2", "experiment.running_time.rows=500"]
    config = load_config([*overrides, "profile=paper"])
    assert (config.tuning.method, config.seeds) == ("defaults", 2)
    assert config.experiment["running_time"]["rows"] == 500


def test_seed_count_applies_to_ablations_unless_overridden():
    ablation = load_config(["seeds=8"]).ablation
    assert (ablation.seeds, ablation.catboost_seeds) == (8, None)
    assert load_config(["seeds=8", "ablation.seeds=2"]).ablation.seeds == 2


def test_profile_overrides_experiment_options():
    smoke, standard = (load_config([f"profile={name}"]) for name in ("smoke", "standard"))
    assert smoke.experiment["running_time"]["rows"] < standard.experiment["running_time"]["rows"]


def test_paths_and_names_accept_special_characters(tmp_path):
    directory = tmp_path / "données, a=b"
    directory.mkdir()
    config = load_config([f"out_dir={directory}", f"data_dir={directory}", "name=été 2"])
    assert config.report_dir == directory / "reports" / "été 2"


def test_override_by_synonym_takes_precedence_over_published_setting():
    spec = load_config(["model.catboost.iterations=7"]).model["catboost"]
    settings = EstimatorConfig.from_spec(spec, {"n_estimators": 3000}).settings
    assert settings["n_estimators"] == 7
    assert "iterations" not in settings


def test_all_built_in_and_published_settings_are_known_to_their_libraries():
    config = load_config()
    for name, spec in config.model.items():
        check_settings(name, spec)
        if not spec.tuned:
            continue
        for dataset in load_published_data("settings"):
            result = plan_tuning(config, make_toy_dataset(name=dataset), name)
            assert isinstance(result, TuningResult)
            check_settings(name, spec.model_copy(update={"overrides": result.settings}))


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("seed=3", "Unknown setting 'seed'. Did you mean 'seeds'?"),
        ("datasets=[adlut]", "Unknown dataset 'adlut'. Did you mean 'adult'?"),
        ("experiments=[baseline]", "Did you mean 'baselines'?"),
        ("models=[catbost]", "Did you mean 'catboost'?"),
        ("profile=fast", "Choose from: paper, smoke, standard"),
        ("tuning=serach", "Did you mean 'search'?"),
        ("dataset=adult", "write datasets=[adult]"),
        ("seeds=0", "Cannot use seeds=0"),
        ("seeds=many", "Cannot use seeds='many'"),
        ("tuning.patience=0", "Cannot use tuning.patience=0"),
        ("executor.time_limit=-1", "Cannot use executor.time_limit=-1"),
        ("executor.kind=ray", "Cannot use executor.kind='ray'"),
        ("tuning.early_stopping_rounds=5", "Unknown setting 'tuning.early_stopping_rounds'"),
        ("dataset.adult.splt=uci", "Did you mean 'dataset.adult.split'?"),
        ("+sedes=2", "Did you mean 'seeds'?"),
        ("qqq=1", "Unknown setting 'qqq'. The nearest of the"),
        ("seeds=1000000000", "Cannot use seeds=1000000000: the limit is 1,000."),
        ("seeds='1000000000'", "the limit is 1,000."),
        ("threads=1e6", "the limit is 1,024."),
        ("executor.time_limit=inf", "the limit is"),
        ("experiment.permutations.values=[1,99999]", "values=99999: the limit is"),
        ("experiment.running_time.rows=99000000", "2,000,000,000 cells"),
        ("smoke", "Write KEY=VALUE"),
        ("datasets=[adult", "Cannot parse the override"),
        ("datasets=[]", "the list is too short"),
        ("name=../up", "use no slashes"),
        ("data_dir=no/such/directory", "is not a directory"),
    ],
)
def test_invalid_override_error_names_key_and_fix(override, message):
    with pytest.raises(HarnessError) as exception_info:
        load_config([override])
    assert message in str(exception_info.value)
    assert len(str(exception_info.value)) < 200


def test_user_file_with_built_in_name_is_rejected(tmp_path):
    (tmp_path / "dataset").mkdir()
    (tmp_path / "dataset" / "churn.yaml").write_text("label: Mine")
    with pytest.raises(HarnessError, match="name of a built-in dataset"):
        load_config([f"config_dir={tmp_path}"])
