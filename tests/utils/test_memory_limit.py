import psutil
import pytest

from harness.utils import memory_limit

V1_FILE = "memory.limit_in_bytes"


@pytest.mark.parametrize(
    ("membership", "limit_path", "unlimited_path"),
    [
        ("0::/jobs/a/step", "jobs/a/step/memory.max", "jobs/memory.max"),
        ("0::/jobs/a/step", "jobs/memory.max", "jobs/a/step/memory.max"),
        ("0::/outside/the/namespace", "memory.max", "other/memory.max"),
        ("5:cpu:/\n4:memory:/jobs/a", f"memory/jobs/{V1_FILE}", f"memory/{V1_FILE}"),
    ],
)
def test_limit_of_any_ancestor_cgroup_applies(
    tmp_path, monkeypatch, membership, limit_path, unlimited_path
):
    headroom = 2**27
    limit = psutil.Process().memory_info().rss + headroom
    for path, text in {"cgroup": membership, limit_path: limit, unlimited_path: "max"}.items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(f"{text}\n")
    monkeypatch.setattr(memory_limit, "CGROUP_ROOT", tmp_path)
    monkeypatch.setattr(memory_limit, "PROCESS_CGROUP_PATH", tmp_path / "cgroup")
    assert memory_limit.get_memory_limit() == pytest.approx(headroom, rel=0.2)
