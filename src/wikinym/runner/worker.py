"""What runs in a local worker process."""

import contextlib
import faulthandler
import gc
import importlib
import os
import pickle
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from multiprocessing.connection import Connection

import cloudpickle
import psutil

_WATCH_SECONDS = 0.2
# On Windows the parent cannot move or remove a file that is still mapped here.
_MAPS_LOCK_FILES = sys.platform == "win32"


def serve(pipe: Connection, parent: int, modules: tuple[str, ...]) -> None:
    """Answer each pickled call with a pickled pair: its result and None, or its error and the traceback."""
    _prepare(parent, modules)
    # A call lives until the next has ended, so the arrays that both use stay mapped, with their pages.
    calls: list[Callable[[], object]] = []
    with contextlib.suppress(EOFError, ConnectionError):
        while True:
            task = pipe.recv_bytes()
            try:
                calls.append(pickle.loads(task))
                answer = cloudpickle.dumps((calls[-1](), None))
            except BaseException as error:  # noqa: BLE001
                answer = _pickled_failure(error)
            del calls[:-1]
            if _MAPS_LOCK_FILES:
                calls.clear()
                gc.collect()
            pipe.send_bytes(answer)
            del task, answer


def _pickled_failure(error: BaseException) -> bytes:
    lines = "".join(traceback.format_exception(error))
    try:
        answer: bytes = cloudpickle.dumps((error, lines))
        pickle.loads(answer)
    except Exception:  # noqa: BLE001
        return pickle.dumps((RuntimeError(f"{type(error).__name__}: {error}"), lines))
    return answer


def _prepare(parent: int, modules: tuple[str, ...]) -> None:
    # Ctrl-C reaches the whole process group. The parent alone answers it, by stopping the workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.stderr:
        faulthandler.enable()
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()
    for module in modules:
        # The first task that needs the module fails in the same way, and its error reaches the caller.
        with contextlib.suppress(Exception):
            importlib.import_module(module)
    # Tasks make millions of short-lived objects, and next to no cycles.
    gc.freeze()
    gc.set_threshold(200_000)


def _exit_with(parent: int) -> None:
    """End this worker when its parent is gone, however that ended."""
    with contextlib.suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(_WATCH_SECONDS)
    os._exit(1)
