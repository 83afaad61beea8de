"""What the stages of one build or upgrade share."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import duckdb

from wikinym.building.inputs import Inputs
from wikinym.building.settings import BuildSettings
from wikinym.kb.draft import Draft
from wikinym.kb.sql import connect, parquet
from wikinym.kb.writing import table_path
from wikinym.languages import Language
from wikinym.runner import Runner
from wikinym.sources.dumps import DumpFiles, Site

# Work for another process, which leaves its result in files.
Task = Callable[[], None]

# The rest is for the workers, which stay alive between stages, and for what DuckDB does not count.
_DATABASE_SHARE_OF_MEMORY = 0.35


@dataclass
class Build(Draft):
    scratch: Path
    settings: BuildSettings
    language: Language
    # Starting DuckDB takes as long as a small wiki's stage, so all stages share one.
    engine: duckdb.DuckDBPyConnection
    # None in an upgrade.
    dump: Inputs | None
    # Of the stage that is running: the Parquet that it has declared, by name, and whether it needs the dump.
    views: dict[str, Path] = field(default_factory=dict)
    is_extracting: bool = False

    @property
    def inputs(self) -> Inputs:
        assert self.dump is not None, "only a stage that reads the dump has it"
        return self.dump

    @property
    def files(self) -> DumpFiles:
        return self.inputs.files

    @property
    def site(self) -> Site:
        return self.inputs.site

    def table(self, name: str) -> Path:
        return table_path(self.folder, name)

    def say(self, message: str) -> None:
        super().say(message)
        if self.is_extracting:
            self.manifest.extraction.notices.append(message)

    def report(self, name: str, value: Any) -> None:
        super().report(name, value)
        if self.is_extracting:
            self.manifest.extraction.reports[name] = value

    @contextmanager
    def sql(self) -> Iterator[duckdb.DuckDBPyConnection]:
        """An empty database with the stage's `views`."""
        with self.engine.cursor() as database:
            database.execute("SET enable_progress_bar = false; ATTACH ':memory:' AS stage; USE stage")
            for name, path in self.views.items():
                database.execute(f"CREATE VIEW {name} AS FROM {parquet(path)}")
            yield database
        self.engine.execute("DETACH stage")

    @contextmanager
    def timed(self, name: str) -> Iterator[None]:
        """Add the block's wall time to the stage `name`, less what blocks inside it add to theirs."""
        seconds = self.manifest.seconds
        start, counted = time.perf_counter(), sum(seconds.values())
        yield
        inner = sum(seconds.values()) - counted
        seconds[name] = round(seconds.get(name, 0) + time.perf_counter() - start - inner, 3)


def start_engine(runner: Runner, scratch: Path) -> duckdb.DuckDBPyConnection:
    return connect(int(runner.memory * _DATABASE_SHARE_OF_MEMORY), runner.threads, scratch)
