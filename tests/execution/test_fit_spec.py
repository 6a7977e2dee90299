from dataclasses import replace

from harness.config import load_config
from harness.datasets.dataset import Split
from harness.execution.fit_spec import FitJob, FitSpec
from harness.models.estimator_config import EstimatorConfig
from tests.support import make_toy_dataset


def test_key_depends_on_data_and_spec_but_not_on_names():
    dataset = make_toy_dataset()
    estimator_config = EstimatorConfig.from_spec(load_config().model["xgboost"])
    spec = FitSpec(estimator_config=estimator_config, seed=0, threads=1)
    limited_config = estimator_config.with_tree_limit(5)
    fit = FitJob(dataset, spec)
    different_fits = [
        FitJob(replace(dataset, target=1 - dataset.target), spec),
        FitJob(replace(dataset, features=dataset.features.assign(x=0.0)), spec),
        FitJob(replace(dataset, splits=(Split(*dataset.splits[0][::-1]),)), spec),
        FitJob(dataset, spec.model_copy(update={"seed": 1})),
        FitJob(dataset, spec.model_copy(update={"estimator_config": limited_config})),
    ]
    assert FitJob(replace(dataset, name="renamed"), spec, "a title").key == fit.key
    assert len({job.key for job in [fit, *different_fits]}) == 1 + len(different_fits)
