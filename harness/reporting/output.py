"""Writing a report's files, and checking the output directories beforehand."""

from pathlib import Path

from harness.config import Config
from harness.errors import HarnessError
from harness.reporting.csv_export import render_table_csv
from harness.reporting.document import Document, Figure, Table
from harness.reporting.markdown import render_markdown
from harness.reporting.pdf import render_pdf
from harness.utils.files import require_writable, write_output_file

REFERENCE_RUN_NAME = "reference"


def check_output_directories(config: Config) -> None:
    """Raise HarnessError if an output directory is unwritable or holds the protected reference run.

    Call it before a run starts, so that the run does not fail only when it writes its report.
    """
    is_reference = config.name.casefold() == REFERENCE_RUN_NAME  # some file systems ignore case
    existing_directories = list(filter(Path.exists, (config.results_dir, config.report_dir)))
    if is_reference and existing_directories and not config.replace_reference:
        raise HarnessError(
            f"{config.report_dir} is the published reference, and is not overwritten. Choose "
            "another name=NAME, or pass replace_reference=true to replace it."
        )
    shared_directories = (config.store_dir, config.results_dir.parent, config.report_dir.parent)
    for directory in (*shared_directories, *existing_directories):
        require_writable(directory)


def write_report(document: Document, directory: Path) -> None:
    """Write report.md, report.pdf, figures/NAME.svg and tables/NAME.csv to `directory`.

    Stale figures and tables of an earlier report are deleted. Other files are kept.
    """
    contents: dict[Path, bytes] = {}
    for figure in document.get_blocks(Figure):
        contents[directory / "figures" / f"{figure.name}.svg"] = figure.svg.encode()
    for table in document.get_blocks(Table):
        contents[directory / "tables" / f"{table.name}.csv"] = render_table_csv(table)
    contents[directory / "report.md"] = render_markdown(document).encode()
    contents[directory / "report.pdf"] = render_pdf(document)
    for path, content in contents.items():
        write_output_file(path, content)
    for path in (*directory.glob("figures/*.svg"), *directory.glob("tables/*.csv")):
        if path not in contents:
            path.unlink(missing_ok=True)
