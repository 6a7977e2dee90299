"""Construction of each library's scikit-learn estimator, without the harness's adapters."""

import pkgutil
from collections.abc import Callable
from typing import Any

from benchmarks.tables import BenchmarkTable
from harness.config import Settings
from harness.models.registry import CATBOOST, LIGHTGBM, OURS, XGBOOST, Library

THREAD_COUNT = 2

# Library name -> the settings that fix the thread count, disable logging, and declare a table's
# categorical columns.
_BASE_SETTINGS_FACTORIES: dict[str, Callable[[BenchmarkTable], Settings]] = {
    OURS.name: lambda _: {"n_jobs": THREAD_COUNT},
    CATBOOST.name: lambda table: {
        "cat_features": list(table.X.select_dtypes("category")),
        "thread_count": THREAD_COUNT,
        "allow_writing_files": False,
        "verbose": False,
    },
    LIGHTGBM.name: lambda _: {"n_jobs": THREAD_COUNT, "verbose": -1},
    XGBOOST.name: lambda _: {"n_jobs": THREAD_COUNT, "enable_categorical": True},
}


def create_estimator(library: Library, table: BenchmarkTable, **settings: Any) -> Any:
    """Return an unfitted estimator for `table`, with the library's defaults except `settings`."""
    class_path = library.classifier_path if table.is_classification else library.regressor_path
    if class_path is None:
        raise ValueError(f"Library {library.name!r} has no estimator class in the registry.")
    base_settings = _BASE_SETTINGS_FACTORIES[library.name](table)
    return pkgutil.resolve_name(class_path)(**(base_settings | settings))
