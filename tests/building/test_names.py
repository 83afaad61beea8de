"""Entities and names, from small dumps."""

import json

import duckdb
import pytest

import wikinym

PAGES = {
    "Mercury (planet)": "'''Mercury''' is a planet near [[Sol]]. Mercury is small.",
    "Mercury (element)": "'''Mercury''', or '''quicksilver''', is a metal.",
    "Mercury": "'''Mercury''' may be:\n* [[Mercury (planet)]], near the [[Sun]]\n* [[Hermes]]\n{{disambiguation}}",
    "Hermes": "'''Hermes''' is a god. See [[Mercury]], [[Nowhere]] and [[Loop one]].",
    "Sun": "{{Infobox star|name=Helios}}The '''Sun''' lights [[Mercury (planet)|Mercury]] and [[Oslo|Oslo's]] port.",
    "Sky": "[[Mercury (planet)|Mercury]], [[Mercury (planet)|Mercury]], [[Mercury (element)|Mercury]], [[Sun|1999]].",
    "Oslo": "'''Oslo''' is a city.",
    "The Hague Post": "A paper in [[Oslo]].",
    "William Stone": "'''William \"Bill\" Stone''' lives in [[Alder, Texas]].",
    "Alder, Texas": "A town of [[William Stone]].",
    "Sol": "#REDIRECT [[Daystar]]",
    "Daystar": "#REDIRECT [[Sun#Names]]",
    "Loop one": "#REDIRECT [[Loop two]]",
    "Loop two": "#REDIRECT [[Loop one]]",
}


@pytest.fixture(scope="module")
def dump(make_dump):
    return make_dump(PAGES)


@pytest.fixture(scope="module")
def kb(dump):
    return wikinym.build(dump, dump.parent / "kb", workers=1)


def senses(kb, name):
    found = wikinym.load(kb).lookup(name)
    return {sense.title: sense for sense in found[0].senses} if found else {}


@pytest.mark.parametrize(
    ("name", "title", "source"),
    [
        ("Sol", "Sun", "redirect"),
        ("Helios", "Sun", "infobox"),
        ("quicksilver", "Mercury (element)", "bold"),
        ("Mercury", "Hermes", "disambiguation"),
        ("Mercury", "Mercury (element)", "title"),
        ("Hague Post", "The Hague Post", "variant"),
        ("Bill Stone", "William Stone", "variant"),
        ("Alder", "Alder, Texas", "variant"),
    ],
)
def test_sources_of_names(kb, name, title, source):
    assert source in senses(kb, name)[title].sources


@pytest.mark.parametrize("name", ["Nowhere", "Loop one", "1999", "Oslo's"])
def test_what_is_no_name(kb, name):
    assert senses(kb, name) == {}


def test_counts(kb):
    [name] = wikinym.load(kb).lookup("Mercury")
    assert [(sense.title, sense.count, sense.commonness) for sense in name.senses] == [
        ("Mercury (planet)", 4, 0.8),
        ("Mercury (element)", 1, 0.2),
        ("Hermes", 0, 0),
    ]
    assert (name.links, name.mentions, name.documents, name.linked_documents) == (5, 10, 6, 3)


def test_the_tables_say_what_the_index_says(kb):
    tables = kb / "tables"
    query = f"""SELECT title, count FROM '{tables}/names.parquet' JOIN '{tables}/senses.parquet' USING (name_id)
        JOIN '{tables}/entities.parquet' USING (entity) WHERE name = 'Mercury'"""
    assert dict(duckdb.sql(query).fetchall()) == {title: s.count for title, s in senses(kb, "Mercury").items()}


def test_partial_makes_red_links_entities(dump, tmp_path):
    kb = wikinym.build(dump, tmp_path / "kb", partial=True, workers=1)
    assert senses(kb, "Nowhere")["Nowhere"].id == "enwiki:Nowhere"
    assert senses(kb, "Loop one") == {} and "Mercury" not in senses(kb, "Mercury")


def test_a_part_of_a_wiki_is_pointed_out(make_dump, tmp_path, run_cli):
    result = run_cli("build", make_dump({"Oslo": "Near [[Bergen]] and [[Bodø]]."}), "-o", tmp_path / "kb")
    assert result.returncode == 0 and "--partial" in result.stderr


def test_baseline_settings(dump, tmp_path):
    kb = wikinym.build(dump, tmp_path / "kb", ignore_case=True, generic=True, workers=1)
    assert [name.name for name in wikinym.load(kb).lookup("OSLO")] == ["Oslo"]
    assert senses(kb, "Hague Post") == {}


def test_the_commonness_floor_drops_rare_anchors(make_dump, tmp_path):
    dump = make_dump({"Oslo": "A city.", "Norway": "A land.", "Map": "[[Oslo]] " * 9 + "[[Norway|Oslo]]"})
    assert set(senses(wikinym.build(dump, tmp_path / "all", workers=1), "Oslo")) == {"Oslo", "Norway"}
    assert set(senses(wikinym.build(dump, tmp_path / "kb", commonness_floor=0.2, workers=1), "Oslo")) == {"Oslo"}


def test_endings_are_learnt_in_a_language_without_a_file(make_dump, tmp_path):
    towns = {name: f"'''{name}''' — місто." for name in ("Полтава", "Варшава", "Оттава", "Братислава")}
    dump = make_dump(towns | {"Шлях": "З [[Полтава|Полтави]] до [[Варшава|Варшави]] й [[Оттава|Оттави]]."}, "uk")
    linker = wikinym.load(wikinym.build(dump, tmp_path / "kb", workers=1))
    assert [(m.text, m.title) for m in linker("Він їде до Братислави.").mentions] == [("Братислави", "Братислава")]


def test_a_language_file_of_ones_own(dump, tmp_path):
    (tmp_path / "own.toml").write_text("[names]\nfilters = ['^Hel']\n")
    assert senses(wikinym.build(dump, tmp_path / "kb", language=tmp_path / "own.toml", workers=1), "Helios") == {}
    for content, message in (
        ("[names]\nfilter = []", "unknown field `filter`"),
        ("[names]\nfilters = ['(']", "pattern"),
    ):
        (tmp_path / "own.toml").write_text(content)
        with pytest.raises(wikinym.WikinymError, match=message):
            wikinym.build(dump, tmp_path / "kb", language=tmp_path / "own.toml", workers=1)


def test_the_same_build_is_not_done_twice(dump, kb):
    before = (kb / "manifest.json").stat().st_mtime_ns
    wikinym.build(dump, kb)
    assert (kb / "manifest.json").stat().st_mtime_ns == before


def test_lookup_and_info_commands(kb, run_cli):
    shown = run_cli("lookup", kb, "Sol").stdout
    assert "Names of Sun" in shown and "Helios" in shown
    assert "no name or title 'Zzyzx'" in run_cli("lookup", kb, "Zzyzx").stderr
    info = json.loads(run_cli("info", kb, "--json", "--verify").stdout)
    assert ".array" not in json.dumps(info)
    assert (info["wiki"], info["format"], info["counts"]["entities"]) == ("enwiki", 2, 9)
    assert {"read", "train"} <= set(info["seconds"]) and info["fingerprint"] in run_cli("info", kb).stdout


def test_a_name_is_shown_in_its_most_linked_spelling(make_dump, tmp_path):
    spellings = ["U.S.", "U.S", "US", "U.S.", "U.S."]
    dump = make_dump({"America": "A land.", "Map": " and ".join(f"[[America|{name}]]" for name in spellings)})
    [name] = wikinym.load(wikinym.build(dump, tmp_path / "kb", workers=1)).lookup("US")
    assert (name.name, name.links) == ("U.S.", 5)


def test_arrays_too_large_for_memory_come_out_the_same(dump, kb, tmp_path, monkeypatch):
    monkeypatch.setattr("wikinym.kb.writing._FILLED_IN_MEMORY", -1)
    mapped = wikinym.build(dump, tmp_path / "kb", workers=1)
    assert wikinym.load(mapped).kb.manifest.fingerprint == wikinym.load(kb).kb.manifest.fingerprint
