"""Small wikis kept as one readable text file, and the dumps made from them.

A `.wiki` file opens with TOML: the language `code` and any local names of `namespaces`. The pages follow:

    @@ Oslo = Q585
    '''Oslo''' is the capital of [[Norway]].

    @@ Christiania -> Oslo

The first is a page with its Wikidata id, which is optional, and the second a redirect.
"""

import re
import tomllib
from pathlib import Path
from typing import Self
from xml.sax.saxutils import escape, quoteattr

import msgspec

_NAMESPACES = {0: "", 4: "Wikipedia", 6: "File", 10: "Template", 14: "Category"}
_HEADING = re.compile(r"^@@ (.+?)(?: = (Q\d+))?(?: -> (.+))?$", re.MULTILINE)
_REDIRECT = re.compile(r"#REDIRECT\s*\[\[([^]#|]+)", re.IGNORECASE)

_SITE = """\
<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11" xml:lang="{code}">
<siteinfo>
<sitename>Miniature wiki</sitename><dbname>{wiki}</dbname>
<base>https://{code}.wikipedia.org/wiki/Main_Page</base><case>first-letter</case>
<namespaces>{namespaces}</namespaces>
</siteinfo>
{pages}</mediawiki>
"""
_PAGE = """\
<page>
<title>{title}</title><ns>{namespace}</ns><id>{id}</id>{redirect}
<revision><id>{id}</id><model>wikitext</model><text xml:space="preserve">{text}</text></revision>
</page>
"""
_PAGE_PROPS = """\
CREATE TABLE `page_props` (
  `pp_page` int(10) unsigned NOT NULL,
  `pp_propname` varbinary(60) NOT NULL,
  `pp_value` blob NOT NULL,
  `pp_sortkey` float DEFAULT NULL
);
INSERT INTO `page_props` VALUES {rows};
-- Dump completed
"""


class MiniatureWiki(msgspec.Struct):
    """`pages` gives the wikitext by title, and `wikidata` an item's id by title."""

    pages: dict[str, str]
    code: str = "en"
    namespaces: dict[int, str] = {}
    wikidata: dict[str, str] = {}

    @classmethod
    def read(cls, path: Path) -> Self:
        header, *parts = _HEADING.split(path.read_text(encoding="utf-8"))
        wiki = msgspec.convert({"pages": {}, **tomllib.loads(header)}, cls, str_keys=True)
        for start in range(0, len(parts), 4):
            title, item, target, text = parts[start : start + 4]
            wiki.pages[title] = f"#REDIRECT [[{target}]]" if target else text.strip()
            if item:
                wiki.wikidata[title] = item
        return wiki

    def write_dump(self, folder: Path) -> Path:
        """Write the XML dump, whose path is returned, and beside it the SQL table with any Wikidata ids."""
        wiki = f"{self.code.replace('-', '_')}wiki"
        namespaces = _NAMESPACES | self.namespaces
        page_ids = {title: number for number, title in enumerate(self.pages, 1)}
        folder.mkdir(parents=True, exist_ok=True)
        if self.wikidata:
            rows = (f"({page_ids[title]},'wikibase_item','{item}',NULL)" for title, item in self.wikidata.items())
            (folder / f"{wiki}-latest-page_props.sql").write_bytes(_PAGE_PROPS.format(rows=",".join(rows)).encode())
        xml = _SITE.format(
            code=self.code,
            wiki=wiki,
            namespaces="".join(f'<namespace key="{key}">{name}</namespace>' for key, name in namespaces.items()),
            pages="".join(_page(page_ids[title], title, text, namespaces) for title, text in self.pages.items()),
        )
        dump = folder / f"{wiki}-latest-pages-articles.xml"
        dump.write_bytes(xml.encode())
        return dump


def _page(page_id: int, title: str, text: str, namespaces: dict[int, str]) -> str:
    redirect = _REDIRECT.match(text)
    return _PAGE.format(
        id=page_id,
        title=escape(title),
        namespace=next((key for key, name in namespaces.items() if name and title.startswith(f"{name}:")), 0),
        redirect=f"<redirect title={quoteattr(redirect[1])}/>" if redirect else "",
        text=escape(text),
    )
