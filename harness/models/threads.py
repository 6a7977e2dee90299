"""The size of the native thread pools (OpenMP and BLAS) during a fit or a prediction."""

from contextlib import AbstractContextManager
from functools import cache

from threadpoolctl import ThreadpoolController


def limit_threads(module_name: str, thread_count: int) -> AbstractContextManager[object]:
    """Give `thread_count` threads to each pool that the imported module `module_name` can use.

    This also raises a lower limit, such as one from OMP_NUM_THREADS.
    """
    return _get_controller(module_name).limit(limits=thread_count)


@cache
def _get_controller(module_name: str) -> ThreadpoolController:
    """Cached per module, because scanning the shared libraries takes longer than a prediction."""
    return ThreadpoolController()
