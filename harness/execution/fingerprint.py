"""Identifiers of the code that determines a fit's predictions: source hashes and package versions.

A source fingerprint hashes the abstract syntax trees of an import closure, so comments, docstrings
and formatting do not affect it. The closure follows `import` statements, including those inside
functions. It follows only the modules that they name, not the `__init__` of parent packages, and
does not see modules that are imported dynamically.
"""

import ast
import hashlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib import metadata
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import NamedTuple

from harness.models.estimator_config import EstimatorConfig
from harness.models.registry import LIBRARIES, get_library
from harness.utils.paths import PACKAGE_DIR

FITTING_MODULE = "harness.execution.fitting"
# Modules and packages that cannot change a prediction unless another part of the fit's key changes
# too. Every module that is not listed here counts as soon as the closure imports it.
EXCLUDED_MODULES = (
    "harness.config",  # the key contains the resolved values
    "harness.errors",
    "harness.execution.fingerprint",
    "harness.models.registry",  # the key contains the resolved settings and the adapter's source
    "harness.tabular.readers",  # the key contains a hash of the data
    "harness.utils",
)
DIGEST_LENGTH = 12


class _ParsedModule(NamedTuple):
    syntax_digest: str
    imported_modules: frozenset[str]


@cache
def compute_source_fingerprint(library_name: str) -> str:
    """Return a hash of the code in this package that runs in a fit of the library."""
    return hash_import_closure(FITTING_MODULE, _get_adapter_module(library_name))


def get_versions(estimator_config: EstimatorConfig) -> dict[str, str]:
    """Return the version of the library, and of each package that supplies an estimator class."""
    class_paths = filter(None, (estimator_config.classifier, estimator_config.regressor))
    packages = {estimator_config.library, *(path.partition(".")[0] for path in class_paths)}
    return {package: get_package_version(package) for package in sorted(packages)}


@cache
def get_package_version(package: str) -> str:
    """Return the version of a registered library or a top-level package, without importing it.

    Code that belongs to no installed distribution is identified by a hash of its source.
    """
    distribution = LIBRARIES[package].distribution if package in LIBRARIES else package
    if distribution is None:
        return hash_import_closure(_get_adapter_module(package))
    with suppress(metadata.PackageNotFoundError):
        return metadata.version(distribution)
    module_spec = find_spec(package)
    if module_spec is None or module_spec.origin is None:
        return "unknown"
    origin = Path(module_spec.origin)
    is_package = module_spec.submodule_search_locations is not None
    return hash_files(sorted(origin.parent.rglob("*.py")) if is_package else [origin])


def hash_files(files: Iterable[Path]) -> str:
    """Return a hash of the bytes of `files`, in the given order."""
    return _hash_bytes(b"".join(file.read_bytes() for file in files))


def hash_import_closure(*root_modules: str) -> str:
    """Return a hash of the names and syntax trees of the modules in `find_import_closure`."""
    modules = sorted(find_import_closure(*root_modules))
    lines = [f"{module} {_parse_module(module).syntax_digest}" for module in modules]
    return _hash_bytes("\n".join(lines).encode())


def find_import_closure(*root_modules: str) -> set[str]:
    """Return `root_modules` and their transitive imports within this package.

    The traversal neither includes nor passes through `EXCLUDED_MODULES`.
    """
    closure: set[str] = set()
    pending = list(root_modules)
    while pending:
        module = pending.pop()
        if module not in closure and module in _index_source_files() and not _is_excluded(module):
            closure.add(module)
            pending.extend(_parse_module(module).imported_modules)
    return closure


def _get_adapter_module(library_name: str) -> str:
    return get_library(library_name).adapter_path.partition(":")[0]


def _is_excluded(module: str) -> bool:
    return any(f"{module}.".startswith(f"{excluded}.") for excluded in EXCLUDED_MODULES)


@cache
def _index_source_files() -> dict[str, Path]:
    """Return the source file of each module in this package, by module name."""
    source_files = {}
    for path in PACKAGE_DIR.rglob("*.py"):
        parts = path.relative_to(PACKAGE_DIR.parent).with_suffix("").parts
        source_files[".".join(parts).removesuffix(".__init__")] = path
    return source_files


@cache
def _parse_module(module: str) -> _ParsedModule:
    path = _index_source_files()[module]
    package = module if path.name == "__init__.py" else module.rpartition(".")[0]
    tree = ast.parse(path.read_bytes(), path)
    imported_modules: set[str] = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            imported_modules.update(_resolve_import(node, package))
        elif isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            node.body = [statement for statement in node.body if not _is_docstring(statement)]
    return _ParsedModule(_hash_bytes(ast.dump(tree).encode()), frozenset(imported_modules))


def _resolve_import(statement: ast.Import | ast.ImportFrom, package: str) -> Iterator[str]:
    """Yield the absolute names of the modules that `statement`, inside `package`, names."""
    if isinstance(statement, ast.Import):
        yield from (alias.name for alias in statement.names)
        return
    source_module = resolve_name("." * statement.level + (statement.module or ""), package)
    for alias in statement.names:
        submodule = f"{source_module}.{alias.name}"
        yield submodule if submodule in _index_source_files() else source_module


def _is_docstring(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(value=ast.Constant(value=str())):
            return True
    return False


def _hash_bytes(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:DIGEST_LENGTH]
