"""One `map` for every kind of parallel work."""

import operator
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence, Sized
from functools import cached_property, partial
from itertools import chain, islice
from typing import Any, Protocol, Self, TypeVar

from wikinym.errors import WikinymError
from wikinym.runner.progress import Progress
from wikinym.runner.resources import cores, default_workers, machine_memory, parse_size, require_files_for

Task = TypeVar("Task")
Result = TypeVar("Result")

# Enough that no worker idles behind one slow task, and few enough that waiting results stay small.
TASKS_AHEAD_PER_WORKER = 3


class Pool(Protocol):
    """Where tasks run: local processes or a cluster."""

    @property
    def size(self) -> int: ...

    def submit(self, call: Callable[[], object]) -> Any: ...

    def result(self, future: Any) -> Any: ...

    def close(self) -> None: ...


class Runner:
    """Runs tasks in this process, in local workers or on a Dask cluster, with the same results.

    `workers` and `memory` describe this machine, also when there is a cluster. Workers start when first needed and
    stay until the runner is closed.
    """

    def __init__(
        self,
        workers: int | None = None,
        memory: int | str | None = None,
        cluster: str | None = None,
        progress: bool = False,
    ) -> None:
        if workers is not None and workers < 1:
            raise WikinymError(f"The number of workers must be at least 1, not {workers}.")
        self._workers = workers
        self._memory = parse_size(memory) if isinstance(memory, str) else memory
        self._pool: Pool | None = None
        self.cluster = cluster
        self.progress = progress

    @cached_property
    def memory(self) -> int:
        """The bytes that all local processes together may use.

        By default that is half of all. The rest is for other programs and the cache of mapped files.
        """
        return min(self._memory, machine_memory()) if self._memory else machine_memory() // 2

    @cached_property
    def workers(self) -> int:
        return self._workers or default_workers(self.memory)

    @cached_property
    def threads(self) -> int:
        """For a library that computes in this process. More than there are cores only wait for each other."""
        return 1 if self.workers == 1 else min(self.workers, cores())

    @property
    def slots(self) -> int:
        """How many tasks run at once, here or on the cluster."""
        return self._open_pool().size if self.cluster else self.workers

    def start(self, *modules: str) -> None:
        """Start the workers ahead of need, without waiting. Local ones import `modules` meanwhile."""
        if self.cluster or self.workers > 1:
            self._open_pool(modules)

    def map(
        self, function: Callable[[Task], Result], tasks: Iterable[Task], description: str = ""
    ) -> Generator[Result, None, None]:
        """Lazily give `function(task)` for each task, in order. Progress is shown only if there is a description."""
        total = len(tasks) if isinstance(tasks, Sized) else None
        return self._counted(self._results(function, tasks), total, description)

    def run(self, calls: Sequence[Callable[[], None]], description: str) -> None:
        """Make the calls, which leave their results in files."""
        deque(self.map(operator.call, calls, description), maxlen=0)

    def launch(self, calls: Sequence[Callable[[], None]], description: str) -> Callable[[], None] | None:
        """Like `run`, but returns at once, with a function that waits for the workers.

        Where no workers are worth starting, the calls are made now and there is nothing to wait for.
        """
        if not (self._pool or self._wants_pool(len(calls))):
            self.run(calls, description)
            return None
        pool = self._open_pool()
        futures = [pool.submit(call) for call in calls]

        def wait() -> None:
            deque(self._counted(map(pool.result, futures), len(futures), description), maxlen=0)

        return wait

    def close(self) -> None:
        """Stop the workers, and with them any task that still runs."""
        if self._pool:
            pool, self._pool = self._pool, None
            pool.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _counted(self, results: Iterator[Result], total: int | None, description: str) -> Generator[Result, None, None]:
        with Progress(description, total, shown=self.progress and bool(description)) as progress:
            for result in results:
                progress.advance()
                yield result

    def _results(self, function: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
        failures: list[Exception] = []
        calls = _calls(function, tasks, failures)
        first_calls = [] if self._workers == 1 else list(islice(calls, 2))
        in_pool = self._wants_pool(len(first_calls))
        all_calls = chain(first_calls, calls)
        yield from _run_in(self._open_pool(), all_calls) if in_pool else (call() for call in all_calls)
        if failures:
            raise failures[0]

    def _wants_pool(self, calls: int) -> bool:
        return bool(self.cluster) or (calls > 1 and self.workers > 1)

    def _open_pool(self, modules: tuple[str, ...] = ()) -> Pool:
        if self._pool is None:
            if self.cluster:
                from wikinym.runner.cluster import ClusterPool

                self._pool = ClusterPool(self.cluster)
            else:
                from wikinym.runner.local import LocalPool

                require_files_for(self.workers)
                self._pool = LocalPool(self.workers, modules)
        return self._pool


def _calls(
    function: Callable[[Task], Result], tasks: Iterable[Task], failures: list[Exception]
) -> Iterator[Callable[[], Result]]:
    """A failure to make a task is put aside, so that the results before it come out however far we look ahead."""
    try:
        for task in tasks:
            yield partial(function, task)
    except Exception as error:  # noqa: BLE001
        failures.append(error)


def _run_in(pool: Pool, calls: Iterator[Callable[[], Result]]) -> Iterator[Result]:
    pending: deque[Any] = deque()
    for call in calls:
        pending.append(pool.submit(call))
        while len(pending) >= TASKS_AHEAD_PER_WORKER * pool.size:
            yield pool.result(pending.popleft())
    while pending:
        yield pool.result(pending.popleft())
