"""Watches a command and all its processes: time, memory and disk, step by step. Needs Linux 6.

"Private" memory is what the processes allocate, and what they change in a private map: only swap can relieve it.
"Dirty" adds the pages of mapped files that are still to be written out, and "mapped" all other pages of mapped files.
The system frees those two when memory is short. A page that processes share is counted once.
"""

import contextlib
import os
import select
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import psutil

SAMPLE_SECONDS = 0.1
# Memory and disk cost more to sample, and are looked at every so many times.
SLOW_EVERY = 5
HEADING = f"{'':24}{'wall s':>9}{'CPU s':>9}{'private MB':>12}{'dirty MB':>10}{'mapped MB':>11}{'disk MB':>10}"


@dataclass
class Cost:
    seconds: float = 0
    cpu: float = 0
    # In bytes: private, dirty and mapped memory, and disk.
    peaks: tuple[int, ...] = (0, 0, 0, 0)

    @property
    def peak_memory(self) -> int:
        """Private and dirty memory."""
        return self.peaks[1]

    def add(self, other: "Cost") -> None:
        self.seconds += other.seconds
        self.cpu += other.cpu
        self.peaks = tuple(map(max, self.peaks, other.peaks))

    def line(self, label: str) -> str:
        private, dirty, mapped, disk = (peak / 1e6 for peak in self.peaks)
        return f"{label:24}{self.seconds:9.1f}{self.cpu:9.1f}{private:12,.0f}{dirty:10,.0f}{mapped:11,.0f}{disk:10,.0f}"


def total(steps: dict[str, Cost]) -> Cost:
    cost = Cost()
    for step in steps.values():
        cost.add(step)
    return cost


def disk_bytes(folder: Path) -> int:
    size = 0
    with contextlib.suppress(FileNotFoundError):
        for path in folder.rglob("*"):
            with contextlib.suppress(FileNotFoundError):
                size += path.stat().st_size
    return size


def memory_bytes(processes: list[psutil.Process]) -> list[int]:
    sums = dict.fromkeys(("Pss_Anon:", "Pss_Dirty:", "Pss:"), 0)
    for process in processes:
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            for line in Path(f"/proc/{process.pid}/smaps_rollup").read_text().splitlines():
                name, kilobytes, *_ = line.split()
                if name in sums:
                    sums[name] += 1024 * int(kilobytes)
    return list(sums.values())


def watch(command: Sequence[object], folder: Path | None, current_step: Callable[[], str]) -> dict[str, Cost]:
    """Run a command. `folder` is where it writes, and `current_step` says how far it has come."""
    steps: dict[str, Cost] = {}
    cpu: dict[int, float] = {}
    counted_cpu, counted_until = 0.0, time.monotonic()
    with psutil.Popen(list(map(str, command)), stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as root:
        processes = [root]
        # It becomes readable when the process ends, so that the end is not rounded up to the next sample.
        end = os.pidfd_open(root.pid)
        for sample in count(1):
            step = current_step()
            ended = select.select([end], [], [], SAMPLE_SECONDS)[0]
            for process in processes:
                with contextlib.suppress(psutil.NoSuchProcess):
                    cpu[process.pid] = sum(process.cpu_times()[:2])
            cost = Cost(time.monotonic() - counted_until, sum(cpu.values()) - counted_cpu)
            counted_until, counted_cpu = counted_until + cost.seconds, counted_cpu + cost.cpu
            if sample % SLOW_EVERY == 0 or step not in steps or ended:
                processes = [root, *root.children(recursive=True)]
                cost.peaks = (*memory_bytes(processes), disk_bytes(folder) if folder else 0)
            steps.setdefault(step, Cost()).add(cost)
            if ended:
                break
        os.close(end)
        if root.wait():
            sys.exit(f"{' '.join(map(str, command))} failed.")
    return steps


def measure(command: Sequence[object], folder: Path | None = None) -> Cost:
    return total(watch(command, folder, str))
