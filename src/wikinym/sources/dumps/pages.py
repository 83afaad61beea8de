"""The pages of a shard, in every version of the export schema."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import msgspec
from lxml import etree

from wikinym.errors import WikinymError
from wikinym.files.reading import damaged
from wikinym.sources.dumps.shards import DumpShard, read_xml
from wikinym.sources.dumps.site import Site

MAIN, TEMPLATE, CATEGORY = NAMESPACES = (0, 10, 14)


class Page(msgspec.Struct, gc=False):
    id: int
    namespace: int
    # Without the namespace prefix.
    title: str
    # The target with its namespace prefix. Before schema 0.6, only the text names it.
    redirect: str | None
    text: str


def read_pages(shard: DumpShard, site: Site) -> Iterator[Page]:
    """The newest revision of each article, template and category page."""
    prefixes = {name: number for number, name in site.namespaces.items() if name}
    title, repeats = None, dict(shard.repeats)
    try:
        for element in _page_elements(shard):
            fields, revisions = {}, []
            for child in element.iterchildren(etree.Element):
                if (name := _local_name(child.tag)) == "revision":
                    revisions.append(child)
                else:
                    fields[name] = child
            title = fields["title"].text if "title" in fields else None
            if not (page := _page(title, fields, _newest(revisions), prefixes)):
                continue
            if repeats and repeats.get(key := (page.id, page.namespace, page.title)):
                repeats[key] -= 1
            else:
                yield page
    except etree.XMLSyntaxError as error:
        place = f"after the page '{title}'" if title else f"from byte {shard.start:,} on"
        raise damaged(shard.source, f"bad XML {place}: {error.msg.partition(', line ')[0]}") from error
    except ValueError as error:
        raise WikinymError(f"{shard.source}: the page '{title or ''}' cannot be read: {error}.") from error


def _page_elements(shard: DumpShard) -> Iterator[etree._Element]:
    """Each <page>, once the next one has started. They leave the tree a chunk at a time."""
    # By default, lxml reads no outside entities.
    parser: Any = etree.XMLPullParser(["start"], tag="{*}page", huge_tree=True)
    pages: list[etree._Element] = []
    for chunk in read_xml(shard):
        fault = None
        try:
            parser.feed(chunk)
        except etree.XMLSyntaxError as error:
            fault = error  # the pages before it say where it is
        pages += [page for _, page in parser.read_events()]
        yield from pages[:-1]
        if fault:
            raise fault
        del pages[:-1]
        for unfinished in pages:
            _drop_spent(unfinished)
    parser.close()
    yield from pages


def _drop_spent(unfinished: etree._Element) -> None:
    """Drop the pages before this one, and its older revisions: a page's history can be larger than memory."""
    root: Any = unfinished.getparent()
    del root[: root.index(unfinished)]
    whole = unfinished.findall("{*}revision")[:-1]
    for older in sorted(whole, key=_age)[:-1]:
        unfinished.remove(older)


@cache
def _local_name(tag: str) -> str:
    return tag.rpartition("}")[2]


def _newest(revisions: list[etree._Element]) -> etree._Element | None:
    return max(reversed(revisions), key=_age) if len(revisions) > 1 else revisions[0] if revisions else None


def _age(revision: etree._Element) -> tuple[str, int]:
    return revision.findtext("{*}timestamp", ""), int(revision.findtext("{*}id") or 0)


def _page(
    title: str | None, fields: dict[str, etree._Element], revision: etree._Element | None, prefixes: dict[str, int]
) -> Page | None:
    if not title:
        raise ValueError("it has no title")
    prefix, colon, rest = title.partition(":")
    namespace = int(fields["ns"].text or "") if "ns" in fields else prefixes.get(prefix, MAIN) if colon else MAIN
    if namespace not in NAMESPACES:
        return None
    page_id = int(fields["id"].text or 0) if "id" in fields else 0
    if not 0 <= page_id < 2**32:
        raise ValueError(f"its id {page_id} is not one of MediaWiki's, which have 32 bits and no sign")
    return Page(
        id=page_id,
        namespace=namespace,
        title=rest if namespace != MAIN and colon else title,
        redirect=fields["redirect"].get("title") or None if "redirect" in fields else None,
        text="" if revision is None else _text(revision),
    )


def _text(revision: etree._Element) -> str:
    # Only a direct child: other content slots have a <text> of their own.
    element = next(revision.iterchildren("{*}text"), None)
    if element is None:
        return ""
    text = element.text
    if text is None and (element.get("id") or element.get("location")) and int(element.get("bytes", 0)) > 0:
        raise ValueError("this is a stub dump, which has no text. Use the pages-articles files")
    return text or ""
