"""Load the test indices that the paper's authors published, and verify a table's row order."""

from pathlib import Path

import numpy as np

from harness.config import Config
from harness.datasets.dataset import Split, hash_integers
from harness.datasets.download import Downloader, DownloadError
from harness.datasets.splitting import make_split_from_test_rows
from harness.utils.files import write_output_file

# The published splits are stratified: in the original row order, the number of positive test rows
# is proportional up to this rounding error. It verifies the order if there is no `labels_digest`.
STRATIFICATION_TOLERANCE = 2


class AuthorsSplitError(Exception):
    """The authors' test indices are unavailable, or do not match the table's row order."""


def load_authors_split(
    name: str, labels: np.ndarray, config: Config, downloader: Downloader
) -> Split:
    """Return the authors' split of dataset `name`, or raise AuthorsSplitError."""
    spec = config.dataset[name]
    test_rows = _load_test_indices(name, config, downloader)
    test_rows = test_rows[test_rows < len(labels)]  # the table may be a prefix of the original
    if spec.labels_digest:
        has_original_order = hash_integers(labels) == spec.labels_digest
    else:
        deviation = abs(labels[test_rows].sum() - labels.mean() * len(test_rows))
        has_original_order = deviation <= STRATIFICATION_TOLERANCE
    if not has_original_order:
        raise AuthorsSplitError("the row order of this copy differs from the original")
    return make_split_from_test_rows(len(labels), test_rows)


def _load_test_indices(name: str, config: Config, downloader: Downloader) -> np.ndarray:
    """Return the sorted test indices from the cache, `data_dir` or the authors' repository."""
    split_spec = config.dataset[name].authors_split
    if split_spec is None:
        raise AuthorsSplitError("none was published")
    relative_path = Path("splits") / f"{split_spec.name or name}_test_idx.txt"
    cache_path = config.dataset_cache_dir / relative_path
    local_paths = [cache_path, config.data_dir / relative_path] if config.data_dir else [cache_path]
    local_failure = f"{relative_path.as_posix()} is not in data_dir"
    for path in local_paths:
        if path.is_file():
            indices = _verify_and_cache_indices(path.read_bytes(), split_spec.digest, cache_path)
            if indices is not None:
                return indices
            local_failure = f"{relative_path.as_posix()} is corrupt"
    try:
        content = downloader.download_authors_file(split_spec.path)
    except DownloadError as error:
        raise AuthorsSplitError(f"{local_failure}, and {error}") from error
    indices = _verify_and_cache_indices(content, split_spec.digest, cache_path)
    if indices is None:
        raise AuthorsSplitError("the downloaded indices do not match the expected digest")
    return indices


def _verify_and_cache_indices(
    content: bytes, expected_digest: str, cache_path: Path
) -> np.ndarray | None:
    """Return the sorted indices in `content` and cache them, or None if they are invalid."""
    try:
        indices = np.sort(np.array(content.decode("utf-8-sig").split(), dtype=np.int64))
    except ValueError, OverflowError:
        return None
    if hash_integers(indices) != expected_digest:
        return None
    if not cache_path.is_file() or cache_path.read_bytes() != content:
        write_output_file(cache_path, content)
    return indices
