"""How many cores and how much memory a job may use."""

import re
from collections.abc import Iterator
from pathlib import Path

from wikinym.errors import WikinymError

MEMORY_PER_WORKER = 512 * 2**20
_SIZE = re.compile(r"(\d+(?:\.\d+)?)\s*([KMGT])(?:(I?)B)?", re.IGNORECASE)


def parse_size(size: str) -> int:
    """Bytes in a size such as "4GB", "1.5 GiB" or "500M"."""
    match = _SIZE.fullmatch(size.strip())
    if not match or not float(match[1]):
        raise WikinymError(f"{size!r} is not a size. Write it like 4GB or 500MB.")
    base = 1024 if match[3] else 1000
    return int(float(match[1]) * base ** ("KMGT".index(match[2].upper()) + 1))


def default_memory() -> int:
    """Half of what the machine or container has. The rest is for other programs and the cache of mapped files."""
    import psutil

    return min([psutil.virtual_memory().total, *container_memory_limits()]) // 2


def default_workers(memory: int) -> int:
    """One for each core that affinity and the container allow, as far as the memory goes."""
    import loky

    return max(1, min(loky.cpu_count(), memory // MEMORY_PER_WORKER))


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
