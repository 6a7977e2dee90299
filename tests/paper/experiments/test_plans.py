"""The fits that each experiment plans."""

import pytest

from harness.datasets.synthetic import generate_dense_dataset
from harness.errors import HarnessError
from harness.execution.fitting import run_fit
from harness.paper.experiments import Planner
from harness.paper.experiments.registry import create_experiment
from tests.support import load_quick_config, make_toy_dataset

ABLATIONS = [
    *("boosting_mode", "dataset_size", "target_statistics"),
    *("combinations", "permutations", "raw_setting"),
]
DATASET = make_toy_dataset(1000)


def plan_jobs(config, name, dataset=DATASET):
    """Return the last seed's job for each (model, variant) of the experiment `name`."""
    planner = Planner(config)
    planner.datasets = [dataset]
    experiment = create_experiment(name, config.experiment[name])
    return {(fit.model, fit.variant): fit.job for fit in experiment.plan_fits(planner)}


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    overrides = [
        f"experiment.{name}.models=[ours,catboost]" for name in ("combinations", "permutations")
    ]
    return load_quick_config(tmp_path_factory.mktemp("plans"), "max_trees=20", *overrides)


def test_ablations_share_base_fit(config):
    variants = ["ordered", "ordered 800", "ordered", "4", "3"]
    keys = {
        plan_jobs(config, name)["ours", variant].key
        for name, variant in zip(ABLATIONS, variants, strict=False)
    }
    assert len(keys) == 1


@pytest.mark.parametrize(
    "name", ["boosting_mode", "target_statistics", "permutations", "raw_setting"]
)
def test_variants_have_distinct_predictions_and_use_early_stopping(config, name):
    jobs = plan_jobs(config, name).values()
    results = [run_fit(job.dataset, job.spec) for job in jobs]
    assert len({result.predictions.tobytes() for result in results}) == len(jobs) > 1
    assert all(result.n_trees == result.validation_losses.argmin() + 1 for result in results)


@pytest.mark.parametrize("model", ["ours", "catboost"])
def test_combinations_change_predictions(config, model):
    jobs = plan_jobs(config, "combinations")
    single, pairs = (run_fit(DATASET, jobs[model, value].spec) for value in "12")
    assert (single.predictions != pairs.predictions).any()


def test_small_samples_get_more_seeds(tmp_path):
    config = load_quick_config(tmp_path, "seeds=3", "experiment.dataset_size.fewest_rows=20")
    last_jobs = plan_jobs(config, "dataset_size")
    seed_counts = {
        size: last_jobs["ours", f"plain {size}"].spec.seed + 1 for size in (32, 96, 280, 800)
    }
    assert seed_counts == {32: 12, 96: 6, 280: 3, 800: 3}


def test_ablated_setting_takes_precedence_over_model_override(tmp_path):
    config = load_quick_config(tmp_path, "model.ours.boosting=plain", "model.ours.max_depth=3")
    settings = plan_jobs(config, "boosting_mode")["ours", "ordered"].spec.estimator_config.settings
    assert (settings["boosting"], settings["max_depth"]) == ("ordered", 3)


def test_library_omitted_from_models_is_omitted_from_every_experiment(tmp_path):
    config = load_quick_config(tmp_path, "models=[ours,xgboost]")
    models = {
        model
        for name in (*ABLATIONS, "today", "running_time")
        for model, _ in plan_jobs(config, name)
    }
    assert models == {"ours", "xgboost", "ours_default", "xgboost_default"}


def test_categorical_experiments_skip_numeric_dataset(config):
    planned_names = [
        name for name in ABLATIONS if plan_jobs(config, name, generate_dense_dataset(1000, 3))
    ]
    assert planned_names == ["boosting_mode", "dataset_size", "permutations"]


def test_running_time_uses_epsilon_if_selected_and_runs_exclusively(tmp_path, config):
    epsilon_config = load_quick_config(tmp_path, "datasets=[epsilon]")
    for run_config, expected in ((epsilon_config, "epsilon"), (config, "generated_dense")):
        jobs = plan_jobs(run_config, "running_time", make_toy_dataset(name="epsilon")).values()
        assert {(job.dataset.name, job.spec.exclusive) for job in jobs} == {(expected, True)}


@pytest.mark.parametrize(
    ("name", "option", "message"),
    [
        ("combinations", "values=[0,2]", r"experiment\.combinations\.values"),
        ("running_time", "trees=[9,3]", "the first count must be the smaller"),
        ("target_statistics", "models=[catboost]", "only models of: ours"),
        ("today", "models=[our_default]", "Did you mean 'ours_default'"),
    ],
)
def test_invalid_option_is_named_in_error(tmp_path, name, option, message):
    with pytest.raises(HarnessError, match=message):
        plan_jobs(load_quick_config(tmp_path, f"experiment.{name}.{option}"), name)
