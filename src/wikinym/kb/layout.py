"""Every array of the index, declared once: its type, its length, its valid values and the part that it belongs to.

Compiled code reads these arrays without checking bounds, so opening a knowledge base holds them against this list.
A model describes the shapes of its own arrays, so of those it says only what they have rows for, and what they index.
"""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from wikinym.documents import ENTITY_TYPES, GENDERS
from wikinym.kb.arrays import array_path, damaged
from wikinym.kb.manifest import Manifest

# The profiles of `kb/profiles.pxd` have 24 bits for an entity, and 0 means none.
MOST_ENTITIES = 2**24 - 1
# No search, group or run of a real wiki comes near this length. A longer one could make linking all but hang.
MOST_IN_A_ROW = 1 << 16
# Far beyond any weight or setting of a model, and small enough for sums of them to stay finite.
LARGEST_WEIGHT = 1e6


class Range(NamedTuple):
    """The valid values of a column that is used as an index. Of 64 unsigned bits, only the lower half counts."""

    # A number, or what the values are rows of.
    below: str | int
    column: int = 0
    least: int = 0
    # 1 where a row is stored plus one, or where a value may be the end of the last row.
    plus: int = 0
    # The bits that hold it.
    mask: int = -1
    # For offsets: the least and the greatest rise from one to the next.
    steps: tuple[int, int] | None = None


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
    ranges: tuple[Range, ...] = ()
    # Where rows form groups: the column and the flag that mark the last row of each.
    group_end: tuple[int, int] | None = None


class Runs(NamedTuple):
    """For each row a run of `NAME.bytes` (a string) or of `NAME.members` (numbers), found through `NAME.offsets`."""

    content: str
    rows: str
    is_statistic: bool = False
    since: int = 1
    ranges: tuple[Range, ...] = ()
    longest: int = MOST_IN_A_ROW


class Weights(NamedTuple):
    """A model's array in which no value is an index. The code that opens the model checks its shape."""

    # What it has a row for, if that is something of the index.
    rows: str = ""


def _rows(typecode: str, rows: str, of: str | int) -> Values:
    """An array of rows of something else. If it is signed, -1 stands for none."""
    return Values(typecode, rows, ranges=(Range(of, least=-typecode.islower()),))


_BY_TITLE = Values("I", width=3, is_hash_table=True)
_UNLIMITED = 1 << 62
# A part is the arrays that one stage writes.
PARTS: dict[str, dict[str, Values | Runs]] = {
    "articles": {
        "article_group_starts": Values("q", has_end_row=True),
        "article_shard_groups": Values("q", has_end_row=True),
    },
    "first_sentences": {"first_sentences": Runs("bytes", "articles", longest=_UNLIMITED)},
    "folds": {"article_fold": Values("B", "articles")},
    "endings": {"endings": Runs("bytes", "endings"), "ending_bases": Runs("bytes", "endings")},
    "name_endings": {
        "name_endings": Runs("bytes", "name endings", since=2),
        "name_ending_bases": Runs("bytes", "name endings", since=2),
    },
    "prefixes": {"prefixes": Runs("bytes", "prefixes", since=2), "prefix_bases": Runs("bytes", "prefixes", since=2)},
    "entities": {
        "titles": Runs("bytes", "entities"),
        "entity_by_title": _BY_TITLE._replace(ranges=(Range("entities", column=2, plus=1),)),
        "entity_page_id": Values("I", "entities"),
        "entity_article": _rows("i", "entities", of="articles"),
        "article_entity": _rows("i", "articles", of="entities"),
        "page_ids": Values("I", "page ids"),
        "page_entities": _rows("I", "page ids", of="entities"),
    },
    "ids": {
        "entity_wikidata": Values("I", "entities"),
        "wikidata_ids": Values("I", "wikidata_ids"),
        "wikidata_entities": _rows("I", "wikidata_ids", of="entities"),
    },
    "links": {"entity_links": Values("I", "entities", is_statistic=True)},
    "titles": {
        "title_words": Runs("members", "entities"),
        "title_slots": Values("Q", is_hash_table=True, ranges=(Range("entities", least=1, plus=1),)),
    },
    "names": {
        "names": Runs("bytes", "names"),
        # `kb/names.pxd` says what the bits and the columns of these three are.
        "name_slots": Values("Q", is_hash_table=True, ranges=(Range("names", plus=1, mask=~(1 << 30)),)),
        "name_rows": Values(
            "I",
            "names",
            5,
            has_end_row=True,
            is_statistic=True,
            ranges=(Range("senses", column=1, plus=1, steps=(1, MOST_ENTITIES)),),
            group_end=(4, 8),
        ),
        "sense_rows": Values("I", "senses", 4, is_statistic=True, ranges=(Range("entities"),)),
        "entity_names": Runs("members", "entities", ranges=(Range("names"),), longest=_UNLIMITED),
    },
    "context_words": {"context_words": Runs("members", "entities", is_statistic=True)},
    "neighbours": {"neighbours": Runs("members", "entities", is_statistic=True)},
    "usage": {
        "name_usage": Values("I", "names", 3, is_statistic=True),
        "word_rows": Values("I", "word slots", 4, is_statistic=True, is_hash_table=True),
    },
    "types": {
        "entity_is_name": Values("B", "entities"),
        "entity_type": _rows("B", "entities", of=len(ENTITY_TYPES) + 1),
        "entity_type_confidence": Values("B", "entities"),
        "entity_gender": _rows("B", "entities", of=len(GENDERS)),
        "entity_fine_type": _rows("H", "entities", of="fine types"),
        "entity_infobox": _rows("I", "entities", of="infoboxes"),
        "entity_head_noun": _rows("I", "entities", of="head nouns"),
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
    "links_in": {"wiki_links_in": Runs("members", "nodes")},
    "type_sources": {
        "wiki_type_source": Values("B", "entities"),
        "wiki_type_sources": Runs("bytes", "type sources"),
    },
    "wiki": {
        "wiki_other_titles": Runs("bytes", "other pages"),
        "wiki_other_article": Values("i", "other pages"),
        "wiki_other_by_title": _BY_TITLE,
        "wiki_article_node": Values("i", "articles"),
        "wiki_redirects": Runs("bytes", "nodes"),
        "wiki_language_links": Runs("bytes", "nodes"),
        "wiki_freebase": Runs("bytes", "nodes"),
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
MODEL_ARRAYS: dict[str, Values | Weights] = {
    "tagger_weights": Weights("hashed features"),
    "tagger_scales": Weights(),
    "tagger_classes": Weights("word slots"),
    "vectors_beside": Weights("hashed features"),
    "vectors_topic": Weights("hashed features"),
    "vectors_entities": Weights("entities"),
    "vectors_types": Weights(),
    # Only in a pruned linker. The second has rows of the first, which has one for each value of a byte.
    "vectors_shared": Weights(),
    "vectors_nearest": Weights("entities"),
    "redirects_targets": Values("i", "entities", ranges=(Range("entities"),)),
    # `Forest` checks the numbers of the features while it translates them into this version's.
    "ranker_splits": Weights(),
    "ranker_values": Weights(),
    "ranker_type_odds": Weights(),
    "salience_weights": Weights(),
}
_NOT_IN_SLIM = ("articles", "folds", "wiki", "links_in", "type_sources")
# Only a language with rules for pronouns has the first. A missing list of affixes is an empty one. Only format 1 has
# the last, which its ranker reads.
_OPTIONAL = ("references", "name_endings", "prefixes", "context_words")
_PART_OF = {name: part for part in PARTS for name in PARTS[part]}


def part_of(array: str) -> str:
    """The part that a file of the index belongs to. Any that is not declared is a model's."""
    return _PART_OF.get(array.partition(".")[0], "models")


def declaration(name: str) -> Values | Runs | Weights:
    """Of an array, or of a pair of them without `.offsets` or the like. A model's description is like its weights."""
    if name in _PART_OF:
        return PARTS[_PART_OF[name]][name]
    return Weights() if name.endswith("_description") else MODEL_ARRAYS[name]


def serves_linking(array: str) -> bool:
    return ".withheld_" not in array and part_of(array) not in _NOT_IN_SLIM


def check_layout(folder: Path, manifest: Manifest, arrays: "Mapping[str, memoryview[Any]]") -> dict[str, int]:
    """Raise an error that names the first array that is missing, or has another type or length than it should.

    Returns how many rows there are of each kind.
    """
    counts = dict(manifest.counts)
    for name, shape in declared_arrays(manifest, arrays):
        if name not in arrays:
            raise damaged(array_path(folder, name), "is missing")
        values = arrays[name]
        if values.format != shape.typecode:
            raise damaged(array_path(folder, name), f"has the type '{values.format}' in place of '{shape.typecode}'")
        kind = shape.rows or name
        counts[kind] = max(counts.get(kind, len(values) // shape.width - shape.has_end_row), int(shape.is_hash_table))
        length = (counts[kind] + shape.has_end_row) * shape.width
        if len(values) != length:
            raise damaged(array_path(folder, name), f"has {len(values):,} values in place of {length:,}")
        if name.endswith(".offsets"):
            counts[f"{name} end"] = values[-1]
    return counts


def declared_arrays(manifest: Manifest, arrays: Mapping[str, object]) -> Iterator[tuple[str, Values]]:
    """Those that a knowledge base must have, given that it has these."""
    present = {name.partition(".")[0] for name in arrays}
    for part, shapes in PARTS.items():
        files = [
            file
            for name, shape in shapes.items()
            if shape.since <= manifest.wikinym_format or name in present
            for file in _files(name, shape, with_withheld=not manifest.slim)
        ]
        is_needed = part not in _OPTIONAL and not (manifest.slim and part in _NOT_IN_SLIM)
        if is_needed or any(name in arrays for name, _ in files):
            yield from files
    yield from ((name, shape) for name, shape in MODEL_ARRAYS.items() if name in arrays and isinstance(shape, Values))


def _files(name: str, shape: Values | Runs, *, with_withheld: bool) -> Iterator[tuple[str, Values]]:
    if isinstance(shape, Runs):
        offsets, name = f"{name}.offsets", f"{name}.{shape.content}"
        valid = Range(f"{offsets} end", plus=1, steps=(0, shape.longest))
        yield offsets, Values("q", shape.rows, has_end_row=True, ranges=(valid,))
        typecode = "B" if shape.content == "bytes" else "I"
        shape = Values(typecode, f"{offsets} end", is_statistic=shape.is_statistic, ranges=shape.ranges)
    yield name, shape
    if shape.is_statistic and with_withheld:
        yield f"{name}.withheld_positions", Values("I", f"{name}.withheld")
        yield f"{name}.withheld_values", Values(shape.typecode, f"{name}.withheld")
