"""The generated wiki of `scale_wiki` as a run of Wikimedia's: multistream parts, and the SQL tables that go with them.

Usage: python benchmarks/scale_run.py DATA FOLDER SIZE

A part is 1/300 of the English Wikipedia's XML, and has about that share of the rows of each English table. Most of
those are about talk pages, files and other pages that a build reads past.
"""

import bz2
import gzip
import html
import random
import sys
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from scale_wiki import CATEGORY, NUMBER, OWN_WORD, filled, made_up_word, make_pattern, page_xml, title_of

from wikinym.files.atomic import atomic

WIKI, DAY = "simplewiki", "20261101"
PAGES_PER_STREAM = 100
ROWS_PER_STATEMENT = 5000
# For each part.
OTHER_PAGES = 90_000
OTHER_LINK_TARGETS = 290_000
HIDDEN_CATEGORIES = 100
FIRST_OTHER_ID = 500_000

COLUMNS = {
    "page": "page_id page_namespace page_title page_is_redirect page_is_new page_random page_touched "
    "page_links_updated page_latest page_len page_content_model page_lang",
    "page_props": "pp_page pp_propname pp_value pp_sortkey",
    "redirect": "rd_from rd_namespace rd_title rd_interwiki rd_fragment",
    "categorylinks": "cl_from cl_sortkey cl_timestamp cl_sortkey_prefix cl_type cl_collation_id cl_target_id",
    "linktarget": "lt_id lt_namespace lt_title",
    "langlinks": "ll_from ll_lang ll_title",
}
_LANGUAGES = b"de fr es it nl pl pt sv ru ja zh uk ar fa ca cs fi hu ko no tr vi".split()


def _id(number: int) -> bytes:
    return NUMBER + b"%06d" % number


def _quoted(title: bytes) -> bytes:
    plain = html.unescape(title.decode()).encode()
    return b"'%s'" % plain.replace(b"\\", b"\\\\").replace(b"'", b"\\'").replace(b" ", b"_")


def make_rows(pages: list[tuple[bytes, bytes]]) -> dict[str, list[bytes]]:
    draw = random.Random(0)
    rows: dict[str, list[bytes]] = {table: [] for table in COLUMNS}
    categories = {b"Upkeep %d" % number + OWN_WORD: number for number in range(HIDDEN_CATEGORIES)}
    hidden = list(categories)

    def add_page(page_id: bytes, namespace: int, title: bytes, is_redirect: bool, parents: Iterable[bytes]) -> None:
        times = [b"2026%02d%02d%06d" % (draw.randint(1, 10), draw.randint(1, 28), draw.randrange(240000)) for _ in "ab"]
        sizes = draw.randrange(10**9), draw.randrange(20_000)
        rows["page"].append(
            b"(%s,%d,%s,%d,0,%.12f,'%s','%s',%d,%d,'wikitext',NULL)"
            % (page_id, namespace, title, is_redirect, draw.random(), *times, *sizes)
        )
        for parent in dict.fromkeys(parents):
            added = b"20%02d-%02d-%02d %02d:%02d:%02d" % tuple(draw.randint(1, top) for top in (26, 12, 28, 23, 59, 59))
            target = _id(categories.setdefault(parent, len(categories)))
            key = title.upper()[:-1] + title[1:]
            rows["categorylinks"].append(b"(%s,%s,'%s','','page',1,%s)" % (page_id, key, added, target))

    for number, (title, text) in enumerate(pages):
        page_id, name = _id(number), _quoted(title.removeprefix(b"Category:"))
        if text.startswith(b"#REDIRECT [["):
            add_page(page_id, 0, name, True, [])
            rows["redirect"].append(b"(%s,0,%s,'','')" % (page_id, _quoted(text[12:-2])))
            continue
        parents = [*map(title_of, CATEGORY.findall(text)), *draw.sample(hidden, 2)]
        add_page(page_id, 14 if title.startswith(b"Category:") else 0, name, False, parents)
        properties = {b"defaultsort": name, b"wikibase-shortdesc": name, b"wikibase_item": b"'Q%s'" % page_id}
        rows["page_props"] += [b"(%s,'%s',%s,NULL)" % (page_id, *item) for item in properties.items()]
        codes = sorted(draw.sample(_LANGUAGES, draw.randint(0, 5)))
        rows["langlinks"] += [b"(%s,'%s',%s)" % (page_id, code, name.replace(b"_", b" ")) for code in codes]
    for number, title in enumerate(hidden, FIRST_OTHER_ID - HIDDEN_CATEGORIES):
        add_page(_id(number), 14, _quoted(title), False, [])
        rows["page_props"].append(b"(%s,'hiddencat','',NULL)" % _id(number))
    for number in range(FIRST_OTHER_ID, FIRST_OTHER_ID + OTHER_PAGES):
        add_page(_id(number), draw.choice([1, 2, 3, 6]), _quoted(draw.choice(pages)[0]), False, draw.sample(hidden, 4))
    rows["linktarget"] = [b"(%s,14,%s)" % (_id(number), _quoted(title)) for title, number in categories.items()]
    for number in range(FIRST_OTHER_ID, FIRST_OTHER_ID + OTHER_LINK_TARGETS):
        words = (made_up_word(draw.randrange(1, 300_000)).title().encode() for _ in range(3))
        rows["linktarget"].append(b"(%s,%d,'%s')" % (_id(number), draw.choice([0, 0, 2, 3]), b"_".join(words)))
    return rows


def _groups(items: Iterable[bytes], size: int) -> Iterator[list[bytes]]:
    rest = iter(items)
    return iter(lambda: list(islice(rest, size)), [])


def _statements(table: str, rows: list[bytes]) -> bytes:
    opening = f"INSERT INTO `{table}` VALUES\n".encode()
    return b"".join(opening + b",\n".join(group) + b";\n" for group in _groups(rows, ROWS_PER_STATEMENT))


def _piece(folder: Path, number: int, name: str) -> Path:
    return folder / f"part-{number + 1:02}" / name


def write_pieces(data: Path, folder: Path, size: int) -> None:
    """Write the parts that are not there yet, each with its rows of the tables."""
    missing = [number for number in range(size) if not _piece(folder, number, "pages.bz2").exists()]
    if not missing:
        return
    header, pages = make_pattern(data)
    header = header.replace(b">enwiki<", f">{WIKI}<".encode()).replace(b"//en.", b"//simple.")
    xml = (page_xml(number, *page) for number, page in enumerate(pages))
    streams = [header, *map(b"".join, _groups(xml, PAGES_PER_STREAM)), b"</mediawiki>\n"]
    statements = {table: _statements(table, rows) for table, rows in make_rows(pages).items()}
    for number in missing:
        for table, pattern in statements.items():
            # The level of gzip hardly changes the time of unpacking. That of bz2 does, so it stays Wikimedia's.
            with atomic(_piece(folder, number, f"{table}.gz")) as path:
                path.write_bytes(gzip.compress(filled(pattern, number), 1))
        with atomic(_piece(folder, number, "pages.bz2")) as path, path.open("wb") as file:
            file.writelines(bz2.compress(filled(stream, number)) for stream in streams)


def read_jobs(folder: Path, size: int) -> dict[str, dict[str, bytes]]:
    """The files of the run by job and name. Packed pieces, one after the other, are a valid gz file."""
    jobs: dict[str, dict[str, bytes]] = {"articlesmultistreamdump": {}}
    for number in range(size):
        ids = f"p{(number + 1) * 10**6 if number else 1}p{(number + 2) * 10**6 - 1}"
        name = f"pages-articles-multistream{number + 1}.xml-{ids}.bz2"
        jobs["articlesmultistreamdump"][name] = _piece(folder, number, "pages.bz2").read_bytes()
    for table, columns in COLUMNS.items():
        definitions = ",\n".join(f"  `{column}` varbinary(255)" for column in columns.split())
        start = gzip.compress(f"-- MariaDB dump\nCREATE TABLE `{table}` (\n{definitions}\n);\n".encode(), mtime=0)
        pieces = [_piece(folder, number, f"{table}.gz").read_bytes() for number in range(size)]
        content = b"".join([start, *pieces, gzip.compress(b"-- Dump completed\n", mtime=0)])
        jobs[f"{table.replace('_', '')}table"] = {f"{table}.sql.gz": content}
    return jobs


if __name__ == "__main__":
    write_pieces(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))
