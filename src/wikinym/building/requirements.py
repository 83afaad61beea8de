"""What a build or an upgrade will need of the machine, checked before its first stage and not in its last."""

import ctypes
import importlib.util
import shutil
from pathlib import Path

from wikinym.errors import WikinymError
from wikinym.runner import Runner
from wikinym.runner.failures import explained
from wikinym.runner.resources import machine_memory, require_files_for

_LIBRARIES = ("duckdb", "lightgbm", "lxml", "numpy", "pyarrow", "scipy")
# A smaller job ends within seconds, and may need neither workers nor LightGBM. The demo runs without OpenMP.
_SMALL_JOB_BYTES = 1_000_000
# What a process takes for its libraries and one shard, at the very least.
_LEAST_MEMORY_PER_PROCESS = 100 * 2**20


def check_requirements(runner: Runner, folder: Path, disk_bytes: float) -> None:
    """Raise an error unless the machine can do a job that is to write `disk_bytes` more on the disk of `folder`."""
    _require_disk(folder, disk_bytes)
    for library in _LIBRARIES:
        if importlib.util.find_spec(library) is None:
            raise WikinymError(f"Building needs {library}, which is not installed. Run: pip install {library}")
    if disk_bytes >= _SMALL_JOB_BYTES:
        _load_lightgbm()
        if not runner.cluster:
            require_files_for(runner.workers)
            _require_memory(runner.workers)


def _require_disk(folder: Path, needed: float) -> None:
    existing = next(path for path in (folder, *folder.resolve().parents) if path.exists())
    free = shutil.disk_usage(existing).free
    if needed > free:
        raise WikinymError(
            f"There is no room on the disk for {folder}: the build needs about {needed / 1e9:.2f} GB, "
            f"and {free / 1e9:.2f} GB are free."
        )


def _load_lightgbm() -> None:
    """Its wheel lacks OpenMP. Loading just its compiled library shows that in a hundredth of the time of an import."""
    spec = importlib.util.find_spec("lightgbm")
    library = next(Path(spec.origin).parent.glob("*/lib_lightgbm.*"), None) if spec and spec.origin else None
    with explained():
        try:
            ctypes.CDLL(str(library))
        except OSError:
            # The package may know better where to look. If not, this raises the error that training would.
            importlib.import_module("lightgbm")


def _require_memory(workers: int) -> None:
    memory = machine_memory()
    most = max(1, memory // _LEAST_MEMORY_PER_PROCESS - 1)
    if workers > most:
        raise WikinymError(
            f"The {memory / 1e9:.1f} GB of memory of this machine or container cannot hold {workers} workers. "
            "Leave out --workers to get as many as fit."
        )
