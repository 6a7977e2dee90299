"""Load the datasets that a configuration selects, each with its train/test split."""

from typing import NamedTuple

import numpy as np

from harness.config import Config
from harness.datasets.authors_split import AuthorsSplitError, load_authors_split
from harness.datasets.dataset import Dataset, Split
from harness.datasets.download import Downloader
from harness.datasets.sources import DatasetUnavailableError, fetch_table
from harness.datasets.splitting import TEST_FRACTION, make_sequential_split, make_stratified_split
from harness.datasets.user_table.configured import load_configured_table
from harness.errors import HarnessError


class LoadedDatasets(NamedTuple):
    """The result of `load_datasets`."""

    datasets: list[Dataset]
    unavailable: dict[str, str]  # dataset name -> the cause, and instructions to obtain it


class _SelectedSplit(NamedTuple):
    split: Split
    label: str
    caveat: str = ""  # set if a seeded split replaces the authors' split


def load_datasets(config: Config) -> LoadedDatasets:
    """Load `config.datasets`, or `config.default_datasets` if that is None.

    An unavailable dataset raises DatasetUnavailableError if it is in `config.datasets`. An
    unavailable default dataset is listed in the result, and its substitute, if any, is loaded.
    """
    downloader = Downloader(config.download, config.offline)
    datasets: dict[str, Dataset] = {}
    unavailable = {}
    for name in dict.fromkeys(config.datasets or config.default_datasets):
        original_name = config.dataset[name].substitute_for
        if config.datasets is None and original_name in datasets:
            continue
        try:
            datasets[name] = _load_dataset(name, config, downloader)
        except DatasetUnavailableError as error:
            if config.datasets is not None:
                raise
            if original_name is None:
                unavailable[name] = str(error)
    return LoadedDatasets(list(datasets.values()), unavailable)


def _load_dataset(name: str, config: Config, downloader: Downloader) -> Dataset:
    if config.dataset[name].reader == "auto":
        return load_configured_table(name, config)
    table = fetch_table(name, config, downloader)
    selected = _select_split(name, table.labels, config, downloader)
    return Dataset(
        name=name,
        label=config.dataset[name].label,
        features=table.features,
        target=table.labels,
        splits=(selected.split,),
        source=table.source,
        split_label=selected.label,
        caveat=selected.caveat,
    )


def _select_split(
    name: str, labels: np.ndarray, config: Config, downloader: Downloader
) -> _SelectedSplit:
    """Return the split that the dataset's `split` option selects, or else a seeded split."""
    spec = config.dataset[name]
    if spec.split == "uci":
        if spec.uci_train_rows is None:
            raise HarnessError(f"{spec.label} has no UCI split. Set split to seeded or authors.")
        return _SelectedSplit(make_sequential_split(len(labels), spec.uci_train_rows), "UCI's")
    caveat = ""
    if spec.split == "authors":
        try:
            split = load_authors_split(name, labels, config, downloader)
        except AuthorsSplitError as error:
            caveat = f"a seeded split replaces the authors' test rows: {error}"
        else:
            return _SelectedSplit(split, "the authors'")
    elif spec.authors_split:
        caveat = "a seeded split replaces the authors' test rows, as configured"
    split = make_stratified_split(labels, TEST_FRACTION, spec.split_seed)
    return _SelectedSplit(split, "seeded", caveat)
