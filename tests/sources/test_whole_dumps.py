"""A build reads each page of a wiki once, or says why not."""

import gzip
import json
import shutil

import pyarrow.parquet as pq
import pytest
from sources.samples import dump, page, sql, write

import wikinym
from wikinym.errors import WikinymError
from wikinym.sources.dumps import find_files, missing_pages, read_site, site

OSLO = page(1, "Oslo", "'''Oslo''' is near [[Bergen]]. [[Category:Ports]]")
BERGEN = page(5001, "Bergen", "'''Bergen''' is near [[Oslo]].")
OLD_NAME = page(5002, "Christiania", "#REDIRECT [[Oslo]]", redirect="Oslo")
PORTS = page(5003, "Ports", "[[Category:Places]]", namespace=14)
WHOLE = [OSLO, BERGEN, OLD_NAME, PORTS]
RUN = "enwiki-20260101-"


def build(folder, files, by_name=False, **options):
    (folder / "dump").mkdir()
    paths = [write(folder / "dump" / name, content) for name, content in files.items()]
    notices = []
    kb = wikinym.build(
        paths if by_name else folder / "dump", folder / "kb", workers=1, notify=notices.append, **options
    )
    return kb, notices


def titles(kb, table):
    return sorted(pq.read_table(kb / "tables" / table, columns=["title"])["title"].to_pylist())


@pytest.mark.parametrize(
    ("files", "repeated"),
    [
        ({f"{RUN}pages-articles.xml.bz2": WHOLE, "enwiki-latest-pages-articles.xml.gz": WHOLE}, 4),
        ({"a.xml": [OSLO, BERGEN, OLD_NAME], "b.xml": [BERGEN, OLD_NAME, PORTS]}, 2),
        ({"joined.xml": [page(1, "Oslo", "An older [[Bergen]] [[Bergen]]."), *WHOLE, BERGEN]}, 2),
        ({f"{RUN}pages-articles1.xml-p1p5001.bz2": WHOLE[:2], f"{RUN}p5001p9000.xml.bz2": WHOLE[1:]}, 1),
        (
            {
                f"{RUN}pages-articles-multistream1.xml-p1p5000.bz2": WHOLE[:1],
                f"{RUN}pages-articles2.xml-p5001p9000.bz2": WHOLE[1:],
            },
            0,
        ),
    ],
)
def test_each_page_and_link_counts_once(tmp_path, files, repeated):
    kb, notices = build(tmp_path, {name: dump(*pages) for name, pages in files.items()}, by_name=True)
    assert (titles(kb, "articles"), titles(kb, "pages")) == (["Bergen", "Oslo"], ["Christiania", "Ports"])
    assert [wikinym.load(kb).lookup(name)[0].links for name in ("Oslo", "Bergen")] == [1, 1]
    assert [int(notice.split()[0]) for notice in notices if "more than once" in notice] == [repeated] * (repeated > 0)


@pytest.mark.parametrize("copy", ["ltgwiki-latest-pages-articles.xml.bz2", "{} (1).xml.bz2", "{}.xml (1).bz2", "a.xml"])
def test_a_copy_of_a_real_dump_is_not_even_read(shared_data, tmp_path, copy):
    real = shared_data / "dumps" / "ltgwiki-20170901-pages-articles.xml.bz2"
    for name in (real.name, copy.format("ltgwiki-20170901-pages-articles")):
        shutil.copy(real, tmp_path / name)
    assert find_files([tmp_path]).xml == [tmp_path / real.name]


def test_two_dumps_without_dates_in_their_names_are_refused(tmp_path, monkeypatch):
    files = {"old.xml": dump(*WHOLE), "new.xml": dump(OSLO, page(5001, "Bergen", "'''Bergen''' has changed."))}
    with pytest.raises(WikinymError, match=r"new\.xml and .*old\.xml hold two versions of the page 'Bergen'"):
        build(tmp_path, files)
    monkeypatch.setattr(site, "_SLOW_TO_READ_BYTES", 0)
    with pytest.raises(WikinymError, match="start with the same page, 'Oslo'"):
        read_site(find_files([tmp_path / "dump"]))


def test_samples_that_number_their_pages_afresh_are_both_read(tmp_path):
    kb, notices = build(tmp_path, {"a.xml": dump(OSLO), "b.xml": dump(page(1, "Bergen", "Near [[Oslo]]."))})
    assert titles(kb, "articles") == ["Bergen", "Oslo"]
    assert not [notice for notice in notices if "more than once" in notice]


LEGACY = [f"pages-articles{number}.xml-p{ids}.bz2" for number, ids in enumerate(["1p500", "501p900", "901p950"], 1)]
EXPORT = [f"p{ids}.xml.bz2" for ids in ("1269p3000", "8000p9000", "9001p9050")]


@pytest.mark.parametrize(
    ("parts", "run", "list_name", "missing"),
    [
        (LEGACY, RUN, f"{RUN}sha1sums.txt", "901 to 950"),
        (LEGACY, RUN, "dumpstatus.json", "901 to 950"),
        (LEGACY, "enwiki-latest-", "enwiki-latest-md5sums.txt", "901 to 950"),
        (EXPORT, RUN, "SHA256SUMS", "9,001 to 9,050"),
    ],
)
def test_a_list_beside_the_parts_shows_that_the_last_is_missing(tmp_path, parts, run, list_name, missing):
    names = [RUN + name for name in (*parts, "pages-meta-history9.xml-p951p99000.bz2", "page.sql.gz")]
    status = json.dumps({"jobs": {"any": {"files": {name: {"url": f"/enwiki/20260101/{name}"} for name in names}}}})
    write(tmp_path / list_name, status if "json" in list_name else "".join(f"{'0' * 40}  {name}\n" for name in names))
    paths = [tmp_path / (run + name) for name in parts]
    assert (missing_pages(paths), missing_pages(paths[:-1])) == ([], [missing])


def test_an_export_need_not_start_at_the_first_id(tmp_path):
    assert missing_pages([tmp_path / f"{RUN}p1269p5000.xml.bz2"]) == []
    assert missing_pages([tmp_path / f"{RUN}p90000p99000.xml.bz2"]) == ["1 to 89,999"]


def test_the_tables_and_the_red_links_show_that_the_last_part_is_missing(tmp_path):
    rows = [(1, "wikibase_item", "Q1"), (5001, "wikibase_item", "Q2")]
    files = {
        RUN + LEGACY[0]: dump(OSLO, page(2, "Map", "[[Oslo]] and [[Oslo]].")),
        f"{RUN}page_props.sql.gz": sql("page_props", "pp_page pp_propname pp_value", rows),
    }
    _, notices = build(tmp_path, files)
    assert notices[0].startswith("This dump lacks its last part: 50% of the pages")
    assert notices[1].startswith("33% of the links lead to no page")


@pytest.mark.parametrize(
    "content", [gzip.compress(b"<html>Error</html>"), b"<html>", gzip.compress(b'{"error": {}}'), b"\x1f\x8b\x08", b""]
)
def test_a_siteinfo_file_that_holds_something_else_is_only_noticed(tmp_path, content):
    # Written without the suffix that `write` would pack by.
    kb, notices = build(tmp_path, {f"{RUN}pages-articles.xml": dump(*WHOLE), f"{RUN}siteinfo-namespaces.json": content})
    assert titles(kb, "articles") == ["Bergen", "Oslo"]
    assert notices[0].startswith(f"{RUN}siteinfo-namespaces.json ") and "The build goes on" in notices[0]


def test_the_tables_give_back_the_redirects_that_an_export_has_lost(tmp_path):
    pages = [
        OSLO,
        BERGEN,
        page(7, "Kristiania", ""),
        page(8, "Moved", ""),
        page(9, "Map", "[[Kristiania]] [[Bjørgvin]]"),
    ]
    rows = [(1, 0, "Oslo", 0), (6, 0, "Bjørgvin", 1), (7, 0, "Kristiania", 1), (8, 0, "Moved", 0)]
    files = {
        "enwiki-2026-01-01-p1p9000.xml.bz2": dump(*pages),
        f"{RUN}page.sql.gz": sql("page", "page_id page_namespace page_title page_is_redirect", rows),
        f"{RUN}redirect.sql.gz": sql("redirect", "rd_from rd_namespace rd_title", [(6, 0, "Bergen"), (7, 0, "Oslo")]),
    }
    kb, _ = build(tmp_path, files)
    linker = wikinym.load(kb)
    for name, title in (("Kristiania", "Oslo"), ("Bjørgvin", "Bergen")):
        assert [(sense.title, sense.count) for sense in linker.lookup(name)[0].senses] == [(title, 1)]
    assert titles(kb, "articles") == ["Bergen", "Map", "Moved", "Oslo"]


@pytest.mark.parametrize(
    ("wiki", "code", "own", "other"), [("simplewiki", "en", "simple", "en"), ("nowiki", "nb", "nb", "nn")]
)
def test_a_wiki_is_told_by_its_name_and_not_by_its_language(tmp_path, wiki, code, own, other):
    text = f"[[:{other}:Ohio|Ohio]], [[w:Utah|Utah]] and [[:{own}:Bergen|Bergen]]. [[{other}:Foo]]"
    kb, _ = build(tmp_path, {"a.xml": dump(page(1, "Oslo", text), wiki=wiki, code=code)}, partial=True)
    [article] = pq.read_table(kb / "tables" / "articles").to_pylist()
    assert (article["text"], article["link_targets"]) == ("Ohio, Utah and Bergen.", ["Bergen"])
    [link] = pq.read_table(kb / "tables" / "language_links.parquet").to_pylist()
    assert (link["code"], link["foreign_title"]) == (other, "Foo")
