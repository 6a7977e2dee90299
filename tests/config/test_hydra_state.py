import hydra
from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra
from hydra.core.utils import JobRuntime

from harness.config import load_config


def test_callers_hydra_state_is_neither_used_nor_changed(tmp_path, monkeypatch):
    expected = load_config()
    assert not GlobalHydra.instance().is_initialized()
    (tmp_path / "application.yaml").write_text("rate: 3")
    store = ConfigStore.instance()
    monkeypatch.setattr(store, "repo", dict(store.repo))
    store.store("config", {"rate": 1})
    store.store("ours", {"depth": 1}, group="model")
    with hydra.initialize_config_dir(str(tmp_path), job_name="caller", version_base="1.2"):
        instance = GlobalHydra.instance().hydra
        assert load_config() == expected
        assert GlobalHydra.instance().hydra is instance
        assert (JobRuntime().get("name"), str(hydra.version.getbase())) == ("caller", "1.2")
        assert (hydra.compose("application").rate, hydra.compose("config").rate) == (3, 1)
