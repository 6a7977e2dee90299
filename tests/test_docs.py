"""The documentation's examples run, in a directory that contains customers.csv."""

import re
import shlex
from pathlib import Path

import pytest

from harness.cli import main
from tests.support import ROOT, TINY_OVERRIDES
from tests.tabular.samples import make_customer_table

PAGES = [
    "README.md",
    "docs/estimator.md",
    "docs/your-table.md",
    "docs/inputs.md",
    "docs/long-runs.md",
    "docs/experiments.md",
    "docs/datasets.md",
    "docs/extending.md",
]
# A code fence with a second word, such as "python slurm", needs external resources and is skipped.
EXAMPLE_PATTERN = re.compile(r"^```(sh|python|yaml)\n(.*?)^```", re.DOTALL | re.MULTILINE)
FILE_NAME_PATTERN = re.compile(
    r"# (\S+\.(yaml|py))\n"
)  # the first line of an example that is a file
SMALL_RUN_OVERRIDES = [*TINY_OVERRIDES, "threads=1", "tuning.trials=1", "tuning.folds=2"]


def run_command(line):
    program, *arguments = shlex.split(line, comments=True)
    if program in ("make", "pip"):  # .ci/run covers the installation commands
        return
    assert program == "harness"
    if "executor=dask" in arguments:
        pytest.importorskip("distributed", reason="the dask extra is not installed")
    flags = ["--splits", "2"] if arguments[0] == "compare" else ["profile=smoke", "offline=true"]
    # Adult is the only one of the paper's datasets that is available offline.
    arguments = [argument.replace("[amazon]", "[adult]") for argument in arguments]
    assert main([*arguments, *flags, *SMALL_RUN_OVERRIDES, "executor.workers=0"]) == 0


@pytest.mark.parametrize("page", PAGES)
def test_documented_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("downloads").mkdir()
    make_customer_table(150).to_csv("customers.csv", index=False)
    examples = EXAMPLE_PATTERN.findall((ROOT / page).read_text(encoding="utf-8"))
    assert examples
    for language, text in examples:
        if match := FILE_NAME_PATTERN.match(text):
            path = Path(match[1])
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        elif language == "python":
            exec(text, {})
        else:
            for line in text.replace("\\\n", " ").splitlines():
                run_command(line)
