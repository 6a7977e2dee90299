"""Placeholders that let `pickle.load` read format 1 pickles, which name internal classes.

A format 1 pickle (release 0.1.0) refers to modules that do not exist in this package. The import
hook below resolves each name in them to a placeholder class that only records its pickled data.
The `__setstate__` of the public class that owns the placeholders converts them to its own state.
Later formats hold plain data under explicit keys, and name only public classes.
"""

import sys
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, Self

# Module -> the names that format 1 pickles look up in it.
_PICKLED_NAMES = {
    "harness.boosting.forest": ["Forest"],
    "harness.boosting.inputs": [],
    "harness.boosting.inputs.levels": ["Levels"],
    "harness.boosting.inputs.schema": ["Schema"],
    "harness.boosting.layout": ["Layout"],
    "harness.boosting.prediction": ["Predictor"],
    "harness.data": [],
    "harness.data.dataset": ["Task"],
    "harness.data.table": [],
    "harness.data.table.options": ["TableOptions"],
    "harness.models.catboost": ["CatBoost"],
    "harness.models.encoding": ["_chained", "_matrix", "_without_infinities"],
    "harness.models.learner": ["Learner"],
    "harness.models.lightgbm": ["LightGBM"],
    "harness.models.model": ["Model"],
    "harness.models.ours": ["Ours"],
    "harness.models.sklearn": ["ScikitLearn"],
    "harness.models.xgboost": ["XGBoost"],
}


class Placeholder:
    """A pickled object: `arguments` of its constructor, and its state in `vars(self)`."""

    arguments: tuple[Any, ...]

    def __new__(cls, *arguments: Any) -> Self:
        placeholder = super().__new__(cls)
        placeholder.arguments = arguments
        return placeholder

    def read(self) -> None:
        """Resolve the pickled bound method `Schema.read`, whose `__self__` holds the schema."""


def convert_schema(schema: Any) -> dict[str, Any]:
    """Return a pickled `Schema` in the JSON form of model format 1."""
    return {
        "names": None if schema.names is None else list(schema.names),
        "kinds": schema.kinds,
        "levels": [levels.spellings for levels in schema.levels],
    }


class _PlaceholderImporter(MetaPathFinder, Loader):
    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return ModuleSpec(name, self, is_package=True) if name in _PICKLED_NAMES else None

    def exec_module(self, module: ModuleType) -> None:
        for name in _PICKLED_NAMES[module.__name__]:
            setattr(module, name, type(name, (Placeholder,), {"__module__": module.__name__}))


def install_import_hook() -> None:
    sys.meta_path.append(_PlaceholderImporter())
