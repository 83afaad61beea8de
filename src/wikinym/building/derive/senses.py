"""From the uses of names, sorted by key, to names and their senses in the order of the index.

Uses with one exact key are one name, shown in its most linked spelling. Names with one folded key, which ignores case
and diacritics, are a group. A column `kept_X` is `X` without the withheld articles.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from wikinym.kb.names import Source, Spelling
from wikinym.kb.writing import Array

# The order in which the uses must come. Each name's spelling is its first with the highest count.
ORDER = "folded, exact, entity, hash(name)"


class Senses(NamedTuple):
    name: Array  # the row among the batch's names
    entity: Array
    links: Array
    articles: Array
    sources: Array
    kept_links: Array
    kept_articles: Array
    kept_sources: Array


class Names(NamedTuple):
    name: pa.Array
    exact: Array  # the key
    spelling: Array  # flags
    length: Array  # in tokens
    senses: Array  # how many
    links: Array
    sources: Array
    kept_links: Array
    kept_sources: Array


def names_and_senses(uses: Iterable[pa.RecordBatch], floor: float) -> Iterator[tuple[Names, Senses]]:
    """A sense that only anchors give is dropped if it has less than the share `floor` of its name's links."""
    for batch in _whole_groups(uses):
        yield _summed(batch, floor)


def _whole_groups(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    rest: list[pa.RecordBatch] = []
    for batch in batches:
        folded = batch["folded"].to_numpy()
        if last_group := int(folded.searchsorted(folded[-1])):
            yield pa.concat_batches([*rest, batch[:last_group]])
            rest = []
        rest.append(batch[last_group:])
    if rest:
        yield pa.concat_batches(rest)


def _summed(uses: pa.RecordBatch, floor: float) -> tuple[Names, Senses]:
    def column(name: str) -> Array:
        return uses[name].to_numpy()

    starts_name = _changes(column("exact"))
    name_of_use, name_starts = starts_name.cumsum() - 1, np.flatnonzero(starts_name)
    sense_starts = np.flatnonzero(starts_name | _changes(column("entity")))
    senses = Senses(
        name_of_use[sense_starts],
        column("entity")[sense_starts],
        *(
            (np.bitwise_or if field.endswith("sources") else np.add).reduceat(column(field), sense_starts, dtype="u4")
            for field in Senses._fields[2:]
        ),
    )
    links, kept_links = (np.add.reduceat(column(field), name_starts, dtype="u4") for field in ("links", "kept_links"))
    least = links[senses.name] * floor
    rare = (least > 1) & (senses.sources == Source.ANCHOR) & (senses.links < least)
    senses = Senses(*(values[~rare] for values in senses))

    # A name that has lost all its senses goes too.
    starts_senses = _changes(senses.name)
    first_senses = np.flatnonzero(starts_senses)
    left = senses.name[first_senses]
    starts_group = _changes(column("folded")[name_starts[left]])
    order = _falling(links[left], within=starts_group.cumsum())
    rows = left[order]
    last_of_group = np.roll(starts_group, -1) * np.uint8(Spelling.LAST_OF_GROUP)
    names = Names(
        uses["name"].take(_first_highest(column("links"), name_starts)[rows]),
        column("exact")[name_starts[rows]],
        np.minimum.reduceat(column("spelling"), name_starts)[rows] | last_of_group,
        column("length")[name_starts[rows]],
        np.diff(first_senses, append=len(senses.name))[order],
        links[rows],
        np.bitwise_or.reduceat(senses.sources, first_senses)[order],
        kept_links[rows],
        np.bitwise_or.reduceat(senses.kept_sources, first_senses)[order],
    )
    senses = senses._replace(name=order.argsort(kind="stable")[starts_senses.cumsum() - 1])
    is_titled = senses.sources & (Source.TITLE | Source.REDIRECT) > 0
    order = _falling(2 * senses.links + is_titled, within=senses.name)
    return names, Senses(*(values[order] for values in senses))


def _changes(values: Array) -> Array:
    return np.append(True, values[1:] != values[:-1])[: len(values)]


def _falling(values: Array, within: Array) -> Array:
    """The order that sorts by `within`, and then by falling 32-bit values. Ties stay as they are."""
    return np.argsort((within << 32) - values, kind="stable")


def _first_highest(values: Array, starts: Array) -> Array:
    """For each run of 32-bit values that begins at one of `starts`, the place of its first highest value."""
    return -np.maximum.reduceat((values.astype(np.int64) << 32) - np.arange(len(values)), starts) & 0xFFFFFFFF
