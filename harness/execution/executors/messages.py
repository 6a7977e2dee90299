"""The messages between a pool and its worker processes: length-prefixed pickles on a pipe."""

import pickle
from dataclasses import dataclass
from typing import TYPE_CHECKING, BinaryIO

if TYPE_CHECKING:  # a worker must start to read its pipe before any slow import
    from harness.datasets.dataset import Dataset
    from harness.execution.fit_spec import FitSpec
    from harness.models.estimator_config import EstimatorConfig

LENGTH_PREFIX_BYTES = 8


@dataclass(frozen=True)
class WarmUpRequest:
    """Import and compile a library. The response is a `FitFailure` or None."""

    estimator_config: EstimatorConfig


@dataclass(frozen=True)
class SetDatasetRequest:
    """Use `dataset` for all following fits. The response is None."""

    dataset: Dataset


@dataclass(frozen=True)
class FitRequest:
    """Run a fit on the current dataset. The response is a `FitOutcome`."""

    fit_spec: FitSpec


type WorkerRequest = WarmUpRequest | SetDatasetRequest | FitRequest


def send_message(stream: BinaryIO, message: object) -> None:
    """Pickle `message`, and write it to `stream` after its length."""
    payload = pickle.dumps(message, protocol=pickle.HIGHEST_PROTOCOL)
    stream.write(len(payload).to_bytes(LENGTH_PREFIX_BYTES))
    stream.write(payload)
    stream.flush()


def receive_payload(stream: BinaryIO) -> bytes:
    """Return the next message, still pickled. Raise `EOFError` if the peer has closed the pipe."""
    length = int.from_bytes(stream.read(LENGTH_PREFIX_BYTES))
    payload = stream.read(length)
    if not payload or len(payload) < length:
        raise EOFError
    return payload
