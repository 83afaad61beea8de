"""Every array of the index, declared once: its type, its length and the part of the index that it belongs to.

Compiled code reads these arrays without checking bounds, so opening a knowledge base holds them against this list.
A model's arrays are not in it, since a model describes itself.
"""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from wikinym.kb.arrays import array_path, damaged
from wikinym.kb.manifest import Manifest

# The profiles of `kb/profiles.pxd` have 24 bits for an entity, and 0 means none.
MOST_ENTITIES = 2**24 - 1


class Values(NamedTuple):
    """`rows` says what it has a row for. All arrays that say the same have as many, and so does the manifest."""

    typecode: str
    rows: str = ""
    width: int = 1
    # A row after the last one, which says where that ends.
    has_end_row: bool = False
    # Its values without the withheld articles are stored too, as `NAME.withheld_positions` and `NAME.withheld_values`.
    is_statistic: bool = False
    # A hash table needs a free slot, at which a search can end.
    is_hash_table: bool = False
    # The first format that has it.
    since: int = 1


class Runs(NamedTuple):
    """For each row a run of `NAME.bytes` (a string) or of `NAME.members` (numbers), found through `NAME.offsets`."""

    content: str
    rows: str
    is_statistic: bool = False
    since: int = 1


_BY_TITLE = Values("I", width=3, is_hash_table=True)
# A part is the arrays that one stage writes.
PARTS: dict[str, dict[str, Values | Runs]] = {
    "articles": {
        "article_group_starts": Values("q", has_end_row=True),
        "article_shard_groups": Values("q", has_end_row=True),
    },
    "first_sentences": {"first_sentences": Runs("bytes", "articles")},
    "folds": {"article_fold": Values("B", "articles")},
    "endings": {"endings": Runs("bytes", "endings"), "ending_bases": Runs("bytes", "endings")},
    "name_endings": {
        "name_endings": Runs("bytes", "name endings", since=2),
        "name_ending_bases": Runs("bytes", "name endings", since=2),
    },
    "prefixes": {"prefixes": Runs("bytes", "prefixes", since=2), "prefix_bases": Runs("bytes", "prefixes", since=2)},
    "entities": {
        "titles": Runs("bytes", "entities"),
        "entity_by_title": _BY_TITLE,
        "entity_page_id": Values("I", "entities"),
        "entity_article": Values("i", "entities"),
        "article_entity": Values("i", "articles"),
        "page_ids": Values("I", "page ids"),
        "page_entities": Values("I", "page ids"),
    },
    "ids": {
        "entity_wikidata": Values("I", "entities"),
        "wikidata_ids": Values("I", "wikidata_ids"),
        "wikidata_entities": Values("I", "wikidata_ids"),
    },
    "links": {"entity_links": Values("I", "entities", is_statistic=True)},
    "titles": {"title_words": Runs("members", "entities"), "title_slots": Values("Q", is_hash_table=True)},
    "names": {
        "names": Runs("bytes", "names"),
        "name_slots": Values("Q", is_hash_table=True),
        "name_rows": Values("I", "names", 5, has_end_row=True, is_statistic=True),
        "sense_rows": Values("I", "senses", 4, is_statistic=True),
        "entity_names": Runs("members", "entities"),
    },
    "contexts": {
        "context_words": Runs("members", "entities", is_statistic=True),
        "neighbours": Runs("members", "entities", is_statistic=True),
    },
    "usage": {
        "name_usage": Values("I", "names", 3, is_statistic=True),
        "word_rows": Values("I", "word slots", 4, is_statistic=True, is_hash_table=True),
    },
    "types": {
        "entity_is_name": Values("B", "entities"),
        "entity_type": Values("B", "entities"),
        "entity_type_confidence": Values("B", "entities"),
        "entity_gender": Values("B", "entities"),
        "entity_fine_type": Values("H", "entities"),
        "entity_infobox": Values("I", "entities"),
        "entity_head_noun": Values("I", "entities"),
        "fine_types": Runs("bytes", "fine types"),
        "infoboxes": Runs("bytes", "infoboxes"),
        "head_nouns": Runs("bytes", "head nouns"),
    },
    "gazetteer": {
        "gazetteer_names": Values("I", "names", is_statistic=True),
        "gazetteer_words": Values("I", "word slots", 2, is_statistic=True),
    },
    "references": {
        "fine_types_words": Values("Q", "fine types"),
        "infoboxes_words": Values("Q", "infoboxes"),
        "head_nouns_words": Values("Q", "head nouns"),
        "word_female_share": Values("B", "word slots"),
        "word_given_share": Values("B", "word slots"),
    },
    "wiki": {
        "wiki_other_titles": Runs("bytes", "other pages"),
        "wiki_other_article": Values("i", "other pages"),
        "wiki_other_by_title": _BY_TITLE,
        "wiki_article_node": Values("i", "articles"),
        "wiki_redirects": Runs("bytes", "nodes"),
        "wiki_language_links": Runs("bytes", "nodes"),
        "wiki_freebase": Runs("bytes", "nodes"),
        "wiki_links_in": Runs("members", "nodes"),
        "wiki_type_source": Values("B", "entities"),
        "wiki_type_sources": Runs("bytes", "type sources"),
        "wiki_category_titles": Runs("bytes", "categories"),
        "wiki_category_by_title": _BY_TITLE,
        "wiki_category_page_id": Values("I", "categories"),
        "wiki_category_hidden": Values("B", "categories"),
        "wiki_category_language_links": Runs("bytes", "categories"),
        "wiki_category_articles": Runs("members", "categories"),
        "wiki_article_categories": Runs("members", "articles"),
        "wiki_subcategories": Runs("members", "categories"),
        "wiki_parents": Runs("members", "categories"),
    },
}
_NOT_IN_SLIM = ("articles", "folds", "wiki")
# Only a language with rules for pronouns has the first. A missing list of affixes is an empty one.
_OPTIONAL = ("references", "name_endings", "prefixes")
_PART_OF = {name: part for part in PARTS for name in PARTS[part]}


def part_of(array: str) -> str:
    """The part that a file of the index belongs to. Any that is not declared is a model's."""
    return _PART_OF.get(array.partition(".")[0], "models")


def serves_linking(array: str) -> bool:
    return ".withheld_" not in array and part_of(array) not in _NOT_IN_SLIM


def check_layout(folder: Path, manifest: Manifest, arrays: "Mapping[str, memoryview[Any]]") -> None:
    """Raise an error that names the first array that is missing, or has another type or length than it should."""
    counts = dict(manifest.counts)
    for name, shape in _expected(manifest, arrays):
        if name not in arrays:
            raise damaged(array_path(folder, name), "is missing")
        values = arrays[name]
        if values.format != shape.typecode:
            raise damaged(array_path(folder, name), f"has the type '{values.format}' in place of '{shape.typecode}'")
        rows = counts.setdefault(shape.rows or name, max(len(values) // shape.width - shape.has_end_row, 0))
        length = (max(rows, shape.is_hash_table) + shape.has_end_row) * shape.width
        if len(values) != length:
            raise damaged(array_path(folder, name), f"has {len(values):,} values in place of {length:,}")
        if name.endswith(".offsets"):
            counts[name] = values[-1]


def _expected(manifest: Manifest, arrays: Mapping[str, object]) -> Iterator[tuple[str, Values]]:
    for part, shapes in PARTS.items():
        files = [
            file
            for name, shape in shapes.items()
            if shape.since <= manifest.wikinym_format
            for file in _files(name, shape, with_withheld=not manifest.slim)
        ]
        is_needed = part not in _OPTIONAL and not (manifest.slim and part in _NOT_IN_SLIM)
        if is_needed or any(name in arrays for name, _ in files):
            yield from files


def _files(name: str, shape: Values | Runs, *, with_withheld: bool) -> Iterator[tuple[str, Values]]:
    if isinstance(shape, Runs):
        offsets, name = f"{name}.offsets", f"{name}.{shape.content}"
        yield offsets, Values("q", shape.rows, has_end_row=True)
        shape = Values("B" if shape.content == "bytes" else "I", offsets, is_statistic=shape.is_statistic)
    yield name, shape
    if shape.is_statistic and with_withheld:
        yield f"{name}.withheld_positions", Values("I", f"{name}.withheld")
        yield f"{name}.withheld_values", Values(shape.typecode, f"{name}.withheld")
