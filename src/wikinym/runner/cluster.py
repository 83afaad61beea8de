"""Workers of a Dask cluster. They need the same wikinym, and the same files at the same absolute paths."""

import logging
import time
import uuid
from collections.abc import Callable
from concurrent.futures import CancelledError
from typing import Any

from wikinym.errors import WikinymError, import_extra

# Long enough for a scheduler's first workers to come up. Dask's own setting limits the wait for the scheduler.
FIRST_WORKER_SECONDS = 300
RECOUNT_SECONDS = 5


class ClusterPool:
    """Dask runs a task again when its worker dies, so a task must be safe to repeat."""

    def __init__(self, address: str) -> None:
        self._distributed = import_extra("distributed", "cluster")
        self._address = address
        try:
            # The client itself takes a minute to give up on an address that it cannot parse.
            self._distributed.comm.get_address_host_port(address)
        except (ValueError, NotImplementedError) as error:
            raise WikinymError(f"{address!r} is not a scheduler's address, such as tcp://host:8786.") from error
        try:
            self._client = self._distributed.Client(address, set_as_default=False)
        except (OSError, TypeError) as error:
            raise WikinymError(f"No Dask scheduler answers at {address}: {error}") from error
        try:
            self._client.wait_for_workers(1, timeout=FIRST_WORKER_SECONDS)
        except TimeoutError as error:
            self.close()
            raise WikinymError(f"The Dask scheduler at {address} has no workers.") from error
        self._count_threads()

    @property
    def size(self) -> int:
        """Follows a cluster that grows or shrinks during the job."""
        if time.monotonic() - self._counted_at > RECOUNT_SECONDS:
            self._count_threads()
        return self._threads

    def submit(self, call: Callable[[], object]) -> Any:
        self._check_connection()
        return self._client.submit(call, key=f"wikinym-{uuid.uuid4().hex}")

    def result(self, future: Any) -> Any:
        try:
            return future.result()
        except self._distributed.KilledWorker as error:
            raise WikinymError(
                f"One task ended several workers of the cluster at {self._address}, most likely for lack of memory."
            ) from error
        except CancelledError as error:
            raise WikinymError(f"The Dask scheduler at {self._address} dropped the job: {error}") from error

    def close(self) -> None:
        # After a lost connection, which has been reported, Dask would log its attempts to reconnect as tracebacks.
        with self._distributed.utils.silence_logging_cmgr(logging.CRITICAL):
            self._client.close()

    def _count_threads(self) -> None:
        self._check_connection()
        self._threads: int = max(1, sum(self._client.nthreads().values()))
        self._counted_at = time.monotonic()

    def _check_connection(self) -> None:
        if self._client.status != "running":
            raise WikinymError(f"The connection to the Dask scheduler at {self._address} was lost.")
