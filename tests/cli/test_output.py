"""Console output and reports, with any text and any encoding."""

import io
import sys
from xml.etree import ElementTree

import pytest

from harness.cli import main
from tests.tabular.samples import make_customer_table


def test_control_and_unencodable_characters_are_escaped(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    target = "churn\x1b[2J\x9b\u202e東"
    table = make_customer_table().rename(columns={"churn": target, "city": "\x1b]0;city\x07"})
    table.replace({"yes": "\x1b[31myes"}).to_csv("t.csv", index=False)
    stdout = io.TextIOWrapper(io.BytesIO(), encoding="cp1252", write_through=True)
    monkeypatch.setattr(sys, "stdout", stdout)
    overrides = ["name=t", "executor.workers=0", "models=[linear,constant]"]
    overrides.append("model.linear.label='Linear\x1b[1m'")
    assert main(["compare", "t.csv", "--target", target, "--splits", "2", *overrides]) == 0
    output = stdout.buffer.getvalue().decode("cp1252")
    assert r"churn\x1b[2J\x9b\u202e\u6771" in output and r"\u2212" not in output
    paths = [
        path for pattern in ("*.md", "*.svg", "*/**/*.csv") for path in tmp_path.rglob(pattern)
    ]
    for text in (output, *(path.read_text() for path in paths)):
        assert not set(text) & set("\x1b\x07\x9b\u202e")
    for path in tmp_path.rglob("*.svg"):
        ElementTree.parse(path)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["compare", "t.csv", "--targt", "y"], "Unknown flag '--targt'. Did you mean '--target'?"),
        (["compare", "t.csv", "--target", "y", "--dry_run"], "Did you mean '--dry-run'?"),
        (["run", "--seeds=3"], "Write settings as KEY=VALUE, not --seeds"),
        (["run", "-\x1b"], r"-\x1b"),
        (["compar"], "maybe you meant 'compare'"),
    ],
)
def test_invalid_argument_gives_one_line(capsys, arguments, expected):
    with pytest.raises(SystemExit, match="2"):
        main(arguments)
    [line] = capsys.readouterr().err.splitlines()
    assert expected in line
