"""The pages of a shard, in every version of the export schema."""

from collections.abc import Iterator
from typing import Any

import msgspec
from lxml import etree

from wikinym.errors import WikinymError
from wikinym.sources.damage import damaged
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
    # By default, lxml reads no outside entities.
    parser: Any = etree.XMLPullParser(tag=("{*}page", "{*}revision"), huge_tree=True)
    newest = None
    title = None
    try:
        for chunk in read_xml(shard):
            parser.feed(chunk)
            for _, element in parser.read_events():
                if element.tag.endswith("revision"):
                    newest = element if newest is None else _keep_newer(newest, element)
                    continue
                fields = {child.tag.rpartition("}")[2]: child for child in element.iterchildren(etree.Element)}
                title = fields["title"].text if "title" in fields else None
                if page := _page(title, fields, newest, prefixes):
                    yield page
                newest = None
                fields.clear()
                del element.getparent()[: element.getparent().index(element)]
        parser.close()
    except etree.XMLSyntaxError as error:
        pages_before = [element for _, element in parser.read_events() if element.tag.endswith("page")]
        title = pages_before[-1].findtext("{*}title") if pages_before else title
        place = f"after the page '{title}'" if title else f"from byte {shard.start:,} on"
        raise damaged(shard.source, f"bad XML {place}: {error.msg.partition(', line ')[0]}") from error
    except ValueError as error:
        raise WikinymError(f"{shard.source}: the page '{title or ''}' cannot be read: {error}.") from error


def _keep_newer(first: etree._Element, second: etree._Element) -> etree._Element:
    """Drop the older revision at once, since a page's history can be larger than memory."""
    older, newer = sorted((first, second), key=_age)
    older.clear()
    return newer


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
    return Page(
        id=int(fields["id"].text or 0) if "id" in fields else 0,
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
