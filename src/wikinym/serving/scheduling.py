"""Who gets memory and a thread, and when. All but the work itself runs on the event loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from wikinym.serving.endpoints import Content, Refusal
from wikinym.serving.limits import SHORT_BYTES, Lane, Limits
from wikinym.text.allowance import Allowance, Overdrawn

Work = Callable[[Allowance], Content]

# Work that needs more is too slow for the event loop.
_SHORT_MEMORY = 2_000_000


class Room:
    """Bytes that requests share. Each must leave as much again free, up to `margin`, for smaller ones."""

    def __init__(self, size: int, margin: int, when_full: str) -> None:
        self.free, self.margin, self.when_full = size, margin, when_full


class Share:
    """What one request holds of a room, until the end of a `with` block."""

    def __init__(self, room: Room) -> None:
        self._room, self._held = room, 0

    def __enter__(self) -> "Share":
        return self

    def __exit__(self, *_: object) -> None:
        self._room.free += self._held

    def check(self, size: int) -> None:
        """Refuse unless the share could now be this large. Short requests and replies always fit."""
        room = self._room
        if size > SHORT_BYTES and size + min(size, room.margin) > room.free + self._held:
            raise Refusal(503, f"The server is busy: {room.when_full}. Try again shortly.")

    def grow_to(self, size: int) -> None:
        self.check(size)
        self._room.free -= size - self._held
        self._held = size


class Scheduler:
    """Work starts in the first lane that takes its size, and starts again in the next if it outgrows that one."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self.queue = Room(limits.queue_bytes, limits.max_body, "its queue is full")
        self.unsent = Room(limits.unsent_bytes, limits.unsent_bytes // 20, "earlier replies have not been read")
        self._lanes = list(map(_Threads, limits.lanes))
        self._queued = 0

    def run_at_once(self, work: Work, size: int) -> Content | None:
        """None if the work needs a thread."""
        return _attempt(work, Allowance(_SHORT_MEMORY)) if size <= SHORT_BYTES else None

    async def run(self, work: Work, size: int) -> Content:
        if self._queued >= self._limits.queue_length:
            raise Refusal(503, f"The server is busy: {self._queued:,} requests are waiting. Try again shortly.")
        self._queued += 1
        try:
            for threads in self._lanes:
                if size <= threads.lane.max_request and (content := await threads.run(work)):
                    return content
        finally:
            self._queued -= 1
        megabytes = self._lanes[-1].lane.memory // 10**6
        raise Refusal(
            413,
            f"This request needs more than the {megabytes:,} MB of memory that one may have. "
            "Send less text at a time, ask for fewer candidates, or raise --memory.",
        )


class _Threads:
    def __init__(self, lane: Lane) -> None:
        self.lane = lane
        self._pool = ThreadPoolExecutor(lane.threads, "wikinym")
        # Cancelled work would stay in the pool's own queue, and keep its request in memory.
        self._turns = asyncio.Semaphore(lane.threads)

    async def run(self, work: Work) -> Content | None:
        async with self._turns:
            allowance = Allowance(self.lane.memory)
            running = asyncio.get_running_loop().run_in_executor(self._pool, _attempt, work, allowance)
            try:
                return await asyncio.shield(running)
            except asyncio.CancelledError:
                allowance.withdraw()
                await running
                raise


def _attempt(work: Work, allowance: Allowance) -> Content | None:
    """None if the allowance is too small. An exception that left the thread would keep all its frames' memory."""
    try:
        return allowance.spend_on(lambda: work(allowance))
    except (Overdrawn, MemoryError):
        return None
