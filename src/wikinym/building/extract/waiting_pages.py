"""Pages that wait for the wiki's templates.

Template pages lie anywhere in a dump, and unpacking it twice would cost a third of the build's time. So each shard is
unpacked once into two files: its Template pages, and all its pages in a form that is quick to read again.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa

from wikinym.building.extract.columns import Rows
from wikinym.building.extract.row_groups import row_groups
from wikinym.building.extract.template_store import ENGLISH, ENGLISH_PREFIX, TEMPLATE_ROWS, parquet_rows, write_store
from wikinym.kb.articles import shard_file
from wikinym.languages import Language
from wikinym.runner import Runner
from wikinym.sources.dumps import DumpShard, Page, Site, read_pages
from wikinym.sources.dumps.pages import TEMPLATE
from wikinym.wikitext.parser import MAX_PAGE_LENGTH, Parser
from wikinym.wikitext.template_pages import TemplatePage, disambiguation_switches, read_template_page

_GROUP_CHARACTERS = 1_000_000
_PAGE_ROWS = pa.schema(
    {"id": pa.uint32(), "namespace": pa.int32(), "title": pa.string(), "redirect": pa.string(), "text": pa.string()}
)


@dataclass
class WaitingPages:
    folder: Path
    site: Site
    language: Language

    @property
    def store(self) -> Path:
        return self.folder / "templates.sqlite"

    def gather(self, shards: list[DumpShard], english_links: list[tuple[int, str]], runner: Runner) -> None:
        """Unpack the shards, and make the `store` of their Template pages."""
        if not self.store.exists():
            runner.run([partial(self._unpack, *task) for task in enumerate(shards)], "Unpacking the dump")
            write_store(self.store, [self._templates(number) for number in range(len(shards))], english_links)

    def pages(self, number: int, shard: DumpShard) -> Iterator[Page]:
        """A shard that has to be read again, without some of its pages, comes from the dump."""
        if shard.repeats or not self._pages(number).exists():
            return read_pages(shard, self.site)
        rows: Iterator[Any] = parquet_rows([self._pages(number)])
        return (Page(*row) for row in rows)

    def release(self, number: int) -> None:
        self._pages(number).unlink(missing_ok=True)

    def _pages(self, number: int) -> Path:
        return self.folder / "pages" / shard_file(number)

    def _templates(self, number: int) -> Path:
        return self.folder / "templates" / shard_file(number)

    def _unpack(self, number: int, shard: DumpShard) -> None:
        # This file is the last to be finished.
        if self._templates(number).exists():
            return
        parser = Parser(self.language, self.site.namespaces, self.site.first_letter, self.site.own_prefixes())
        switches = disambiguation_switches(self.language.wikitext)
        with (
            row_groups(Rows(TEMPLATE_ROWS), self._templates(number), _GROUP_CHARACTERS) as templates,
            row_groups(Rows(_PAGE_ROWS), self._pages(number), _GROUP_CHARACTERS) as pages,
        ):
            for page in read_pages(shard, self.site):
                pages.rows.add((page.id, page.namespace, page.title, page.redirect, page.text))
                pages.grow(100 + len(page.text))
                if page.namespace == TEMPLATE and len(page.text) <= MAX_PAGE_LENGTH:
                    template = _template(page, parser, switches)
                    templates.rows.add((page.id, page.title, *template))
                    templates.grow(100 + len(template.body or ""))


def _template(page: Page, parser: Parser, switches: tuple[str, ...]) -> TemplatePage:
    if (target := page.redirect or parser.redirect(page.text)) is not None:
        namespace, title = parser.title(target) or (None, "")
        return TemplatePage(redirect=title if namespace == TEMPLATE else None)
    template = read_template_page(page.text, switches)
    if f"[[{ENGLISH}:" not in page.text:
        return template
    parsed = parser.parse(page.title, page.text)
    english = dict(zip(parsed.language_codes, parsed.language_titles, strict=True)).get(ENGLISH, "")
    prefix, title = english[: len(ENGLISH_PREFIX)], english[len(ENGLISH_PREFIX) :].strip()
    return template._replace(english=title) if prefix.capitalize() == ENGLISH_PREFIX else template
