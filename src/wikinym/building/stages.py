"""The stages of a build, in order, and how they are run."""

import shutil
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from wikinym.building import scratch
from wikinym.building.build import Build, Task
from wikinym.building.derive.counting import count_usage
from wikinym.building.derive.endings import learn_endings
from wikinym.building.derive.names import make_names
from wikinym.building.derive.types import apply_title_rules, gather_evidence, make_types
from wikinym.building.derive.words import make_words
from wikinym.building.extract.categories import make_categories
from wikinym.building.extract.entities import make_entities
from wikinym.building.extract.ids import make_ids
from wikinym.building.extract.outside_data import convert_outside_data
from wikinym.building.extract.reading import read_dump
from wikinym.building.extract.sql_tables import read_sql_tables
from wikinym.building.index.gazetteer import make_gazetteer
from wikinym.building.index.references import make_references
from wikinym.building.index.titles import index_titles
from wikinym.building.index.wiki import make_wiki_index
from wikinym.building.training import train
from wikinym.kb.store import KnowledgeBase


class Background(NamedTuple):
    """A stage that only hands out tasks. The workers do them during the next stages, which keep one process busy."""

    needed_by: str
    description: str


def _in_a_worker(stage: Callable[[KnowledgeBase], None]) -> Callable[[Build], list[Task]]:
    return lambda build: [partial(stage, build.kb())]


STAGES: dict[str, Callable[[Build], list[Task] | None]] = {
    "sql": read_sql_tables,
    "outside": convert_outside_data,
    "read": read_dump,
    "endings": _in_a_worker(learn_endings),
    "entities": make_entities,
    "rules": apply_title_rules,
    "categories": make_categories,
    "ids": make_ids,
    "evidence": gather_evidence,
    "names": make_names,
    "count": count_usage,
    "titles": _in_a_worker(index_titles),
    "words": make_words,
    "types": make_types,
    "gazetteer": _in_a_worker(make_gazetteer),
    "references": make_references,
    "wiki": make_wiki_index,
    "train": train,
}
BACKGROUND = {
    "outside": Background("ids", "Reading Wikidata and DBpedia"),
    "endings": Background("count", "Learning endings"),
    "rules": Background("count", "Typing titles"),
    "evidence": Background("count", "Typing pages"),
    # Nothing may go on while models are fitted, as `types` does too, or its time would pass for training.
    "titles": Background("types", "Indexing titles"),
    "gazetteer": Background("train", "Making gazetteers"),
}
# What no stage needs after these. It goes once they are recorded, since until then they may run again.
_SPENT_SCRATCH = {
    "read": [scratch.PIECES],
    "entities": [scratch.USES],
    "ids": [scratch.ITEMS, scratch.STATEMENTS, scratch.SQL_TABLES],
    "names": [scratch.NAMES],
    "words": [scratch.WORD_COUNTS],
    "types": [scratch.EVIDENCE],
}


def run_stages(build: Build, finished: list[str], record: Callable[[], None]) -> None:
    """Run the stages that are not `finished`. After each, add it to them and call `record`."""
    waits: dict[str, Callable[[], None]] = {}

    def finish(name: str) -> None:
        finished.append(name)
        record()
        for folder in _SPENT_SCRATCH.get(name, ()):
            shutil.rmtree(build.scratch / folder, ignore_errors=True)

    for name, stage in STAGES.items():
        for earlier in [earlier for earlier in waits if BACKGROUND[earlier].needed_by == name]:
            with build.timed(earlier):
                waits.pop(earlier)()
            finish(earlier)
        if name not in finished:
            with build.timed(name):
                tasks = stage(build)
                wait = build.runner.launch(tasks, BACKGROUND[name].description) if tasks else None
            if wait:
                waits[name] = wait
            else:
                finish(name)
