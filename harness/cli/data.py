"""`harness data`: load the selected datasets, and print their sizes and sources."""

from argparse import Namespace

from harness.config import load_config
from harness.datasets.loading import load_datasets
from harness.paper.article.datasets_table import build_datasets_table
from harness.reporting.terminal import create_console, print_table, print_text


def handle_data(arguments: Namespace, argv: list[str]) -> int:
    config = load_config(arguments.overrides)
    loaded = load_datasets(config)
    download_instructions = {
        config.dataset[name].label: text for name, text in loaded.unavailable.items()
    }
    table = build_datasets_table(
        [dataset.info for dataset in loaded.datasets], download_instructions
    )
    console = create_console()
    print_table(console, table)
    if config.datasets is None:
        listed_names = {dataset.name for dataset in loaded.datasets} | loaded.unavailable.keys()
        if other_names := [name for name in config.dataset if name not in listed_names]:
            command = f"harness data datasets=[{','.join(other_names)}]"
            print_text(console, f"To download or validate the other datasets: {command}")
    return 0
