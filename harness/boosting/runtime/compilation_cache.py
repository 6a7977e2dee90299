"""The disk cache of compiled kernels, with a checksum on each file.

Numba's own cache trusts its files, and misses an edit to a callee in another module.
"""

import contextlib
import hashlib
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.serialize import dumps
from platformdirs import user_cache_dir

from harness.utils.files import open_atomically

_DIGEST_BYTES = hashlib.sha256().digest_size


def get_cache_directory(source_directory: Path) -> Path:
    """Return a cache directory named by a hash of every module under `source_directory`."""
    source = b"".join(path.read_bytes() for path in sorted(source_directory.rglob("*.py")))
    root = vars(numba.config)["CACHE_DIR"] or user_cache_dir("ordered-boosting")
    return Path(root, hashlib.sha256(source).hexdigest()[:16])


class ChecksummedFiles:
    """Replaces Numba's `IndexDataCacheFile`: one file per compiled signature, and no index."""

    def __init__(self, directory: Path, function_name: str) -> None:
        self._directory, self._function_name = directory, function_name

    def save(self, key: Any, compiled: Any) -> None:
        content = dumps(compiled)
        with contextlib.suppress(OSError):  # read-only or full: the next process compiles again
            self._directory.mkdir(parents=True, exist_ok=True)
            with open_atomically(self._get_path(key)) as stream:
                stream.write(hashlib.sha256(content).digest() + content)

    def load(self, key: Any) -> Any:
        """Return None, so that Numba compiles again, if the file is absent or corrupt."""
        try:
            stored = self._get_path(key).read_bytes()
        except OSError:
            return None
        digest, content = stored[:_DIGEST_BYTES], stored[_DIGEST_BYTES:]
        return pickle.loads(content) if hashlib.sha256(content).digest() == digest else None

    def _get_path(self, key: Any) -> Path:
        """`key` holds the signature, the processor's features and a hash of the bytecode."""
        digest = hashlib.sha256(repr((numba.__version__, key)).encode()).hexdigest()[:24]
        return self._directory / f"{self._function_name}-{digest}.bin"


def create_function_cache(function: Callable[..., Any], directory: Path) -> FunctionCache:
    """Return a Numba cache in `directory`. Raises RuntimeError if no directory is writable."""
    config = vars(numba.config)
    # Otherwise Numba would probe, and create, __pycache__ beside the installed source.
    original_directory, config["CACHE_DIR"] = config["CACHE_DIR"], str(directory)
    try:
        cache = FunctionCache(function)
    finally:
        config["CACHE_DIR"] = original_directory
    cache._cache_file = ChecksummedFiles(directory, function.__name__)
    return cache
