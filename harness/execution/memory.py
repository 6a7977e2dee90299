"""Measurement of a process's peak memory use."""

import ctypes
import sys
import threading
from contextlib import suppress
from typing import Self

import psutil

SAMPLING_INTERVAL_SECONDS = 0.02


class PeakMemory:
    """A context manager that samples the resident set size, which includes native allocations.

    `peak_bytes` is the largest increase over the size at the start of the `with` block.
    """

    def __enter__(self) -> Self:
        _release_free_memory()
        self.peak_bytes = 0
        self._process = psutil.Process()
        self._baseline_bytes = self._process.memory_info().rss
        self._stop_event = threading.Event()
        self._sampler_thread = threading.Thread(target=self._sample_until_stopped, daemon=True)
        self._sampler_thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop_event.set()
        self._sampler_thread.join()
        self._update_peak()

    def _sample_until_stopped(self) -> None:
        while not self._stop_event.wait(SAMPLING_INTERVAL_SECONDS):
            self._update_peak()

    def _update_peak(self) -> None:
        increase_bytes = self._process.memory_info().rss - self._baseline_bytes
        self.peak_bytes = max(self.peak_bytes, increase_bytes)


def _release_free_memory() -> None:
    """Return free heap pages to the system. Reusing them would not increase the resident size."""
    if sys.platform == "linux":
        with suppress(AttributeError):  # only glibc has malloc_trim
            ctypes.CDLL(None).malloc_trim(0)
