"""The entry point of a worker process: requests arrive on stdin, and responses leave on stdout."""

import os
import pickle
import signal
import sys
import threading
from contextlib import suppress
from queue import SimpleQueue
from typing import BinaryIO

from harness.execution.executors.messages import (
    FitRequest,
    SetDatasetRequest,
    WarmUpRequest,
    WorkerRequest,
    receive_payload,
    send_message,
)

STDIN_FD, STDOUT_FD, STDERR_FD = 0, 1, 2


def main() -> None:
    request_stream = os.fdopen(os.dup(STDIN_FD), "rb")
    response_stream = os.fdopen(os.dup(STDOUT_FD), "wb")
    # Redirect the standard streams, so that a library's I/O cannot corrupt the messages.
    os.dup2(os.open(os.devnull, os.O_RDONLY), STDIN_FD)
    os.dup2(STDERR_FD, STDOUT_FD)
    payloads: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_read_requests, args=(request_stream, payloads), daemon=True).start()

    # This import is slow, so it follows the start of the thread that detects the parent's exit.
    from harness.execution.fitting import try_run_fit, try_warm_up_library

    dataset = None
    while True:
        request: WorkerRequest = pickle.loads(payloads.get())
        match request:
            case WarmUpRequest(estimator_config):
                send_message(response_stream, try_warm_up_library(estimator_config))
            case SetDatasetRequest():
                dataset = request.dataset
                send_message(response_stream, None)
            case FitRequest(fit_spec):
                assert dataset is not None, "a SetDatasetRequest must precede the first FitRequest"
                send_message(response_stream, try_run_fit(dataset, fit_spec))


def _read_requests(request_stream: BinaryIO, payloads: SimpleQueue[bytes]) -> None:
    """Queue the requests until the pipe closes, then kill this process, even during a fit.

    The pipe closes whenever the parent exits, including on SIGKILL.
    """
    with suppress(EOFError):
        while True:
            payloads.put(receive_payload(request_stream))
    if sys.platform != "win32":
        os.killpg(os.getpid(), signal.SIGKILL)  # includes any processes that an estimator started
    os._exit(0)


if __name__ == "__main__":
    main()
