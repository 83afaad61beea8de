"""The one translation of what the system and the libraries raise into a message that names the cause."""

import errno
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from wikinym.errors import WikinymError

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_NOT_ALLOWED = (errno.EACCES, errno.EROFS)
# The hidden folders in which outputs are made. Their names would mean nothing to the user.
_WORK_FOLDER = re.compile(r"\..+\.(building|partial)")
# DuckDB gives no error number, but it quotes the system's words for one.
_QUOTED = (*_NO_ROOM, errno.EMFILE, errno.ENFILE, errno.ENOMEM)
# Nor does NumPy, when only a part of an array could be written.
_SHORT_WRITE = re.compile(r"\d+ requested and \d+ written")
# Windows' numbers for a file that another program has open, locked or mapped.
_IN_USE = (32, 33, 1224)
_OPENMP = re.compile(r"\b(lib[gi]?omp|vcomp)\d*\.(so|dylib|dll)", re.IGNORECASE)
_INSTALL_OPENMP = {
    "darwin": "brew install libomp",
    "win32": "winget install Microsoft.VCRedist.2015+.x64",
}.get(sys.platform, "apt install libgomp1 (on Fedora, dnf install libgomp)")


@contextmanager
def explained(place: object = None) -> Iterator[None]:
    """Raise a `WikinymError` for a failure that is no fault of the code. `place` is what is being written."""
    try:
        yield
    except (WikinymError, BrokenPipeError):
        raise
    except Exception as error:
        if message := explain(error, place):
            raise WikinymError(message) from error
        raise


def explain(error: BaseException, place: object = None) -> str | None:
    """What to tell the user, or None if this looks like a bug, whose traceback is wanted."""
    if isinstance(error, WikinymError):
        return str(error)
    # DuckDB's errors come as OSError too, when they pass through a stream of Arrow batches.
    is_from_database = type(error).__module__.lstrip("_").startswith("duckdb")
    if not (is_from_database or isinstance(error, OSError | MemoryError | ImportError | RuntimeError)):
        return None
    words = str(error).strip().partition("\n")[0]
    number = getattr(error, "errno", None) or next((code for code in _QUOTED if os.strerror(code) in words), None)
    file = getattr(error, "filename", None)

    if number in _NO_ROOM or "max_temp_directory_size" in str(error) or _SHORT_WRITE.fullmatch(words):
        target = f" for {place or file}" if place or file else ""
        return f"There is no room on the disk{target}: {os.strerror(number or errno.ENOSPC)}."
    if number == errno.EMFILE:
        return "This process has too many open files. Use fewer workers, or allow more files with `ulimit -n`."
    if number == errno.ENFILE:
        return "The whole system has too many open files. Close other programs."
    if words.startswith("Out of Memory Error") and "used)" in words:
        return f"The job needs more memory than it was given. Raise --memory. DuckDB says: {words}"
    if isinstance(error, MemoryError) or number == errno.ENOMEM or words.startswith("Out of Memory Error"):
        return "The system has no more memory for this process. Use fewer workers or a lower --memory."
    if "can't start new thread" in words or (number == errno.EAGAIN and not file):
        return "The system allows no more processes or threads. Use fewer workers, or allow more with `ulimit -u`."
    if isinstance(error, OSError | ImportError) and _OPENMP.search(str(error)):
        return f"Training needs the OpenMP library, which LightGBM cannot load. Install it with: {_INSTALL_OPENMP}"
    if "determine home directory" in words:
        return "This user has no home folder. Set HOME, or for downloads WIKINYM_CACHE."
    if getattr(error, "winerror", None) in _IN_USE:
        return f"Another program has {file or place or 'a file'} open. Close it, and run the command again."
    if number in _NOT_ALLOWED and file and _WORK_FOLDER.fullmatch(Path(str(file)).name):
        return f"{os.strerror(number)}: {Path(file).parent}. An output is made beside its place, and then moved there."
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {file}" if file else f"{error.strerror.rstrip('.')}."
    if isinstance(error, OSError) or type(error).__name__ == "IOException":
        return words
    if is_from_database and ".parquet" in words and type(error).__name__ == "InvalidInputException":
        return f"A table is damaged. Copy the knowledge base again, or rebuild it. DuckDB says: {words}"
    if isinstance(error, ImportError) and re.search(r"shared object|Library not loaded|DLL load failed", str(error)):
        return f"A library cannot be loaded: {words}"
    return None
