"""A worker's part of the stage `read`: one shard of the dump to its Parquet files."""

import zlib
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import repeat
from pathlib import Path
from typing import Any, get_args, get_origin

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from wikinym.kb.articles import shard_file
from wikinym.kb.names import Source
from wikinym.languages import Language
from wikinym.runner.files import atomic
from wikinym.sources.dumps import DumpShard, Page, Site, read_pages
from wikinym.text.characters import fold
from wikinym.text.tokens import Tokens
from wikinym.wikitext.page import ParsedPage
from wikinym.wikitext.parser import MAX_PAGE_LENGTH, Parser

# In the scratch folder: the sorted 64-bit ids of the pages that the SQL tables mark as disambiguation pages.
DISAMBIGUATION_IDS = "disambiguation_ids"
# The draw of a page that is never withheld.
NO_DRAW = 2**32 - 1
# Small enough that reading one article takes a millisecond or two.
_ROW_GROUP_CHARACTERS = 400_000
_ARROW_TYPES = {str: pa.string(), int: pa.int32(), bool: pa.bool_()}
_STRINGS = pa.list_(pa.string())

_PARSED_FIELDS = pa.schema(
    (field.name, pa.list_(_ARROW_TYPES[get_args(field.type)[0]]) if get_origin(field.type) is list else pa.string())
    for field in msgspec.structs.fields(ParsedPage)
    if field.name != "redirect"
)
_ARTICLES = pa.schema(
    [
        ("page_id", pa.uint32()),
        ("title", pa.string()),
        ("first_sentence", pa.string()),
        ("characters", pa.int32()),
        ("draw", pa.uint32()),
        *_PARSED_FIELDS,
    ]
)
_PAGES = pa.schema(
    {
        "page_id": pa.uint32(),
        "namespace": pa.int32(),
        "title": pa.string(),
        "redirect": pa.string(),
        "categories": _STRINGS,
        "language_codes": _STRINGS,
        "language_titles": _STRINGS,
    }
)


class ReadShard(msgspec.Struct):
    # The number of articles in each row group of the shard's file.
    groups: list[int]
    # The titles of the pages that were left out.
    too_long: list[str]


@dataclass
class ShardReader:
    tables: Path
    scratch: Path
    site: Site
    language: Language
    keep_wikitext: bool

    def __call__(self, task: tuple[int, DumpShard]) -> ReadShard:
        number, shard = task
        marker = self.scratch / "read" / f"{number}.json"
        if not marker.exists():
            outcome = self._read(shard, shard_file(number))
            with atomic(marker) as path:
                path.write_bytes(msgspec.json.encode(outcome))
        return msgspec.json.decode(marker.read_bytes(), type=ReadShard)

    def _read(self, shard: DumpShard, file_name: str) -> ReadShard:
        parser = Parser(self.language, self.site.namespaces, self.site.first_letter)
        tokens = Tokens(self.language)
        schema = _ARTICLES.append(pa.field("wikitext", pa.string())) if self.keep_wikitext else _ARTICLES
        articles, pages, uses = [], [], _NameUses()
        flagged = memoryview((self.scratch / DISAMBIGUATION_IDS).read_bytes()).cast("q")
        too_long = []
        for page in read_pages(shard, self.site):
            if len(page.text) > MAX_PAGE_LENGTH:
                too_long.append(page.title)
                continue
            parsed = parser.parse(page.title, page.text)
            place = bisect_left(flagged, page.id)
            if parsed.kind != "redirect" and page.id in flagged[place : place + 1]:
                parsed.kind = "disambiguation"
            row = msgspec.structs.asdict(parsed) | {"page_id": page.id or None, "title": page.title}
            redirect = _redirect_target(parser, page, parsed)
            if page.namespace != 0 or redirect is not None:
                pages.append(row | {"namespace": page.namespace, "redirect": redirect})
                continue
            # A number that is random, yet the same in every build. The lowest ones are withheld for training.
            eligible = parsed.kind == "article" and parsed.link_targets
            draw = zlib.crc32(f"{page.id} {page.title}".encode()) if eligible else NO_DRAW
            row |= {"first_sentence": tokens.first_sentence(parsed.text), "characters": len(parsed.text), "draw": draw}
            articles.append(row | {"wikitext": page.text} if self.keep_wikitext else row)
            uses.add_page(page.title, parsed, draw)
        _write(pa.Table.from_pylist(pages, _PAGES), self.tables / "pages" / file_name)
        _write(uses.table(), self.scratch / "uses" / file_name)
        groups = _row_groups(articles)
        _write(pa.Table.from_pylist(articles, schema), self.tables / "articles" / file_name, groups)
        return ReadShard(groups, too_long)


def _redirect_target(parser: Parser, page: Page, parsed: ParsedPage) -> str | None:
    """None for a page that is no redirect, and "" for one that leads out of its namespace."""
    if page.redirect is None:
        return (parsed.redirect or "") if parsed.kind == "redirect" else None
    namespace, title = parser.title(page.redirect) or (None, "")
    return title if namespace == page.namespace else ""


class _NameUses:
    """Every name that a page gives for a title, with the number of links that do so."""

    def __init__(self) -> None:
        self._names: list[str] = []
        self._targets: list[str] = []
        self._counts: list[int] = []
        # The source, draw and `in_prose` of each run of rows, and its length.
        self._runs: list[tuple[int, int, bool, int]] = []

    def add_page(self, title: str, page: ParsedPage, draw: int) -> None:
        anchors = map(page.text.__getitem__, map(slice, page.link_starts, page.link_ends))
        self._add(zip(anchors, page.link_targets, strict=True), Source.ANCHOR, draw, in_prose=True)
        self._add(zip(page.other_anchors, page.other_targets, strict=True), Source.ANCHOR, draw)
        if page.kind == "disambiguation":
            self._add(zip(repeat(title), _disambiguation_entries(title, page)), Source.DISAMBIGUATION, draw)
        elif page.kind == "article":
            self._add(zip(page.bold_names, repeat(title)), Source.BOLD, draw)
            self._add(zip(page.infobox_names, repeat(title)), Source.INFOBOX, draw)

    def _add(self, pairs: Iterable[tuple[str, str]], source: int, draw: int, in_prose: bool = False) -> None:
        if counts := Counter(pairs):
            names, targets = zip(*counts, strict=True)
            self._names += names
            self._targets += targets
            self._counts += counts.values()
            self._runs.append((source, draw, in_prose, len(counts)))

    def table(self) -> pa.Table:
        source, draw, in_prose, lengths = np.array(self._runs, np.uint32).reshape(-1, 4).T
        return pa.table(
            {
                "name": pa.array(self._names, pa.string()),
                "target": pa.array(self._targets, pa.string()),
                "count": np.array(self._counts, np.uint32) * np.repeat(source == Source.ANCHOR, lengths),
                "source": np.repeat(source.astype(np.uint8), lengths),
                "draw": np.repeat(draw, lengths),
                "in_prose": np.repeat(in_prose > 0, lengths),
            }
        )


def _disambiguation_entries(title: str, page: ParsedPage) -> list[str]:
    """The links that start a list item or hold the ambiguous name. The others only describe an entry."""
    name, items = fold(title.partition(" (")[0]), set(page.item_starts)
    links = zip(page.link_starts, page.link_targets, strict=True)
    return [target for start, target in links if start in items or start - 1 in items or name in fold(target)]


def _row_groups(articles: list[dict[str, Any]]) -> list[int]:
    groups, size = [], _ROW_GROUP_CHARACTERS
    for article in articles:
        if size >= _ROW_GROUP_CHARACTERS:
            groups.append(0)
            size = 0
        groups[-1] += 1
        size += 200 + article["characters"] + 30 * len(article["other_targets"]) + len(article.get("wikitext", ""))
    return groups


def _write(table: pa.Table, path: Path, groups: list[int] | None = None) -> None:
    options = {"compression": "zstd", "compression_level": -1, "use_dictionary": False, "write_statistics": False}
    with atomic(path) as temporary, pq.ParquetWriter(temporary, table.schema, **options) as writer:
        start = 0
        for rows in [table.num_rows] if groups is None else groups:
            writer.write_table(table.slice(start, rows))
            start += rows
