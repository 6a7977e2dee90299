"""Loading a user-defined experiment from a Python file."""

import hashlib
import inspect
import sys
import traceback
from pathlib import Path
from types import ModuleType

from harness.errors import HarnessError
from harness.paper.experiments.base.experiment import Experiment


def load_experiment_class(path: Path) -> type[Experiment]:
    """Execute the file at `path`, and return the `Experiment` subclass that it defines.

    Raise HarnessError if executing the file fails, or unless it defines exactly one complete
    subclass. Imported classes, and base classes of other classes in the file, do not count.
    """
    try:
        source = path.read_bytes()
        module = _execute_module(source, path)
    except Exception as error:
        raise HarnessError(f"Cannot load {_describe_error(error, path)}") from error

    candidates = _find_leaf_classes(module)
    if not candidates:
        raise HarnessError(f"{path} defines no subclass of harness.paper.experiments.Experiment.")
    if len(candidates) > 1:
        names = ", ".join(sorted(candidate.__name__ for candidate in candidates))
        raise HarnessError(f"{path} defines several experiments ({names}). Define one per file.")
    (experiment_class,) = candidates
    missing_names = sorted(experiment_class.__abstractmethods__)
    if not hasattr(experiment_class, "title"):
        missing_names.append("title")
    if missing_names:
        raise HarnessError(
            f"{experiment_class.__name__} in {path} must define: {', '.join(missing_names)}."
        )
    experiment_class.source_hash = hashlib.sha256(source).hexdigest()
    return experiment_class


def _execute_module(source: bytes, path: Path) -> ModuleType:
    # importlib's bytecode cache compares only file size and modification time in whole seconds,
    # so it could run other code than the `source` that is hashed.
    module = ModuleType(f"harness_user_experiment_{path.stem}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # pydantic and dataclasses resolve annotations here
    exec(compile(source, path, "exec"), vars(module))
    return module


def _find_leaf_classes(module: ModuleType) -> set[type[Experiment]]:
    classes = {
        value
        for _, value in inspect.getmembers(module, inspect.isclass)
        if issubclass(value, Experiment) and value.__module__ == module.__name__
    }
    return classes - {base for subclass in classes for base in subclass.__bases__}


def _describe_error(error: Exception, path: Path) -> str:
    """Return "PATH, line N: ErrorType: message" on one line, with the line number if known."""
    frames = traceback.extract_tb(error.__traceback__)
    line_numbers = [frame.lineno for frame in frames if frame.filename == str(path)]
    message = str(error)
    if isinstance(error, SyntaxError) and error.filename == str(path):
        line_numbers, message = [error.lineno], error.msg
    location = f"{path}, line {line_numbers[-1]}" if any(line_numbers) else str(path)
    return f"{location}: {type(error).__name__}: {' '.join(message.split())}"
