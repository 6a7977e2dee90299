"""Looking up built-in experiments, and loading user-defined ones from `config_dir`."""

import csv

import pytest

from harness.cli import main
from harness.config import load_config
from harness.paper.experiments.registry import BUILT_IN_EXPERIMENTS
from tests.support import QUICK_OVERRIDES, TINY_OVERRIDES

SIMULATION_SOURCE = """\
from pathlib import Path

from harness.paper.experiments import Experiment, Paragraph


class Product(Experiment):
    factor: int

    title = "A product"

    def run_simulation(self):
        with Path(__file__).with_name("calls.log").open("a") as log:
            log.write("call\\n")
        return {"value": 2 * self.factor}

    def build_section(self, results):
        return [Paragraph(f"The value is {results.record.simulation['value']}.")]
"""
ABLATION_SOURCE = """\
from harness.paper.experiments import Ablation, ComparisonRow, Comparisons, columns


class DepthPlan(Ablation):
    def plan_fits(self, planner):
        for depth in (2, 3):
            yield from planner.plan_ablation_fits(
                planner.datasets[0], self.models[0], str(depth), {"max_depth": depth}
            )


class Depth(DepthPlan):
    title = "Depth"

    def build_section(self, results):
        dataset, model = results.datasets[0], results.models[0]
        groups = [results.get_group(dataset, model, depth) for depth in ("3", "2")]
        row = ComparisonRow(dataset, results.get_plot_style(model), *groups)
        return [Comparisons(results, [row]).build_table("depth", "", "Model", [columns.CHANGE])]
"""


class UserProject:
    """A `config_dir` with the experiment `custom`, and an output directory."""

    def __init__(self, directory):
        self.config_directory = directory / "config"
        self.output_directory = directory / "output"
        self.source_path = self.config_directory / "experiment" / "custom.py"
        self.source_path.parent.mkdir(parents=True)
        self.write_experiment(SIMULATION_SOURCE, "factor: 21")

    def write_experiment(self, source, options):
        self.source_path.write_text(source)
        self.source_path.with_suffix(".yaml").write_text(options)

    def run_harness(self, command, *overrides):
        directories = [f"config_dir={self.config_directory}", f"out_dir={self.output_directory}"]
        common = [*QUICK_OVERRIDES, *TINY_OVERRIDES, "experiments=[custom]"]
        return main([command, *common, *directories, *overrides])

    def read_report(self, file_name="report.md"):
        return (self.output_directory / "reports/smoke" / file_name).read_text(encoding="utf-8")

    def count_simulations(self):
        return len(self.source_path.with_name("calls.log").read_text().splitlines())


@pytest.fixture
def project(tmp_path):
    return UserProject(tmp_path)


def read_error_line(capsys):
    (line,) = capsys.readouterr().err.splitlines()
    return line


def test_built_in_experiments_match_yaml_files():
    assert BUILT_IN_EXPERIMENTS.keys() == load_config().experiment.keys()


def test_user_ablation_is_trained_and_its_report_is_rebuilt(project):
    project.write_experiment(ABLATION_SOURCE, "models: [xgboost]")
    assert project.run_harness("run") == 0
    report = project.read_report()
    (row,) = csv.DictReader(project.read_report("tables/depth.csv").splitlines())
    assert float(row["Δ %"]) != 0
    (project.output_directory / "reports/smoke/report.md").unlink()
    assert project.run_harness("report") == 0
    assert project.read_report() == report


def test_user_experiment_options_are_overridden_and_validated(project, capsys):
    assert project.run_harness("run", "experiment.custom.factor=4") == 0
    assert "The value is 8." in project.read_report()
    assert project.run_harness("run", "experiment.custom.factor=text") == 2
    assert "experiment.custom.factor" in read_error_line(capsys)


def test_user_experiment_accepts_empty_yaml_file(project):
    project.write_experiment(SIMULATION_SOURCE.replace("factor: int", "factor: int = 5"), "")
    assert project.run_harness("run") == 0
    assert "The value is 10." in project.read_report()


def test_source_edit_invalidates_cached_simulation(project):
    for _ in range(2):
        assert project.run_harness("run") == 0
    assert project.count_simulations() == 1
    project.source_path.write_text(SIMULATION_SOURCE.replace("2 *", "3 *"))
    assert project.run_harness("run") == 0
    assert "The value is 63." in project.read_report()


@pytest.mark.parametrize("command", ["run", "report"])
def test_source_edit_invalidates_report_of_unchanged_results(project, command):
    assert project.run_harness("run") == 0
    project.source_path.write_text(SIMULATION_SOURCE.replace("The value", "The total"))
    assert project.run_harness(command) == 0
    assert "The total is 42." in project.read_report()


def test_report_without_config_dir_is_rejected(project, capsys):
    assert project.run_harness("run") == 0
    report = project.read_report()
    assert main(["report", "name=smoke", f"out_dir={project.output_directory}"]) == 2
    assert "'custom' is not built in. Pass config_dir=DIR" in read_error_line(capsys)
    assert project.read_report() == report


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("from harness.paper.experiments import Ablation", "defines no subclass of"),
        ("x = 1\nclass Product(:", "line 2: SyntaxError"),
        ("\n\nimport missing_module", "line 3: ModuleNotFoundError: No module named"),
        ("from harness.paper.experiments import Missing", "line 1: ImportError"),
        ("raise ValueError('first\\nsecond')", "line 1: ValueError: first second"),
        ("\0", "SyntaxError"),
        (SIMULATION_SOURCE.replace('title = "A product"', ""), "must define: title"),
        (SIMULATION_SOURCE.replace("build_section", "section"), "must define: build_section"),
        (SIMULATION_SOURCE + "class Other(Experiment): ...", "experiments (Other, Product)"),
    ],
    ids=[
        *("no_class", "syntax_error", "missing_module", "missing_name", "multiline_error"),
        *("null_byte", "no_title", "no_build_section", "two_classes"),
    ],
)
def test_invalid_source_gives_one_line_error(project, capsys, source, message):
    project.source_path.write_text(source)
    assert project.run_harness("run") == 2
    line = read_error_line(capsys)
    assert str(project.source_path) in line
    assert message in line
    assert not project.output_directory.exists()


def test_missing_source_file_is_named_in_error(project, capsys):
    project.source_path.unlink()
    assert project.run_harness("run") == 2
    assert f"{project.source_path} does not exist" in read_error_line(capsys)


def test_source_file_with_built_in_name_is_rejected(project, capsys):
    project.source_path.with_stem("today").write_text(SIMULATION_SOURCE)
    assert project.run_harness("run", "experiments=[today]") == 2
    assert "has the name of a built-in experiment" in read_error_line(capsys)
