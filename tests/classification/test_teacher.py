"""A wiki that is built by name, from a mirror on the loopback address."""

import bz2
import threading

import pytest
from sources.dump_server import DumpServer
from sources.samples import dump, page

import wikinym

WIKIS = [
    ("xxwiki", "xx", "Osulo", "Hakuna [[habari]]. [[simple:Oslo]]"),
    ("simplewiki", "en", "Oslo", "{{Infobox settlement}} It is a city."),
]


@pytest.fixture
def mirror(monkeypatch, tmp_path):
    with DumpServer() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("WIKINYM_MIRROR", server.url)
        monkeypatch.setenv("WIKINYM_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        for wiki, code, title, text in WIKIS:
            xml = dump(page(1, title, text), wiki=wiki, code=code)
            server.add_legacy(wiki, "20261101", {"articlesdump": {"pages-articles.xml.bz2": bz2.compress(xml)}})
        yield server
        server.shutdown()


@pytest.fixture
def build(mirror, read_types, tmp_path):
    def build(folder, **options):
        notices = []
        mirror.requests.clear()
        wiki = read_types(wikinym.build("xxwiki", tmp_path / folder, workers=1, notify=notices.append, **options))
        return wiki.classes["Osulo"], " ".join(notices), any("simplewiki" in path for path, _ in mirror.requests)

    return build


def test_simplewiki_teaches_by_default_and_is_built_once(build):
    type, notices, is_fetched = build("first")
    assert (type, is_fetched) == ("LOC", True)
    assert "--types-from none" in notices
    assert "simplewiki: This wiki has too few typed names" in notices
    assert "--partial" not in notices
    assert build("by-name", types_from="simplewiki")[::2] == ("LOC", False)


def test_none_turns_the_teacher_off(build):
    type, _, is_fetched = build("kb", types_from="none")
    assert type != "LOC" and not is_fetched


def test_only_the_default_teacher_may_be_missing(build, mirror):
    mirror.files = {path: content for path, content in mirror.files.items() if "simplewiki" not in path}
    assert "goes on without it" in build("kb")[1]
    with pytest.raises(wikinym.WikinymError, match="simplewiki"):
        build("other", types_from="simplewiki")


def test_a_small_wiki_without_rules_gets_types_a_tagger_and_a_ranker(typed, shared_data):
    """The teacher knows a few dozen of the Latgalian wiki's 900 subjects, by the names in their first sentences."""
    kinds = {
        "settlement": "Malta|Peru|Angola|Burundi|Canada|Australia|Mexico|Argentina|Colombia|Venezuela|Zimbabwe|Tukums",
        "person": "Anastacia|Ferdinand Marcos|Kim Il-sung|Barack Obama|Ronald Reagan|Dalia Grybauskaitė|Augustus",
        "organization": "Dinaburg FC|Wikipedia|Wikimedia Commons|Stellenbosch University",
    }
    pages = {title: f"{{{{Infobox {kind}}}}} It is." for kind, titles in kinds.items() for title in titles.split("|")}
    wiki = typed(next(shared_data.glob("dumps/ltgwiki-*")), types_from=typed(pages).folder)
    assert {"tagger", "ranker"} <= wiki.reports.keys()
    texts = "Tymā godā Ontons Kuorklāns dzeivuoja Zaļmuižā.", "Gruomotu saraksteja Pīters Brencāns."
    found = [(each.text, each.type) for doc in wikinym.load(wiki.folder).pipe(texts) for each in doc.mentions]
    assert found == [("Ontons Kuorklāns", "PER"), ("Zaļmuižā", "LOC"), ("Pīters Brencāns", "PER")]
