from harness.reporting.provenance import Provenance


def test_paths_and_addresses_are_redacted_from_command():
    private_overrides = [
        "data_dir=/secret",
        "dataset.x.files=[/secret/a]",
        "executor.address=tcp://secret:1",
    ]
    command = Provenance.capture(["harness", "run", "seeds=2", *private_overrides]).command
    assert "seeds=2" in command
    assert "secret" not in command
