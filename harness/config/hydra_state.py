"""Isolation of Hydra's global state, which an application that embeds the harness also uses."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra
from hydra.core.plugins import Plugins
from hydra.core.singleton import Singleton
from hydra.core.utils import JobRuntime
from hydra.version import VersionBase
from omegaconf.basecontainer import BaseContainer

_HYDRA_STORE_ENTRIES = ("hydra", "_dummy_empty_config_.yaml")
_lock = threading.Lock()


@contextmanager
def isolate_hydra_state() -> Iterator[None]:
    """Hide the caller's Hydra instance, job name and structured configs, then restore them.

    `Singleton.get_state` is unsuitable: it would replace the caller's objects with copies.
    """
    with _lock:
        Plugins.instance()  # discovery registers Hydra's own configs, once per process
        store = ConfigStore.instance()
        instances, resolvers = dict(Singleton._instances), dict(BaseContainer._resolvers)
        store_entries = store.repo
        try:
            for singleton_type in (GlobalHydra, JobRuntime, VersionBase):
                Singleton._instances.pop(singleton_type, None)
            store.repo = {
                name: entry for name, entry in store_entries.items() if name in _HYDRA_STORE_ENTRIES
            }
            yield
        finally:
            store.repo = store_entries
            Singleton._instances = instances
            BaseContainer._resolvers = resolvers
