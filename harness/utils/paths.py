"""Locations of the package and its data files, in a checkout and in an installed wheel."""

from pathlib import Path

PACKAGE_DIR = Path(__file__).resolve().parents[1]
_RESOURCE_DIR = (
    PACKAGE_DIR / "shipped" if (PACKAGE_DIR / "shipped").is_dir() else PACKAGE_DIR.parent
)

CONF_DIR = _RESOURCE_DIR / "conf"
EMBEDDED_DATA_DIR = _RESOURCE_DIR / "datasets"
