"""The paper's published results, from conf/published/results.yaml."""

from typing import Literal

from harness.config.published import load_published_data
from harness.models.registry import LIGHTGBM, XGBOOST

type LossName = Literal["logloss", "zero_one"]

PUBLISHED_RESULTS = load_published_data("results")
PAPER_DATASETS: list[str] = PUBLISHED_RESULTS["datasets"]
PAPER_PROTOCOL: dict[str, int] = PUBLISHED_RESULTS["protocol"]
KDD_2009_DATASETS: list[str] = PUBLISHED_RESULTS["one_table"]  # they share one feature table
BASELINES = (LIGHTGBM, XGBOOST)  # the libraries that the paper compares CatBoost with


def get_published_values(table: str, dataset_name: str, column: str) -> dict[LossName, float]:
    """Return one cell of a published table by loss name; empty if the paper has no such cell."""
    cell = PUBLISHED_RESULTS[table].get(dataset_name, {}).get(column)
    if cell is None:
        return {}
    logloss, zero_one = cell
    return {"logloss": logloss, "zero_one": zero_one}
