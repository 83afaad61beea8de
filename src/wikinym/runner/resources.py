"""How many cores, how much memory and how many open files a job may use."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from wikinym.errors import WikinymError

MEMORY_PER_WORKER = 512 * 2**20
# A worker's pipe, the one that tells of its end, and three files for the thread that DuckDB starts for it.
_FILES_PER_WORKER = 5
_SPARE_FILES = 32
_SIZE = re.compile(r"(\d+(?:\.\d+)?)\s*([KMGT])(?:(I?)B)?", re.IGNORECASE)


def parse_size(size: str) -> int:
    """Bytes in a size such as "4GB", "1.5 GiB" or "500M"."""
    match = _SIZE.fullmatch(size.strip())
    if not match or not float(match[1]):
        raise WikinymError(f"{size!r} is not a size. Write it like 4GB or 500MB.")
    base = 1024 if match[3] else 1000
    return int(float(match[1]) * base ** ("KMGT".index(match[2].upper()) + 1))


def machine_memory() -> int:
    """What the machine or container has."""
    import psutil

    return min([psutil.virtual_memory().total, *container_memory_limits()])


def cores() -> int:
    """As many as affinity and the container allow."""
    import loky

    return loky.cpu_count()


def default_workers(memory: int) -> int:
    """One for each core, as far as the memory and the limit on open files go."""
    return max(1, min(cores(), memory // MEMORY_PER_WORKER, workers_within_file_limit()))


def workers_within_file_limit() -> int:
    """How many workers this process can start before it has too few open files left for its own work."""
    if sys.platform == "win32":
        return sys.maxsize
    import resource

    import psutil

    limit = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    if limit == resource.RLIM_INFINITY:
        return sys.maxsize
    return (limit - psutil.Process().num_fds() - _SPARE_FILES) // _FILES_PER_WORKER


def require_files_for(workers: int) -> None:
    if workers > (most := max(1, workers_within_file_limit())):
        raise WikinymError(
            f"The limit on open files leaves room for {most} of the {workers} workers. "
            "Use fewer, or allow more files with `ulimit -n`."
        )


def container_memory_limits(root: Path = Path("/")) -> Iterator[int]:
    """The limit of each control group (version 1 or 2) that this process is in, directly or not."""
    memberships = root / "proc/self/cgroup"
    if not memberships.exists():
        return
    for line in memberships.read_text().splitlines():
        group = Path(line.split(":", 2)[2].lstrip("/"))
        for folder in (group, *group.parents):
            for name in (folder / "memory.max", "memory" / folder / "memory.limit_in_bytes"):
                file = root / "sys/fs/cgroup" / name
                if file.exists() and (limit := file.read_text().strip()).isdigit():
                    yield int(limit)
