"""How much one worker takes on."""

import sys
from typing import NamedTuple

import msgspec

from wikinym.errors import WikinymError
from wikinym.runner.resources import machine_memory

# A request up to this size is answered on the event loop, in about the time that handing it to a thread would add.
SHORT_BYTES = 4096

_USUAL_BODY = 10_000_000
# Enough for prose that fills the largest body, with a full queue beside it.
_MEMORY_PER_BODY_BYTE = 160
_LEAST_MEMORY = 50_000_000
_MOST_CONNECTIONS = 1000
# For the event loop, for modules that are imported late, and for connections that are closing.
_SPARE_FILES = 56


class Lane(NamedTuple):
    """`threads` requests at a time, each of at most `max_request` bytes and with `memory` bytes to work in."""

    threads: int
    max_request: int
    memory: int


class Limits(msgspec.Struct, frozen=True):
    """`memory` is shared out whole: a twelfth to the queue, a sixth to unsent replies, and the rest to the lanes."""

    max_body: int
    memory: int
    connections: int
    timeout: int

    @property
    def queue_bytes(self) -> int:
        return max(self.memory // 12, 2 * self.max_body)

    @property
    def queue_length(self) -> int:
        """The other connections stay free for short requests."""
        return self.connections * 3 // 4

    @property
    def unsent_bytes(self) -> int:
        return self.memory // 6

    @property
    def max_reply(self) -> int:
        return self.memory // 8

    @property
    def lanes(self) -> list[Lane]:
        """A request waits only for others of about its size."""
        return [
            Lane(2, self.memory // 25_000, self.memory // 64),
            Lane(3, self.memory // 1280, self.memory // 32),
            Lane(1, sys.maxsize, self.memory * 5 // 8),
        ]


def choose_limits(max_body: int, memory: int | None, workers: int, timeout: int) -> Limits:
    """`memory` is for all workers together."""
    if memory is None:
        wanted = _MEMORY_PER_BODY_BYTE * max(max_body, _USUAL_BODY)
        memory = max(min(wanted * workers, machine_memory() * 3 // 4), _LEAST_MEMORY * workers)
    elif memory < _LEAST_MEMORY * workers:
        raise WikinymError(f"--memory must give each worker at least {_LEAST_MEMORY // 10**6}MB.")
    files = _allow_open_files(_MOST_CONNECTIONS + _SPARE_FILES)
    return Limits(max_body, memory // workers, max(files - _SPARE_FILES, files // 4), timeout)


def _allow_open_files(wanted: int) -> int:
    """Raise this process's limit as far as needed and allowed, and return how many of the files it may open."""
    if sys.platform == "win32":
        # All that its event loop can watch.
        return min(wanted, 512)
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    allowed = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    if soft != resource.RLIM_INFINITY and soft < allowed:
        resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
    return allowed
