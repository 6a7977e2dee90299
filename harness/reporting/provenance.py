"""The command, date, hardware and software of a run, without host names, user names or paths."""

import platform
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from typing import Self

import psutil

from harness.config import FrozenModel
from harness.reporting.document import Span, Table, Text
from harness.reporting.formatting import format_count

RECORDED_PACKAGES = ("numpy", "numba", "pandas", "scipy", "optuna")
# Suffix of an override's key -> the placeholder that replaces the override's value.
REDACTION_PLACEHOLDERS = {"_dir": "DIR", ".files": "FILES", ".address": "ADDRESS"}


class Provenance(FrozenModel):
    """How a run was produced. The field names are keys of run.json."""

    command: str
    date: str  # ISO 8601, in UTC
    machine: str
    software: dict[str, str]  # name -> version

    @classmethod
    def capture(cls, command: Sequence[str]) -> Self:
        """Return the provenance of this process, with paths and addresses in `command` redacted."""
        memory_gibibytes = psutil.virtual_memory().total / 2**30
        cpus = format_count(psutil.cpu_count() or 1, "logical CPU")
        return cls(
            command=" ".join(map(_redact_argument, command)),
            date=datetime.now(UTC).date().isoformat(),
            machine=f"{_get_cpu_name()}, {cpus}, {memory_gibibytes:.0f} GiB, {platform.system()}",
            software={"Python": platform.python_version()}
            | {package: metadata.version(package) for package in RECORDED_PACKAGES},
        )

    def build_table(self, library_versions: Iterable[Mapping[str, str]], threads: int) -> Table:
        """Return the provenance table, with each distinct entry of `library_versions` once."""
        libraries = sorted({item for versions in library_versions for item in versions.items()})
        rows: list[list[Text]] = [
            ["Command", Span(self.command, "code")],
            ["Date (UTC)", self.date],
            ["Machine", f"{self.machine}; {format_count(threads, 'thread')} per fit"],
            ["Models", _format_versions(libraries) or "none"],
            ["Software", _format_versions(self.software.items())],
        ]
        caption = "Provenance of this report. The version of our engine is a hash of its source."
        return Table("provenance", caption, ["Item", "Value"], rows, widths=[0, 1])


def _format_versions(versions: Iterable[tuple[str, str]]) -> str:
    return ", ".join(f"{name} {version}" for name, version in versions)


def _redact_argument(argument: str) -> str:
    """Replace the value of a `key=value` argument by a placeholder if it is a path or address."""
    key, separator, _ = argument.partition("=")
    for suffix, placeholder in REDACTION_PLACEHOLDERS.items():
        if separator and key.endswith(suffix):
            return f"{key}={placeholder}"
    return argument


def _get_cpu_name() -> str:
    with suppress(OSError):
        for line in Path("/proc/cpuinfo").read_text().splitlines():
            if line.startswith("model name"):
                return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()
