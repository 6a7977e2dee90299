"""The decorators that compile kernels with Numba.

The kernels use atomics and wrapping integer arithmetic, and cannot run in the interpreter. So they
are compiled even under NUMBA_DISABLE_JIT, which still applies to the user's own functions.
"""

import contextlib
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, cast

import numba
from numba.core import event
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher

from harness.boosting.runtime.compilation_cache import create_function_cache, get_cache_directory

# Kernels allocate nothing, so reference counting (_nrt), which threads would contend on, is off.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_CACHE_DIRECTORY = get_cache_directory(Path(__file__).parents[1])


@contextlib.contextmanager
def _force_jit() -> Iterator[None]:
    config = vars(numba.config)
    with global_compiler_lock:
        original, config["DISABLE_JIT"] = config["DISABLE_JIT"], False
        try:
            yield
        finally:
            config["DISABLE_JIT"] = original


class _EntryPointDispatcher(CPUDispatcher):
    def compile(self, signature: Any) -> Any:
        with _force_jit():
            return super().compile(signature)


def kernel[Function: Callable[..., Any]](function: Function, **options: Any) -> Function:
    """Compile a function that only other compiled functions call."""
    with _force_jit():
        return cast(Function, numba.njit(no_cpython_wrapper=True, **_OPTIONS, **options)(function))


def reduction_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a kernel whose floating-point sums may be reassociated for SIMD instructions."""
    return kernel(function, fastmath={"reassoc", "nsz"})


def entry_point[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that Python calls, and cache it on disk with all of its callees."""
    dispatcher = _EntryPointDispatcher(function, targetoptions={"nopython": True, **_OPTIONS})
    with contextlib.suppress(RuntimeError):  # no writable directory: compile in every process
        dispatcher._cache = create_function_cache(function, _CACHE_DIRECTORY)
    return cast(Function, dispatcher)


class _CompilationListener(event.Listener):
    """Prints one message per process when a kernel is not in the disk cache."""

    has_printed = False

    def on_start(self, compilation: Any) -> None:
        if (
            isinstance(compilation.data["dispatcher"], _EntryPointDispatcher)
            and not self.has_printed
        ):
            self.has_printed = True
            print("Compiling the boosting engine (once; about half a minute).", file=sys.stderr)

    def on_end(self, compilation: Any) -> None:
        """Required by `event.Listener`."""


event.register("numba:compile", _CompilationListener())
