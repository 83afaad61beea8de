"""Lets a caller bound the memory that work on a text takes, and stop that work from another thread.

What a text needs cannot be told from its length: a list of names takes ten times as much as prose. So the work claims
its memory as it goes.
"""

from collections.abc import Callable
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

_current: ContextVar["Allowance | None"] = ContextVar("allowance", default=None)


class Overdrawn(Exception):
    """The work needs more than its allowance."""


class Allowance:
    def __init__(self, size: int) -> None:
        self.size, self.used = size, 0

    def spend_on(self, work: Callable[[], T]) -> T:
        """Run `work`, and count all that it claims in this thread."""
        token = _current.set(self)
        try:
            return work()
        finally:
            _current.reset(token)

    def claim(self, size: int) -> None:
        self.used += size
        if self.used > self.size:
            raise Overdrawn

    def withdraw(self) -> None:
        """Have the work end at its next claim."""
        self.size = -1


def claim(size: int) -> None:
    """Say that this many more bytes are about to be taken. Without an allowance, nothing happens."""
    if allowance := _current.get():
        allowance.claim(size)
