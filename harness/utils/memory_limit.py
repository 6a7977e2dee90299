"""The memory that this process may use: the machine's, its cgroups' and its address space's."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

PROCESS_CGROUP_PATH = Path("/proc/self/cgroup")
CGROUP_ROOT = Path("/sys/fs/cgroup")


def get_memory_limit() -> int:
    """Return the bytes that this process could still allocate if no other process used memory."""
    process = psutil.Process()
    usage = process.memory_info()
    limit = min([psutil.virtual_memory().total, *_iterate_cgroup_limits()]) - usage.rss
    if sys.platform == "linux":
        address_space_limit, _ = process.rlimit(psutil.RLIMIT_AS)
        if address_space_limit != psutil.RLIM_INFINITY:
            limit = min(limit, address_space_limit - usage.vms)
    return max(limit, 0)


def _iterate_cgroup_limits() -> Iterator[int]:
    """Yield the memory limit of this process's cgroup and of each ancestor that has one."""
    try:
        memberships = PROCESS_CGROUP_PATH.read_text().splitlines()
    except OSError:
        return
    for membership in memberships:
        _, controllers, cgroup = membership.split(":", 2)
        if not controllers:  # cgroup v2
            root, file_name = CGROUP_ROOT, "memory.max"
        elif "memory" in controllers.split(","):
            root, file_name = CGROUP_ROOT / "memory", "memory.limit_in_bytes"
        else:
            continue
        relative_path = Path(cgroup.lstrip("/"))
        for directory in (relative_path, *relative_path.parents):
            with suppress(OSError, ValueError):  # the file is missing, or contains "max"
                yield int((root / directory / file_name).read_text())
