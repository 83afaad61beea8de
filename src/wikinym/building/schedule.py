"""What follows from the products that each stage reads and writes: which stages run, when, and what may be deleted.

A product is the dump, a table, a part of the index, or a file or folder in the scratch folder.
"""

import shutil
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from wikinym.building.build import Build, Task
from wikinym.kb.store import find_table

Products = tuple[str, ...]
# All that a user gives to a build: the dump, the files beside it, and files of their own.
DUMP: Products = ("dump",)


def tables(names: str) -> Products:
    return tuple(f"tables/{name}" for name in names.split())


def index(parts: str) -> Products:
    """`kb/layout.py` lists the arrays of each part."""
    return tuple(f"index/{part}" for part in parts.split())


def scratch(*names: str) -> Products:
    return tuple(f"scratch/{name}" for name in names)


def named(kind: str, products: Iterable[str]) -> list[str]:
    """The names of those products that are "tables", "index" or "scratch"."""
    return [product.removeprefix(f"{kind}/") for product in products if product.startswith(f"{kind}/")]


class Stage(NamedTuple):
    name: str
    run: Callable[[Build], list[Task] | None]
    reads: Products
    writes: Products
    # For a stage that only hands out tasks: what to show while waiting for them. Other stages go on meanwhile.
    background: str = ""
    # No stage goes on beside it, because its tasks would only queue behind theirs, or because it times a fitting.
    alone: bool = False


def plan(stages: Sequence[Stage], given: Products = ()) -> list[Stage]:
    """The stages that can run from what is `given` and that add something, each after those that it reads from.

    Of those that are ready, one for the background goes first, and else the first in the list.
    """
    planned: list[Stage] = []
    there = set(given)
    while ready := [stage for stage in stages if there >= set(stage.reads) and not there >= set(stage.writes)]:
        planned.append(min(ready, key=lambda stage: not stage.background))
        there.update(planned[-1].writes)
    lacking = {product for stage in stages for product in stage.writes if not product.startswith("scratch/")} - there
    if lacking:
        raise ValueError(f"No stage that can run writes {', '.join(sorted(lacking))}.")
    return planned


def needs_dump(stage: Stage, stages: Sequence[Stage]) -> bool:
    """Whether it reads the dump, or a scratch file that cannot be made without. Its tables are then source tables."""
    return DUMP[0] in stage.reads or any(
        all(needs_dump(writer, stages) for writer in stages if product in writer.writes)
        for product in scratch(*named("scratch", stage.reads))
    )


def _views(build: Build, stage: Stage) -> dict[str, Path]:
    """The tables and the scratch Parquet that the stage reads, but for `articles`, which `ArticleStore` gives."""
    files = [build.scratch / name for name in named("scratch", stage.reads) if name.endswith(".parquet")]
    files += [find_table(build.folder, name) for name in named("tables", stage.reads) if name != "articles"]
    return {path.stem: path for path in files}


def run_stages(build: Build, stages: Sequence[Stage], finished: list[str], record: Callable[[], None]) -> None:
    """Run the stages that are not `finished`. After each, add it to them and call `record`."""
    planned = plan(stages, DUMP if build.dump else ())
    running: dict[Stage, Callable[[], None]] = {}

    def finish(stage: Stage) -> None:
        finished.append(stage.name)
        record()
        # Only now may scratch files go: until it is recorded, a stage that read them may have to run again.
        needed = {product for other in planned if other.name not in finished for product in other.reads}
        for name in named("scratch", {*stage.reads, *stage.writes} - needed):
            if (path := build.scratch / name).is_file():
                path.unlink()
            shutil.rmtree(path, ignore_errors=True)

    def wait_for(awaited: list[Stage]) -> None:
        for stage in awaited:
            with build.timed(stage.name):
                running.pop(stage)()
            finish(stage)

    for stage in [stage for stage in planned if stage.name not in finished]:
        wait_for([other for other in running if stage.alone or set(other.writes) & set(stage.reads)])
        build.views, build.is_extracting = _views(build, stage), needs_dump(stage, stages)
        with build.timed(stage.name):
            tasks = stage.run(build)
            wait = build.runner.launch(tasks, stage.background) if tasks else None
        if wait:
            running[stage] = wait
        else:
            finish(stage)
    wait_for(list(running))
