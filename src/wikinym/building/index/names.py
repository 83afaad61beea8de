"""The stage `name_index`: names and their senses as `kb/names.pxd` lays them out, and the hash table over them."""

import numpy as np

from wikinym.building.build import Build
from wikinym.building.derive.names import read_names
from wikinym.kb.names import Spelling, insert_groups
from wikinym.kb.sql import columns_of
from wikinym.kb.writing import (
    Array,
    new_array,
    read_batches,
    rows_of,
    statistic_writer,
    string_table,
    write_groups,
    write_strings,
)
from wikinym.text.tokens import Tokens


def index_names(build: Build) -> None:
    write_strings(build.folder, "names", (names["name"] for names in read_names(build)))
    _write_name_rows(build)
    _write_slots(build)
    whole, kept = ("count", "articles", "sources"), ("kept_count", "kept_articles", "kept_sources")
    with statistic_writer(build.folder, "sense_rows") as append:
        for senses in read_batches(build.table("senses"), "entity", *whole, *kept):
            append(rows_of(senses, "entity", *whole), rows_of(senses, "entity", *kept))
    with build.sql() as database:
        query = "SELECT entity, name_id FROM senses ORDER BY entity, count DESC, name_id"
        write_groups(build.folder, "entity_names", build.manifest.counts["entities"], columns_of(database, query))


def _write_name_rows(build: Build) -> None:
    with statistic_writer(build.folder, "name_rows") as append:
        for names in read_names(build):
            append(
                rows_of(names, "check", "first_sense", "links", "sources", "spelling"),
                rows_of(names, "check", "first_sense", "kept_links", "kept_sources", "spelling"),
            )
        end = np.array([0, build.manifest.counts["senses"], 0, 0, 0])
        append(end, end)


def _write_slots(build: Build) -> None:
    """Each group of names takes a slot, and so does each run of tokens that one starts with."""
    groups = prefixes = 0
    for names in read_names(build):
        lengths = names["length"].to_numpy()[_group_starts(names["spelling"].to_numpy())]
        groups, prefixes = groups + len(lengths), prefixes + int(lengths.sum())
    tokens = Tokens(build.language)
    with new_array(build.folder, "name_slots", np.uint64, max(2 * groups, prefixes * 9 // 8) + 8) as slots:
        for names in read_names(build):
            firsts = names.select(["name", "name_id"]).take(_group_starts(names["spelling"].to_numpy()))
            insert_groups(slots, tokens, string_table(firsts["name"]), firsts["name_id"].to_numpy().view(np.uint32))


def _group_starts(spellings: Array) -> Array:
    """A batch holds whole groups, so its first name starts one, as does each name after the last of a group."""
    return np.flatnonzero(np.roll(spellings & Spelling.LAST_OF_GROUP, 1))
