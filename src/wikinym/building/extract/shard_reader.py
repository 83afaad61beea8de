"""A worker's part of the stage `read`: one shard of the dump to its Parquet files."""

import zlib
from bisect import bisect_left
from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from typing import get_args, get_origin

import msgspec
import pyarrow as pa

from wikinym.building.extract.columns import Rows
from wikinym.building.extract.first_sentences import first_sentence
from wikinym.building.extract.name_uses import NameUses
from wikinym.building.extract.row_groups import row_groups
from wikinym.building.extract.template_store import open_store
from wikinym.building.extract.waiting_pages import WaitingPages
from wikinym.building.scratch import DISAMBIGUATION_IDS, REDIRECT_IDS, USES
from wikinym.files.atomic import atomic
from wikinym.kb.articles import shard_file
from wikinym.kb.mapping import map_file
from wikinym.languages import Language
from wikinym.sources.dumps import DumpShard, Page, Site, read_pages
from wikinym.text.tokens import Tokens
from wikinym.wikitext.page import ParsedPage
from wikinym.wikitext.parser import MAX_PAGE_LENGTH, Parser

# An article's draw is its number in the lottery that picks the withheld articles. This one never wins.
NO_DRAW = 2**32 - 1
# Small enough that reading one article takes a millisecond or two.
_ROW_GROUP_CHARACTERS = 400_000
_ROW_GROUP_ROWS = 50_000
_ARROW_TYPES = {str: pa.string(), int: pa.int32(), bool: pa.bool_()}
_STRINGS = pa.list_(pa.string())

_PARSED_FIELDS = pa.schema(
    (field.name, pa.list_(_ARROW_TYPES[get_args(field.type)[0]]) if get_origin(field.type) is list else pa.string())
    for field in msgspec.structs.fields(ParsedPage)
    if field.name not in ("redirect", "opening")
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
_article_fields = attrgetter(*_PARSED_FIELDS.names)
_page_fields = attrgetter(*_PAGES.names[4:])


class ReadShard(msgspec.Struct):
    has_text: bool
    # The titles of the pages that were left out.
    too_long: list[str]


@dataclass
class ShardReader:
    tables: Path
    scratch: Path
    site: Site
    language: Language
    keep_wikitext: bool
    # None where the Template pages are not used.
    waiting: WaitingPages | None

    def __call__(self, task: tuple[int, DumpShard]) -> ReadShard:
        number, shard = task
        marker = self.marker(number)
        if not marker.exists():
            site, waiting = self.site, self.waiting
            with open_store(waiting.store) if waiting else nullcontext() as templates:
                parser = Parser(self.language, site.namespaces, site.first_letter, site.own_prefixes(), templates)
                pages = waiting.pages(number, shard) if waiting else read_pages(shard, site)
                outcome = self._read(pages, parser, shard_file(number))
            with atomic(marker, one_of_many=True) as path:
                path.write_bytes(msgspec.json.encode(outcome))
        if self.waiting:
            self.waiting.release(number)
        return msgspec.json.decode(marker.read_bytes(), type=ReadShard)

    def marker(self, number: int) -> Path:
        """The file that says that a shard has been read."""
        return self.scratch / "read" / f"{number}.json"

    def _is_sql_redirect(self, page_id: int) -> bool:
        path = self.scratch / REDIRECT_IDS
        if not (size := path.stat().st_size):
            return False
        with path.open("rb") as file:
            return _is_among(map_file(file, size).cast("q"), page_id)

    def _read(self, source: Iterable[Page], parser: Parser, file_name: str) -> ReadShard:
        tokens = Tokens(self.language)
        schema = _ARTICLES.append(pa.field("wikitext", pa.string())) if self.keep_wikitext else _ARTICLES
        flagged = memoryview((self.scratch / DISAMBIGUATION_IDS).read_bytes()).cast("q")
        has_text, too_long, uses = False, [], NameUses(self.language)
        with (
            row_groups(Rows(schema), self.tables / "articles" / file_name, _ROW_GROUP_CHARACTERS) as articles,
            row_groups(Rows(_PAGES), self.tables / "pages" / file_name, _ROW_GROUP_ROWS) as pages,
            row_groups(uses, self.scratch / USES / file_name, _ROW_GROUP_ROWS) as use_groups,
        ):
            for page in source:
                if len(page.text) > MAX_PAGE_LENGTH:
                    too_long.append(page.title)
                    continue
                parsed = parser.parse(page.title, page.text)
                redirect = _redirect_target(parser, page, parsed)
                if redirect is None and not page.text and self._is_sql_redirect(page.id):
                    redirect = ""  # an export has lost its text, and the SQL table will give its target
                if page.namespace != 0 or redirect is not None:
                    pages.rows.add((page.id or None, page.namespace, page.title, redirect, *_page_fields(parsed)))
                    pages.grow(1)
                    continue
                if _is_among(flagged, page.id):
                    parsed.kind = "disambiguation"
                # A number that is random, yet the same in every build. The lowest ones are withheld for training.
                eligible = parsed.kind == "article" and parsed.link_targets
                draw = zlib.crc32(f"{page.id} {page.title}".encode()) if eligible else NO_DRAW
                own = (page.id or None, page.title, first_sentence(parsed, tokens), len(parsed.text), draw)
                articles.rows.add((*own, *_article_fields(parsed), page.text))
                size = 200 + len(parsed.text) + 30 * len(parsed.other_targets)
                articles.grow(size + len(page.text) if self.keep_wikitext else size)
                has_text |= bool(parsed.text)
                uses.add_page(page.title, parsed, draw)
                use_groups.grow(len(parsed.link_targets) + len(parsed.other_targets))
        return ReadShard(has_text, too_long)


def _redirect_target(parser: Parser, page: Page, parsed: ParsedPage) -> str | None:
    """None for a page that is no redirect, and "" for one that leads out of its namespace."""
    if page.redirect is None:
        return (parsed.redirect or "") if parsed.kind == "redirect" else None
    namespace, title = parser.title(page.redirect) or (None, "")
    return title if namespace == page.namespace else ""


def _is_among(sorted_ids: memoryview, page_id: int) -> bool:
    place = bisect_left(sorted_ids, page_id)
    return page_id in sorted_ids[place : place + 1]
