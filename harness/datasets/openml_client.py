"""Download one OpenML dataset into DIRECTORY. Arguments: SERVER DATASET_ID DIRECTORY.

DIRECTORY/description.json receives the dataset's metadata and the path of its Parquet or ARFF file.
This script runs in a subprocess, because the `openml` package has no timeouts, creates directories
on import, and deletes its cache when a request fails.
"""

import json
import sys
from pathlib import Path


def save_dataset(server: str, dataset_id: str, directory: str) -> None:
    import openml

    openml.config.server = server
    openml.config.set_retry_policy("human", n_retries=2)
    # `get_data` is not called: it fails on dates and on sparse ARFF with a nominal attribute.
    dataset = openml.datasets.get_dataset(int(dataset_id), download_data=True)
    flagged_names = [dataset.row_id_attribute, *(dataset.ignore_attribute or [])]
    description = {
        "path": str(dataset.parquet_file or dataset.data_file),
        "name": dataset.name,
        "target": dataset.default_target_attribute,
        # Some descriptions list several names in one element, as in "a","b".
        "non_features": [
            name.strip("\"' ") for names in flagged_names if names for name in names.split(",")
        ],
    }
    (Path(directory) / "description.json").write_text(json.dumps(description))


if __name__ == "__main__":
    save_dataset(*sys.argv[1:])
