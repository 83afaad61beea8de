"""Learns what words say of the entities near them, from the articles that are not withheld."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

import numpy as np

from wikinym.kb.articles import ArticleStore
from wikinym.kb.draft import Draft
from wikinym.kb.entities import TYPE_NAMES
from wikinym.kb.models import write_model
from wikinym.kb.store import ORDINARY, KnowledgeBase
from wikinym.kb.writing import Array
from wikinym.linking.ranking.contexts import DIMENSIONS, PATTERNS
from wikinym.training import vector_examples as columns
from wikinym.training.entity_traits import EntityTraits
from wikinym.training.vector_learner import Learner, Table

# The text that is learnt from, so that training takes no longer for a larger wiki.
_MOST_CHARACTERS = 180_000_000
_CHARACTERS_PER_TASK = 8_000_000
_CHARACTERS_PER_TABLE_ROW, _MOST_TABLE_ROWS = 200, 1 << 18
_FREQUENT = 3
# The two kinds of vector tell partly the same, and each is too sure of text that it has not learnt from.
_TRUST = 0.52
_ENTITIES_AT_ONCE = 1 << 17


class _Schedule(NamedTuple):
    rates: tuple[float, ...]
    caution: float


_BESIDE, _TOPIC = _Schedule((0.2, 0.14, 0.07), 0.3), _Schedule((0.3, 0.3, 0.25, 0.15, 0.07), 0.3)


def train_vectors(draft: Draft) -> None:
    kb = draft.kb()
    characters = min(kb.manifest.counts["characters"], _MOST_CHARACTERS)
    table_rows = min(characters // _CHARACTERS_PER_TABLE_ROW + 1, _MOST_TABLE_ROWS)
    tasks = np.array_split(_sample(kb), -(-characters // _CHARACTERS_PER_TASK))
    parts = draft.runner.map(
        partial(columns.make_examples, kb, table_rows), [task.tolist() for task in tasks], "Reading contexts"
    )
    examples, words = _joined(list(parts))
    traits, runs = _traits(kb, examples, 2 * table_rows)
    # Each of the two is fitted by one thread, so that the result is the same on any machine.
    with ThreadPoolExecutor(min(2, draft.runner.threads)) as pool:
        fit = partial(_fit, examples, runs, table_rows)
        beside, topic = pool.map(fit, (None, words), (_BESIDE, _TOPIC))
    _write(draft, traits, beside, topic)
    draft.report("vectors", {"mentions": len(examples)})


def _sample(kb: KnowledgeBase) -> Array:
    """Whole row groups, evenly spread, since those are what is read from disk."""
    groups = ArticleStore(kb).parts(1)
    wanted = int(np.ceil(len(groups) * min(1, _MOST_CHARACTERS / kb.manifest.counts["characters"])))
    rows = np.concatenate([groups[number * len(groups) // wanted] for number in range(wanted)])
    return rows[np.asarray(kb.array("article_fold"))[rows] == ORDINARY]


def _joined(parts: list[tuple[Array, Array]]) -> tuple[Array, Array]:
    start = 0
    for examples, words in parts:
        examples[:, : columns.SENSES] += start
        start += len(words)
    return np.concatenate([part[0] for part in parts]), np.concatenate([part[1] for part in parts])


def _traits(kb: KnowledgeBase, examples: Array, table_rows: int) -> tuple[EntityTraits, tuple[Array, Array, Array]]:
    """The traits of any entity, and those of the examples' entities made ready for the learner."""
    is_frequent = np.bincount(examples[:, columns.SENSES] >> 8, minlength=kb.entity_count) >= _FREQUENT
    occurs = np.zeros(kb.entity_count, bool)
    for column in range(columns.SENSES, columns.BESIDE):
        occurs[examples[:, column] >> 8] = True
    traits = EntityTraits(kb, is_frequent, table_rows)
    return traits, (np.cumsum(occurs, dtype=np.int32) - 1, *traits.of(np.flatnonzero(occurs).astype(np.int32)))


def _fit(
    examples: Array, runs: tuple[Array, Array, Array], table_rows: int, words: Array | None, schedule: _Schedule
) -> tuple[Table, Table]:
    """The vectors of contexts, and those of traits."""
    random = np.random.default_rng(0)
    contexts = Table(np.zeros((table_rows, DIMENSIONS), np.float32), schedule.caution)
    # One side must start at random. Rows that no example has stay 0, and so say nothing.
    traits = Table(np.zeros((2 * table_rows, DIMENSIONS), np.float32), schedule.caution)
    used = np.flatnonzero(np.bincount(runs[2]))
    traits.values[used] = 0.05 * random.standard_normal((len(used), DIMENSIONS), np.float32)
    learner = Learner(contexts, traits, runs, words)
    for rate in schedule.rates:
        learner.learn(examples, random.permutation(len(examples)).astype(np.uint32), rate)
    return contexts, traits


def _write(draft: Draft, traits: EntityTraits, beside: tuple[Table, Table], topic: tuple[Table, Table]) -> None:
    count = draft.kb().entity_count
    entities = np.empty((count, 2, DIMENSIONS), np.int8)
    entity_units: list[float] = []
    for start in range(0, count, _ENTITIES_AT_ONCE):
        runs = traits.of(np.arange(start, min(start + _ENTITIES_AT_ONCE, count), dtype=np.int32))
        vectors = [table.sums(*runs) for _, table in (beside, topic)]
        entity_units = entity_units or [_unit(values) for values in vectors]
        for side in range(2):
            entities[start : start + _ENTITIES_AT_ONCE, side] = _in_bytes(vectors[side], entity_units[side])
    # An entity has some four traits, each of which counts half.
    types = beside[1].values[[traits.of_type(type) for type in range(len(TYPE_NAMES))]] / 2
    arrays, settings = {"entities": entities, "types": _in_bytes(types, entity_units[0])}, {}
    for name, (contexts, _), entity_unit in zip(("beside", "topic"), (beside, topic), entity_units, strict=True):
        unit = _unit(contexts.values)
        arrays[name], settings[f"{name}_unit"] = _in_bytes(contexts.values, unit), _TRUST * unit * entity_unit
    write_model(draft.folder, "vectors", PATTERNS, arrays, settings)


def _unit(values: Array) -> float:
    """What one step of a byte is worth."""
    return float(max(values.max(), -values.min(), 1e-6)) / 127


def _in_bytes(values: Array, unit: float) -> Array:
    return np.clip(np.rint(values / unit), -127, 127).astype(np.int8)
