"""Which source edits invalidate which stored fits, tested on a copy of the package."""

import ast
import shutil

import pytest

from harness.execution import fingerprint
from harness.execution.fit_spec import FitJob, FitSpec
from harness.models.estimator_config import EstimatorConfig
from harness.models.registry import LIBRARIES, OURS
from harness.utils.paths import PACKAGE_DIR
from tests.execution.fault_injection import make_dataset

DATASET = make_dataset()
NEW_STATEMENT = "EDITED = True"


def clear_caches():
    for value in vars(fingerprint).values():
        if hasattr(value, "cache_clear"):
            value.cache_clear()


@pytest.fixture
def package_copy(tmp_path, monkeypatch):
    """The directory of a copy of the source tree, which `fingerprint` reads during the test."""
    directory = tmp_path / PACKAGE_DIR.name
    shutil.copytree(PACKAGE_DIR, directory, ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.setattr(fingerprint, "PACKAGE_DIR", directory)
    yield directory
    clear_caches()


def compute_keys():
    """Return the key of one fit per library, as a new process would compute it."""
    clear_caches()
    return {
        name: FitJob(
            DATASET, FitSpec(estimator_config=EstimatorConfig(library=name), seed=0, threads=1)
        ).key
        for name in LIBRARIES
    }


def append_line(path, line):
    path.write_text(f"{path.read_text(encoding='utf-8')}\n{line}\n", encoding="utf-8")


def find_invalidated_libraries(paths):
    """Add a statement to each of `paths`, and return the libraries whose keys change."""
    original_keys = compute_keys()
    for path in paths:
        append_line(path, NEW_STATEMENT)
    return {name for name, key in compute_keys().items() if key != original_keys[name]}


def test_keys_ignore_comments_docstrings_and_formatting(package_copy):
    original_keys = compute_keys()
    for path in package_copy.rglob("*.py"):
        tree = ast.parse(path.read_bytes())
        for node in ast.walk(tree):
            if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
                replaced_count = 0 if ast.get_docstring(node) is None else 1
                node.body[:replaced_count] = [ast.Expr(ast.Constant("Another docstring."))]
        path.write_text(f"# Another comment.\n{ast.unparse(tree)}", encoding="utf-8")
    assert compute_keys() == original_keys


def test_engine_edit_changes_only_engine_keys_and_version(package_copy):
    clear_caches()
    original_version = fingerprint.get_package_version(OURS.name)
    paths = set(package_copy.glob("boosting/**/*.py")) - {package_copy / "boosting/encoder.py"}
    assert find_invalidated_libraries(paths) == {OURS.name}
    assert fingerprint.get_package_version(OURS.name) != original_version


def test_engine_fingerprint_covers_every_engine_module():
    engine_modules = {
        ".".join(path.relative_to(PACKAGE_DIR.parent).with_suffix("").parts)
        for path in PACKAGE_DIR.glob("boosting/**/*.py")
        if path.name != "__init__.py"
    }
    assert engine_modules <= fingerprint.find_import_closure(OURS.adapter_path.partition(":")[0])


@pytest.mark.parametrize("library", LIBRARIES.values(), ids=LIBRARIES)
def test_adapter_edit_changes_only_that_library_keys(package_copy, library):
    module = library.adapter_path.partition(":")[0]
    path = package_copy.parent / f"{module.replace('.', '/')}.py"
    assert find_invalidated_libraries([path]) == {library.name}


@pytest.mark.parametrize(
    "relative_path",
    [
        "execution/fitting.py",
        "datasets/splitting.py",
        "models/preprocessing.py",
        "models/adapters/base.py",
        "boosting/encoder.py",
        "tabular/schema.py",
    ],
)
def test_shared_training_code_edit_changes_all_keys(package_copy, relative_path):
    assert find_invalidated_libraries([package_copy / relative_path]) == set(LIBRARIES)


def test_edit_outside_training_code_changes_no_key(package_copy):
    packages = ("cli", "compare", "config", "paper", "reporting", "tuning", "utils")
    paths = [path for name in packages for path in (package_copy / name).rglob("*.py")]
    paths += [package_copy / name for name in ("errors.py", "execution/runner.py")]
    assert find_invalidated_libraries(paths) == set()


@pytest.mark.parametrize(
    "statement",
    [
        "import harness.execution.added",
        "from harness.execution import added",
        "from harness.execution.added import VALUE",
        "from . import added",
        "from ..execution.added import VALUE",
        "def import_lazily():\n    from harness.execution.added import VALUE",
    ],
)
def test_closure_follows_new_import_but_not_parent_package(package_copy, statement):
    (package_copy / "execution/added.py").write_text("VALUE = 1")
    append_line(package_copy / "execution/fitting.py", statement)
    clear_caches()
    closure = fingerprint.find_import_closure(fingerprint.FITTING_MODULE)
    assert "harness.execution.added" in closure
    assert "harness.execution" not in closure
