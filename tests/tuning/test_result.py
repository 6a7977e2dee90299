"""The stored result of a finished search."""

from harness.config import SearchDistribution
from harness.execution.store import ResultStore
from harness.tuning.planning import replay_search, run_tuning
from harness.tuning.result import load_tuning_result, save_tuning_result
from harness.tuning.search import HyperparameterSearch
from tests.execution.fault_injection import SERIAL, create_runner, make_dataset
from tests.released.cases import SAMPLES

SEARCH_KEY = "00-a-search"


def test_format_1_search_result_round_trips(tmp_path):
    sample_store, store = ResultStore(SAMPLES / "store"), ResultStore(tmp_path)
    result = load_tuning_result(sample_store, SEARCH_KEY)
    assert result.settings == {"n_estimators": 2}
    save_tuning_result(store, SEARCH_KEY, result)
    assert store.read(SEARCH_KEY) == sample_store.read(SEARCH_KEY)


def test_finished_search_is_reused_unless_inputs_change(tmp_path):
    def create_search(*overrides, upper_bound=10):
        runner = create_runner(tmp_path, SERIAL, "tuning.trials=2", "tuning.folds=2", *overrides)
        space = {"alpha": SearchDistribution(distribution="log_uniform", values=(0.1, upper_bound))}
        return HyperparameterSearch(runner.config, make_dataset(), "linear", space), runner

    search, runner = create_search()
    [expected] = run_tuning([search], runner)
    search, runner = create_search()
    assert replay_search(search, runner) == 0
    assert (search.get_result(), search.completed_trial_count) == (expected, 0)
    assert replay_search(*create_search("tuning.trials=3")) > 0
    assert replay_search(*create_search("model.linear.tol=0.1")) > 0
    assert replay_search(*create_search(upper_bound=5)) > 0
