import pytest


@pytest.fixture
def csv_path(tmp_path):
    """The path of a CSV file that does not exist yet."""
    return tmp_path / "table.csv"
