"""Build the wheel, install it read-only outside the checkout, and run both commands from it.

The new environment imports its dependencies from the current one, which avoids downloading them.
"""

import subprocess
import sys
import sysconfig
import tempfile
import venv
from pathlib import Path

from tests.tabular.samples import make_customer_table

ROOT = Path(__file__).parents[2]
COMMANDS_BY_RUN_NAME = {
    "smoke": "run offline=true profile=smoke",
    "customers-churn": "compare customers.csv --target churn --splits 2 max_trees=20",
}


def install_wheel(directory):
    """Create an environment in `directory`; return its `harness` executable and package path."""
    pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", directory, ROOT], check=True)
    environment = directory / "environment"
    venv.create(environment, symlinks=True)
    [wheel] = directory.glob("*.whl")
    [site_packages] = environment.glob("lib/*/site-packages")
    python = environment / "bin" / "python"
    subprocess.run([*pip, "--python", python, "install", "--no-deps", wheel], check=True)
    (site_packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    return environment / "bin" / "harness", site_packages / "harness"


def check_wheel(directory):
    executable, package_directory = install_wheel(directory)
    installed_paths = set(package_directory.rglob("*"))
    subprocess.run(["chmod", "-R", "a-w", package_directory], check=True)
    working_directory = directory / "working_directory"
    working_directory.mkdir()
    make_customer_table().to_csv(working_directory / "customers.csv", index=False)
    for run_name, command in COMMANDS_BY_RUN_NAME.items():
        arguments = [executable, *command.split()]
        subprocess.run(arguments, cwd=working_directory, check=True, stdout=subprocess.PIPE)
        pdf_path = working_directory / "reports" / run_name / "report.pdf"
        assert pdf_path.read_bytes().startswith(b"%PDF")
    # File permissions do not restrict root, so also compare the listings.
    assert set(package_directory.rglob("*")) == installed_paths, "a run modified the installation"
    entry_names = {path.name for path in working_directory.iterdir()}
    assert entry_names == {"customers.csv", "reports", "results"}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary_directory:
        check_wheel(Path(temporary_directory))
    print("The wheel check passed.")
