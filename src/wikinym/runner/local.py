"""Worker processes on this machine.

loky starts them afresh without running the caller's main module, so they work from a notebook or an unguarded script
on every system.
"""

import contextlib
import gc
import importlib
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future, wait
from typing import Any

import psutil
from loky import ProcessPoolExecutor

from wikinym.errors import WikinymError

# The workers already fill the cores. Arrow and LightGBM follow the first of these.
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
# loky takes the pages of a mapped index for a leak, and would restart the worker again and again.
NO_RECYCLING = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e18"}
# Has glibc keep the memory that one task frees for the next, in place of getting it zeroed from the system again.
KEPT_MEMORY = {
    "MALLOC_MMAP_THRESHOLD_": str(2**25),
    "MALLOC_TRIM_THRESHOLD_": str(2**27),
    "ARROW_DEFAULT_MEMORY_POOL": "system",
}
WATCH_SECONDS = 0.2
WORKER_DIED = (
    "A worker process died. Most often the system has killed it for lack of memory: "
    "run again with fewer workers or more memory."
)


class LocalPool:
    def __init__(self, size: int, modules: tuple[str, ...]) -> None:
        self.size = size
        self._executor = ProcessPoolExecutor(
            size,
            initializer=_prepare_worker,
            initargs=(os.getpid(), modules),
            env=ONE_THREAD | NO_RECYCLING | KEPT_MEMORY,
        )
        with _interrupts_ignored():
            # The first task, however empty, starts all the processes.
            self._executor.submit(int)
        self._processes = list(self._executor._processes.values())
        # With only the workers holding this end, a result that is cut short ends when they do.
        self._executor._result_queue._writer.close()

    def submit(self, call: Callable[[], object]) -> Future[Any]:
        try:
            return self._executor.submit(call)
        except BrokenExecutor as error:
            raise WikinymError(WORKER_DIED) from error

    def result(self, future: Future[Any]) -> Any:
        # loky itself waits for ever on a worker that died halfway through sending a result.
        while not wait([future], WATCH_SECONDS).done:
            if not all(process.is_alive() for process in self._processes):
                raise WikinymError(WORKER_DIED)
        try:
            return future.result()
        except BrokenExecutor as error:
            raise WikinymError(WORKER_DIED) from error

    def close(self) -> None:
        for process in self._processes:
            with contextlib.suppress(psutil.NoSuchProcess):
                if process.is_alive():
                    psutil.Process(process.pid).kill()
        self._executor.shutdown()


@contextlib.contextmanager
def _interrupts_ignored() -> Iterator[None]:
    """Processes started meanwhile inherit this, so Ctrl-C does not break into their imports with a traceback."""
    handler = signal.getsignal(signal.SIGINT) if threading.current_thread() is threading.main_thread() else None
    if handler is not None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        if handler is not None:
            signal.signal(signal.SIGINT, handler)


def _prepare_worker(parent: int, modules: tuple[str, ...]) -> None:
    # Ctrl-C reaches the whole process group. The parent alone answers it, by stopping the workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()
    for module in modules:
        importlib.import_module(module)
    # Tasks make millions of short-lived objects, and next to no cycles.
    gc.freeze()
    gc.set_threshold(200_000)


def _exit_with(parent: int) -> None:
    """End this worker when its parent is gone, however that ended."""
    with contextlib.suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(WATCH_SECONDS)
    os._exit(1)
