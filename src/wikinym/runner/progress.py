"""Progress on standard error: a bar on a terminal, and a line now and then in a log. Short work shows nothing."""

import sys
import threading
import time
from typing import Self

BAR_AFTER_SECONDS = 0.7
BAR_REFRESH_SECONDS = 0.2
FIRST_LINE_SECONDS = 10
LONGEST_SILENCE_SECONDS = 300


class Progress:
    """Counts finished steps. A thread draws them, so a long step shows too and counting costs nothing."""

    def __init__(self, description: str, total: int | None = None, *, shown: bool = True, unit: str = "") -> None:
        self._description = description
        self._total = total
        self._unit = unit
        self._done = 0
        self._started = time.monotonic()
        self._finished = threading.Event()
        self._thread = threading.Thread(target=self._show, daemon=True) if shown else None

    def advance(self, steps: int = 1) -> None:
        self._done += steps

    def __enter__(self) -> Self:
        if self._thread:
            self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._finished.set()
        if self._thread:
            self._thread.join()

    def _show(self) -> None:
        if not sys.stderr.isatty():
            self._print_lines()
        elif not self._finished.wait(BAR_AFTER_SECONDS):
            self._draw_bar()

    def _status(self) -> str:
        minutes, seconds = divmod(int(time.monotonic() - self._started), 60)
        count = f"{self._done:,} of {self._total:,}" if self._total else f"{self._done:,}" if self._done else ""
        return f"{count} {self._unit if count else ''}".rstrip() + f" ({minutes}:{seconds:02})"

    def _print_lines(self) -> None:
        silence = FIRST_LINE_SECONDS
        while not self._finished.wait(silence):
            print(f"{self._description}: {self._status().lstrip()}", file=sys.stderr, flush=True)
            silence = min(2 * silence, LONGEST_SILENCE_SECONDS)

    def _draw_bar(self) -> None:
        from rich import progress
        from rich.console import Console

        with progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TextColumn("{task.fields[status]}", markup=False),
            progress.TimeRemainingColumn(),
            console=Console(stderr=True),
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
        ) as bar:
            task = bar.add_task(self._description, total=self._total, status=self._status())
            while not self._finished.wait(BAR_REFRESH_SECONDS):
                bar.update(task, completed=self._done, status=self._status(), refresh=True)
