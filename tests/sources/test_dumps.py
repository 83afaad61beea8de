import bz2
import json
import pickle
import random
from pathlib import Path

import pytest
from sources.samples import PACKERS, dump, header, page, write

from wikinym.errors import WikinymError
from wikinym.sources import bz2_blocks
from wikinym.sources.dumps import Page, find_files, missing_pages, plan_shards, read_pages, read_site


def read(path, shard_bytes=10**9, scratch=None):
    files = find_files([path])
    site = read_site(files)
    shards = pickle.loads(pickle.dumps(plan_shards(files, scratch or path.parent / "scratch", shard_bytes)))
    return [found for shard in shards for found in read_pages(shard, site)]


def random_pages(count, longest, seed=1):
    generator = random.Random(seed)
    words = ["<page>", "</page>", "</mediawiki>", "é", "北京", "&", "\n", *(f"w{number}" for number in range(3000))]
    texts = [" ".join(generator.choices(words, k=generator.randrange(longest))) for _ in range(count)]
    pages = [Page(number, 0, f"Page {number}", None, text) for number, text in enumerate(texts, 1)]
    return pages, dump(*(page(one.id, one.title, one.text) for one in pages))


def in_streams(xml, size):
    return b"".join(bz2.compress(xml[start : start + size], 1) for start in range(0, len(xml), size))


@pytest.mark.parametrize("suffix", PACKERS)
def test_articles_templates_and_categories_are_read_in_every_compression(tmp_path, suffix):
    xml = dump(
        page(1, "Orbit: Q&A", "a < b"),
        page(2, "Oslo", "chatter", namespace=1),
        page(3, "Box: ship", "{{{1}}}", namespace=10),
        page(4, "Ports", "", namespace=14),
        page(5, "Christiania", "#REDIRECT [[Oslo]]", redirect="Oslo"),
    )
    assert read(write(tmp_path / f"wiki.xml{suffix}", xml)) == [
        Page(1, 0, "Orbit: Q&A", None, "a < b"),
        Page(3, 10, "Box: ship", None, "{{{1}}}"),
        Page(4, 14, "Ports", None, ""),
        Page(5, 0, "Christiania", "Oslo", "#REDIRECT [[Oslo]]"),
    ]


@pytest.mark.parametrize("suffix", PACKERS)
@pytest.mark.parametrize("shard_bytes", [1, 2, 3, 5, 7, 64, 333])
def test_a_shard_may_end_at_any_byte(tmp_path, suffix, shard_bytes):
    pages, xml = random_pages(4, longest=10)
    assert read(write(tmp_path / f"wiki.xml{suffix}", xml), shard_bytes) == pages


@pytest.mark.parametrize("stream_bytes", [1, 3, 5, 101])
def test_a_bz2_block_may_end_at_any_byte(tmp_path, stream_bytes):
    pages, xml = random_pages(2, longest=5)
    path = tmp_path / "wiki.xml.bz2"
    path.write_bytes(in_streams(xml, stream_bytes) + bz2.compress(b""))
    assert read(path) == read(path, shard_bytes=2000) == pages


@pytest.mark.parametrize("stream_bytes", [10**9, 250_000])
def test_any_sharding_of_many_bz2_blocks_gives_the_same_pages(tmp_path, stream_bytes):
    pages, xml = random_pages(12, longest=50_000)
    path = tmp_path / "wiki.xml.bz2"
    path.write_bytes(in_streams(xml, stream_bytes))
    for shard_bytes in (40_000, 170_000, 600_000, 10**9):
        assert read(path, shard_bytes) == pages


def test_packed_data_that_looks_like_a_marker_changes_nothing(tmp_path, monkeypatch):
    pages, xml = random_pages(60, longest=3000)
    path = tmp_path / "wiki.xml.bz2"
    path.write_bytes(in_streams(xml, 230_000))
    find_markers = bz2_blocks.find_markers

    def with_false_markers(data):
        real = find_markers(data)
        return sorted(
            real
            + [(bit + step, kind) for bit, _ in real for step, kind in ((60, True), (-9001, False)) if bit + step > 0]
        )

    monkeypatch.setattr(bz2_blocks, "find_markers", with_false_markers)
    assert read(path) == read(path, 50_000) == pages


def test_damage_anywhere_in_a_bz2_file_is_refused_or_harmless(tmp_path):
    pages, xml = random_pages(12, longest=10)
    packed = in_streams(xml, 700)
    path = tmp_path / "wiki.xml.bz2"
    refused = 0
    positions = range(0, len(packed), 3)
    for position in positions:
        path.write_bytes(packed[:position] + bytes([packed[position] ^ 0x10]) + packed[position + 1 :])
        try:
            assert read(path, shard_bytes=1500) == pages
        except WikinymError as error:
            assert str(path) in str(error)
            refused += 1
    assert refused > 0.9 * len(positions)


def test_damage_far_from_both_ends_is_found_by_some_shard(tmp_path):
    _, xml = random_pages(200, longest=2000)
    packed = in_streams(xml, 30_000)
    path = tmp_path / "wiki.xml.bz2"
    stream = packed.index(b"BZh11AY", len(packed) // 3)
    for position in (stream - 8, stream + 5, stream + 11, stream + 3000):
        path.write_bytes(packed[:position] + bytes([packed[position] ^ 1]) + packed[position + 1 :])
        for shard_bytes in (20_000, 10**9):
            with pytest.raises(WikinymError, match=r"wiki\.xml\.bz2 is cut short or damaged"):
                read(path, shard_bytes)


@pytest.mark.parametrize("suffix", PACKERS)
@pytest.mark.parametrize("packed_first", [True, False])
def test_a_file_that_is_cut_short_is_refused_before_any_page_is_read(tmp_path, suffix, packed_first):
    _, xml = random_pages(300, longest=300)
    path = write(tmp_path / f"wiki.xml{suffix}", xml if packed_first else xml.removesuffix(b"</mediawiki>\n"))
    if packed_first:
        path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(WikinymError, match=f"{path.name} is cut short"):
        plan_shards(find_files([path]), tmp_path)


@pytest.mark.parametrize("content", [b"", b"\n", b"<html><p>Not found</html>", b'{"a": 1}', b"7z\xbc\xaf\x27\x1c\0"])
@pytest.mark.parametrize("suffix", ["", ".bz2"])
def test_a_foreign_file_is_refused(tmp_path, content, suffix):
    with pytest.raises(WikinymError, match=r"wiki\.xml.* is not a MediaWiki XML dump"):
        read(write(tmp_path / f"wiki.xml{suffix}", content))


def test_bad_xml_is_refused_with_its_place(tmp_path):
    xml = dump(page(1, "Oslo", "x"), page(2, "Bergen", "y").replace("</revision>", ""))
    with pytest.raises(WikinymError, match=r"wiki\.xml .*after the page 'Oslo'"):
        read(write(tmp_path / "wiki.xml", xml))


@pytest.mark.parametrize("page_id", [-1, 2**32 + 1])
def test_a_page_id_that_the_tables_cannot_hold_is_refused(tmp_path, page_id):
    xml = dump(page(2**32 - 1, "Oslo", "x"), page(page_id, "Bergen", "y"))
    with pytest.raises(WikinymError, match=f"the page 'Bergen' cannot be read: its id {page_id} "):
        read(write(tmp_path / "wiki.xml", xml))


def test_a_stub_dump_is_refused(tmp_path):
    xml = dump(page(1, "Oslo", "").replace("<text></text>", '<text bytes="812" id="5" />'))
    with pytest.raises(WikinymError, match="stub dump"):
        read(write(tmp_path / "wiki.xml", xml))


@pytest.mark.parametrize("reference", ["&outside;", "&undefined;"])
def test_an_entity_reference_neither_reads_a_file_nor_drops_text(tmp_path, reference):
    secret = write(tmp_path / "secret.txt", "secret")
    doctype = f'<!DOCTYPE mediawiki [<!ENTITY outside SYSTEM "{secret.as_uri()}">]>'.encode()
    xml = doctype + dump(page(1, "Oslo", "a HERE b")).replace(b"HERE", reference.encode())
    with pytest.raises(WikinymError, match="bad XML"):
        read(write(tmp_path / "wiki.xml", xml))


@pytest.mark.parametrize("slot_length", [4, 1_500_000])
@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (1, 2, 0), (2, 0, 1, 0, 1)])
def test_the_newest_revision_is_taken_without_its_other_slots(tmp_path, order, slot_length):
    revisions = "".join(
        f"<revision><id>{number}</id><timestamp>202{number}-01-01T00:00:00Z</timestamp>"
        f"<content><role>extra</role><text>{'s' * slot_length}</text></content><text>version {number}</text></revision>"
        for number in order
    )
    xml = dump(f"<page><title>Oslo</title><ns>0</ns><id>4</id>{revisions}</page>")
    assert read(write(tmp_path / "export.xml", xml)) == [Page(4, 0, "Oslo", None, "version 2")]


def test_without_ns_the_title_gives_the_namespace(tmp_path):
    titles = ["Kategorie:Hafen", "Diskussion:Ulm", "Dune: Teil 2", "Kategorie"]
    pages = [
        f"<page><title>{title}</title><id>1</id><redirect /><revision><text/></revision></page>" for title in titles
    ]
    xml = dump(*pages, names={0: "", 1: "Diskussion", 14: "Kategorie"})
    found = read(write(tmp_path / "old.xml", xml))
    assert [(one.namespace, one.title) for one in found] == [(14, "Hafen"), (0, "Dune: Teil 2"), (0, "Kategorie")]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_export_saved_by_an_editor_gives_the_same_pages(tmp_path, encoding):
    pages, xml = random_pages(5, longest=50)
    path = write(tmp_path / "export.xml", xml.decode().replace("\n", "\r\n").encode(encoding))
    assert read(path) == read(path, 200) == pages


def test_the_site_comes_from_the_header_and_the_file_name(tmp_path):
    xml = (header("simplewiki").replace("//en.", "//simple.") + "</mediawiki>").encode()
    site = read_site(find_files([write(tmp_path / "simplewiki-2026-11-01-p1p9.xml.bz2", xml)]))
    assert (site.wiki, site.code, site.date) == ("simplewiki", "en", "2026-11-01")
    assert site.base_url == "https://simple.wikipedia.org/wiki/"


@pytest.mark.parametrize(
    ("name", "wiki", "message"),
    [
        ("dewiki-20260101-p1p2.xml", "dewiki", "different wikis"),
        ("enwiki-20260201-p1p2.xml", "enwiki", "different dates"),
    ],
)
def test_parts_of_two_dumps_are_refused(tmp_path, name, wiki, message):
    write(tmp_path / "enwiki-20260101-p1p2.xml", dump())
    write(tmp_path / name, dump(wiki=wiki))
    with pytest.raises(WikinymError, match=message):
        read_site(find_files([tmp_path]))


@pytest.mark.parametrize(
    ("wanted", "unwanted"),
    [
        (["p9p10.xml.bz2", "p11p99.xml.bz2", "p100r7r9.xml.bz2"], ["p100r1r6.xml.bz2"]),
        (
            [f"pages-articles-multistream{part}.bz2" for part in ("2.xml-p5p8", "2.xml-p10p11", "10.xml-p12p13")],
            ["pages-articles-multistream-index2.txt-p5p8.bz2", "pages-articles3.xml-p6p7.bz2", "stub-articles.xml.gz"],
        ),
        (["pages-articles.xml.bz2"], ["pages-articles1.xml-p1p4.bz2", "pages-articles.xml", "abstract.xml.gz"]),
        (["pages-meta-current.xml.bz2"], ["pages-articles1.xml-p1p4.bz2", "p1p9.xml.bz2"]),
        (["pages-articles1.xml-p1p4 (1).bz2", "pages-articles-multistream2.xml-p5p8.bz2"], []),
        (["pages-articles-multistream1.xml.bz2", "pages-articles2.xml.bz2"], ["pages-articles1.xml.bz2"]),
    ],
)
def test_each_page_is_read_from_one_file_in_the_order_of_the_numbers(tmp_path, wanted, unwanted):
    for name in wanted + unwanted:
        (tmp_path / f"xxwiki-20260101-{name}").touch()
    expected = [tmp_path / f"xxwiki-20260101-{name}" for name in wanted]
    assert find_files([tmp_path]).xml == find_files([tmp_path, *expected]).xml == expected


def test_side_files_of_the_same_wiki_are_found(tmp_path):
    names = ["xxwiki-2026-02-01-p1p9.xml.bz2", "xxwiki-20260201-redirect.sql.gz", "xxwiki-20260220-redirect.sql.gz"]
    names += ["xxwiki-20260120-langlinks.sql.gz", "yywiki-20260201-page_props.sql.gz", "xxwiki-20260201-image.sql.gz"]
    names += ["xxwiki-20260201-siteinfo-namespaces.json.gz"]
    paths = [tmp_path / name for name in names]
    for path in paths:
        path.touch()
    assert find_files([tmp_path]).tables == {"redirect": paths[1], "langlinks": paths[3]}
    assert find_files([paths[0]]).tables == {"redirect": paths[1]}
    assert find_files([paths[0]]).siteinfo == paths[-1]


def test_missing_parts_of_a_real_run_are_told_from_the_names(shared_data):
    status = bz2.decompress((shared_data / "formats" / "enwiki-20240801-dumpstatus.json.bz2").read_bytes())
    parts = [Path(name) for name in json.loads(status)["jobs"]["articlesdump"]["files"]]
    assert missing_pages(parts) == []
    assert missing_pages([part for part in parts if "articles2." not in part.name]) == ["41,243 to 151,573"]


def test_a_missing_file_and_a_folder_without_a_dump_are_refused(tmp_path):
    with pytest.raises(WikinymError, match=r"gone\.xml is not a file"):
        find_files([tmp_path / "gone.xml"])
    with pytest.raises(WikinymError, match="no XML dump"):
        find_files([tmp_path])


@pytest.mark.parametrize(
    ("name", "wiki", "count", "first"),
    [
        ("aawiki-20260101-pages-meta-current.xml.bz2", "aawiki", 55, "Main Page"),
        ("enwiki-2009-schema-0.3.xml.bz2", "enwiki", 4, "AccessibleComputing"),
        ("enwiki-20210701", "enwiki", 10, "Gandalf"),
        ("enwiki-2025-head.xml.bz2", "", 70, "AccessibleComputing"),
        ("ltgwiki-20170901-pages-articles.xml.bz2", "ltgwiki", 1936, "Suoku puslopa"),
        ("zhwiki-2018-head.xml.bz2", "zhwiki", 23, "数学"),
    ],
)
def test_real_dumps(shared_data, tmp_path, name, wiki, count, first):
    path = shared_data / "dumps" / name
    pages = read(path, scratch=tmp_path)
    assert (read_site(find_files([path])).wiki, len(pages), pages[0].title) == (wiki, count, first)
    assert read(path, 400_000, tmp_path) == pages


def test_the_real_dump_that_is_cut_short_is_refused(shared_data, tmp_path):
    with pytest.raises(WikinymError, match=r"jawiki-2023-cut-short\.xml\.xz is cut short"):
        read(shared_data / "dumps" / "jawiki-2023-cut-short.xml.xz", scratch=tmp_path)
