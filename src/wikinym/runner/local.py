"""Worker processes on this machine.

loky starts them afresh without running the caller's main module, so they work from a notebook or an unguarded script
on every system. Each has a pipe of its own. A queue that all share would need semaphores, and so /dev/shm, and it
hangs when a worker dies halfway through a result.
"""

import contextlib
import os
import pickle
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from multiprocessing import Pipe
from queue import SimpleQueue
from typing import Any

import cloudpickle
import psutil
from loky.backend import get_context

from wikinym.errors import WikinymError
from wikinym.runner.worker import serve

# The workers already fill the cores. Arrow and LightGBM follow the first of these.
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
# Has glibc keep the memory that one task frees for the next, in place of getting it zeroed from the system again.
KEPT_MEMORY = {
    "MALLOC_MMAP_THRESHOLD_": str(2**25),
    "MALLOC_TRIM_THRESHOLD_": str(2**27),
    "ARROW_DEFAULT_MEMORY_POOL": "system",
}
_EXIT_SECONDS = 5
_CRASH = "That is a fault of wikinym or of a library. Please report it, with any lines above."
_CAUSES_OF_DEATH = {
    "SIGKILL": "Most often the system has killed it for lack of memory: run again with fewer workers or more memory.",
    "SIGBUS": "A file that it had mapped was cut short, or its disk failed or filled up.",
    "SIGXCPU": "It has used all the CPU time that `ulimit -t` allows.",
    "SIGTERM": "Another program has stopped it.",
    **dict.fromkeys(("SIGSEGV", "SIGABRT", "SIGILL", "SIGFPE"), _CRASH),
}


class WorkerTraceback(Exception):
    """Stands as the cause of a task's error, to show where in the worker that was raised."""


class LocalPool:
    """A thread for each worker sends it a task and waits for the answer."""

    def __init__(self, size: int, modules: tuple[str, ...]) -> None:
        self.size = size
        self._threads = ThreadPoolExecutor(size, "wikinym-worker")
        self._workers: list[_Worker] = []
        self._idle: SimpleQueue[_Worker] = SimpleQueue()
        try:
            with _interrupts_ignored():
                for _ in range(size):
                    self._workers.append(_Worker(modules))
                    self._idle.put(self._workers[-1])
        except BaseException:
            self.close()
            raise

    def submit(self, call: Callable[[], object]) -> Future[bytes]:
        return self._threads.submit(self._ask_a_worker, cloudpickle.dumps(call))

    def result(self, future: Future[bytes]) -> Any:
        outcome, traceback = pickle.loads(future.result())
        if traceback is not None:
            raise outcome from WorkerTraceback(traceback)
        return outcome

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.kill()
        self._threads.shutdown()
        for worker in self._workers:
            worker.close()

    def _ask_a_worker(self, task: bytes) -> bytes:
        worker = self._idle.get()
        try:
            return worker.ask(task)
        finally:
            self._idle.put(worker)


class _Worker:
    def __init__(self, modules: tuple[str, ...]) -> None:
        self._pipe, far_end = Pipe()
        with far_end:
            self._process = get_context("loky").Process(
                target=serve, args=(far_end, os.getpid(), modules), env=ONE_THREAD | KEPT_MEMORY, daemon=True
            )
            self._process.start()

    def ask(self, task: bytes) -> bytes:
        try:
            self._pipe.send_bytes(task)
            return self._pipe.recv_bytes()
        except (EOFError, OSError) as error:
            self._process.join(_EXIT_SECONDS)
            if self._process.exitcode is None:
                self.kill()  # its pipe is left in the middle of a message
                raise
            raise WikinymError(_death_notice(self._process.exitcode)) from error

    def kill(self) -> None:
        with contextlib.suppress(psutil.NoSuchProcess):
            if self._process.is_alive():
                psutil.Process(self._process.pid).kill()

    def close(self) -> None:
        self._process.join()
        self._pipe.close()


def _death_notice(exit_code: int) -> str:
    name = next((each.name for each in signal.Signals if each == -exit_code), None)
    if name is None:
        return f"A worker process died with the exit status {exit_code}. Any lines above are its last."
    return f"A worker process died of {name}. {_CAUSES_OF_DEATH.get(name, '')}".rstrip()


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
