"""Content-addressed keys for the result store."""

import hashlib
import json

KEY_LENGTH = 32


def compute_store_key(*components: object) -> str:
    """Return a hash of JSON-serializable `components`. The order of dictionary keys is ignored."""
    return hashlib.sha256(json.dumps(components, sort_keys=True).encode()).hexdigest()[:KEY_LENGTH]
