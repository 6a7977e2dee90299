"""Load a user's table that a dataset YAML file describes, for the paper's experiments."""

from dataclasses import replace

from harness.config import Config
from harness.datasets.dataset import Dataset
from harness.datasets.splitting import TEST_FRACTION, make_stratified_split
from harness.datasets.user_table.loading import load_table
from harness.errors import HarnessError
from harness.tabular.options import TableOptions


def load_configured_table(name: str, config: Config) -> Dataset:
    """Read dataset `name` as `harness compare` does, and give it one seeded, stratified split.

    Warnings from reading the table become the dataset's caveat.
    """
    spec = config.dataset[name]
    if len(spec.files) != 1:
        raise HarnessError(f"The YAML file of {spec.label} must name one table: files: [PATH].")
    [file] = spec.files
    paths = [directory / file for directory in (config.data_dir, config.config_dir) if directory]
    path = next((path for path in paths if path.exists()), paths[-1] if paths else file)
    options = TableOptions(
        target=spec.target,
        task="binary",
        positive=spec.positive or None,
        number=spec.numeric or (),
        category=spec.categorical,
        ignore=spec.drop,
        missing=[token for token in spec.missing if token],
    )
    table = load_table(str(path), options, n_splits=1, config=config)
    warnings = [diagnostic.text for diagnostic in table.diagnostics if diagnostic.is_warning]
    return replace(
        table.dataset,
        name=name,
        label=spec.label,
        splits=(make_stratified_split(table.dataset.target, TEST_FRACTION, spec.split_seed),),
        split_label="seeded",
        caveat=" ".join(warnings).rstrip("."),
    )
