"""The renderers escape markup, and write_report produces the expected files."""

import csv
import shutil
import subprocess

import pytest
from markdown_it import MarkdownIt

from harness.reporting.document import Bullets, Document, Figure, Heading, Paragraph, Span, Table
from harness.reporting.figures import PAPER_STYLE, Series, plot_curves
from harness.reporting.formatting import format_change
from harness.reporting.markdown import render_markdown
from harness.reporting.output import write_report

TEXTS_WITH_MARKUP = [
    "a|b *c* _d_ `e` <b>f</b> $g$ ~~h~~",
    "[link](http://x) ![i](j) &amp; \\",
    "# not a heading #",
    "1. not a list",
    "- nor this",
    "> nor a quotation",
    '#panic("x") // @ref',
    "=SUM(A1)",
    "snake_case, größe",
]


def make_document(texts):
    """Return a document with each of `texts` in a heading, a paragraph, a bullet and a table."""
    panels = {text: [Series(PAPER_STYLE.with_label(text), [1, 2], [3, 4])] for text in texts[:2]}
    blocks = []
    for text in texts:
        blocks += [Heading(text), Paragraph(text), Bullets([text])]
    rows = [[text, format_change(-1 / 3), Span(text, "code")] for text in texts]
    blocks.append(Table("table", "Caption", ["Text", "Number", "Code"], rows, notes=texts))
    blocks.append(Figure("figure", "Caption", plot_curves(panels, "$x^$", "y")))
    return Document("Title", "Subtitle", blocks)


@pytest.fixture(scope="module")
def report_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("report")
    write_report(make_document(TEXTS_WITH_MARKUP), directory)
    return directory


@pytest.mark.parametrize("text", TEXTS_WITH_MARKUP)
def test_markdown_renders_markup_characters_literally(text):
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    literal_texts = [
        "".join(child.content for child in token.children)
        for token in parser.parse(render_markdown(make_document([text])))
        if token.type == "inline"
        and all(child.type in ("text", "code_inline") for child in token.children)
    ]
    assert literal_texts.count(text) == 5  # a heading, a paragraph, a bullet and two cells


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not installed")
def test_pdf_renders_markup_characters_literally(report_directory):
    command = ["pdftotext", report_directory / "report.pdf", "-"]
    pdf_text = subprocess.check_output(command, text=True)
    assert [text for text in TEXTS_WITH_MARKUP if text not in pdf_text] == []


def test_csv_has_unrounded_numbers_and_escaped_formulas(report_directory):
    with (report_directory / "tables" / "table.csv").open(encoding="utf-8") as stream:
        rows = list(csv.DictReader(stream))
    assert [row["Text"].removeprefix("'") for row in rows] == TEXTS_WITH_MARKUP
    assert rows[TEXTS_WITH_MARKUP.index("=SUM(A1)")]["Text"] == "'=SUM(A1)"
    assert {float(row["Number"]) for row in rows} == {-1 / 3}


def test_write_report_deletes_stale_files_and_keeps_unrelated_files(report_directory, tmp_path):
    shutil.copytree(report_directory, tmp_path, dirs_exist_ok=True)
    (tmp_path / "notes.txt").touch()
    write_report(Document("Title", "Subtitle", [Paragraph("Text")]), tmp_path)
    file_names = {path.name for path in tmp_path.rglob("*") if path.is_file()}
    assert file_names == {"report.md", "report.pdf", "notes.txt"}
