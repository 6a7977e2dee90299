"""Import a library's adapter."""

import pkgutil
import re

from harness.errors import HarnessError
from harness.models.adapters.base import Adapter
from harness.models.registry import Library, get_library

OPENMP_INSTALL_HINT = (
    "Install OpenMP: `apt-get install libgomp1` on Debian or Ubuntu, `dnf install libgomp` on "
    "Fedora, `brew install libomp` on macOS."
)


def load_adapter(library_name: str) -> type[Adapter]:
    """Import and return the adapter class of the library registered as `library_name`."""
    library = get_library(library_name)
    try:
        return pkgutil.resolve_name(library.adapter_path)
    except (ImportError, OSError, ValueError) as error:  # XGBoostError is a ValueError
        first_line = str(error).strip().partition("\n")[0]
        hint = _format_install_hint(library, error)
        raise HarnessError(f"Cannot load {library_name}: {first_line}. {hint}") from error


def _format_install_hint(library: Library, error: Exception) -> str:
    if re.search(r"libg?omp", str(error)):
        return OPENMP_INSTALL_HINT
    if library.distribution is None:
        return "Reinstall the harness and its dependencies."
    return f"Reinstall it: pip install {library.distribution}"
