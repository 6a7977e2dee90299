"""The paper's published results and tuned settings. Overrides do not apply to them."""

from functools import cache
from typing import Any

import yaml

from harness.utils.paths import CONF_DIR


@cache
def load_published_data(name: str) -> dict[str, Any]:
    """Return the parsed content of conf/published/NAME.yaml."""
    return yaml.safe_load((CONF_DIR / "published" / f"{name}.yaml").read_text(encoding="utf-8"))
