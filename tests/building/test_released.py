"""Knowledge bases of format 1, made by the release itself: they open as they are, and an upgrade loses nothing."""

import bz2
import json
import shutil
from collections import Counter
from statistics import mean

import pytest
from released import FIGURES, MORE_FIGURES, articles_digest, python, released_command, scores

import wikinym
from wikinym.building.given_tables import stored_language_rules
from wikinym.kb.manifest import FORMAT, read_manifest
from wikinym.languages import shipped_languages

# About the least on which both models are trained.
PAGES, LONGEST_PAGE = 850, 20_000


@pytest.fixture(scope="module")
def dump(shared_data, tmp_path_factory):
    with bz2.open(shared_data / "enwiki-sample/enwiki-sample-1.xml.bz2") as file:
        header, *pages, _ = file.read(25_000_000).split(b"<page>")
    short = [page for page in pages if len(page) <= LONGEST_PAGE][:PAGES]
    path = tmp_path_factory.mktemp("released") / "enwiki.xml"
    path.write_bytes(b"<page>".join([header, *short]) + b"</mediawiki>\n")
    return path


@pytest.fixture(scope="module")
def full(dump):
    released_command("build", dump, "--partial", "-o", dump.with_name("full"), "--workers", 1)
    manifest = read_manifest(dump.with_name("full"))
    assert manifest.wikinym_format == 1
    assert {"tagger_weights", "ranker_splits"} <= set(manifest.arrays)
    return dump.with_name("full")


@pytest.fixture(scope="module")
def slim(full):
    released_command("export", full, "linker", "-o", full.with_name("slim"))
    return full.with_name("slim")


@pytest.fixture(scope="module")
def upgraded(full):
    return wikinym.upgrade(full, full.with_name("upgraded"), workers=1)


@pytest.fixture(scope="module")
def score(shared_data, tmp_path_factory):
    return lambda kb, **options: scores(kb, shared_data / "gold", tmp_path_factory.mktemp("scores"), **options)


def state_of(folder):
    return {path: path.stat().st_mtime_ns for path in [folder, *folder.rglob("*")]}


def test_full_and_slim_link_as_well_as_they_did_and_are_not_written_to(full, slim, score):
    before = state_of(full) | state_of(slim)
    then, now = score(full, released=True), score(full)
    assert min(then.values()) > 20
    assert all(now[name] >= then[name] - 1 for name in then), (then, now)
    assert score(slim) == now
    assert state_of(full) | state_of(slim) == before


def test_the_old_tagger_finds_the_same_names(full, shared_data):
    """Its weights mean something only with the very features that it learnt from, and scores could hide a few."""
    script = """
import json, sys, wikinym
texts = [json.loads(line)["text"] for line in open(sys.argv[2], encoding="utf-8")]
for number, doc in enumerate(wikinym.load(sys.argv[1]).pipe(texts)):
    print(*(f"{number}:{mention.start}:{mention.end}" for mention in doc.mentions))"""
    then, now = (
        set(python("-c", script, full, shared_data / "gold/msnbc.jsonl", released=released).split())
        for released in (True, False)
    )
    assert len(then & now) >= 0.9 * len(then) > 400


def test_articles_read_the_same_before_and_after_an_upgrade(full, upgraded):
    assert articles_digest(full, released=True) == articles_digest(full) == articles_digest(upgraded)


def test_an_upgrade_is_as_good_as_a_fresh_build(dump, upgraded, score):
    fresh = wikinym.build(dump, dump.with_name("fresh"), partial=True, workers=1)
    manifest = read_manifest(upgraded)
    assert manifest.wikinym_format == FORMAT
    assert set(manifest.arrays) == set(read_manifest(fresh).arrays)
    # On so small a wiki, a few changed articles move a single set by over a point either way. So each task has several.
    figures = FIGURES | MORE_FIGURES
    of_fresh, of_upgraded = score(fresh, figures=figures), score(upgraded, figures=figures)
    for task in set(figures.values()):
        losses = [of_fresh[name] - of_upgraded[name] for name in figures if figures[name] == task]
        assert mean(losses) <= 1.5, (task, of_fresh, of_upgraded)


def test_info_says_what_would_help(run_cli, full, slim, upgraded):
    assert "`wikinym upgrade` would give" in run_cli("info", full).stdout
    assert "upgrade the full knowledge base" in run_cli("info", slim).stdout
    info = json.loads(run_cli("info", upgraded, "--json").stdout)
    assert info["upgrade"] is None
    assert ["Only a new build reads the dump" in gain for gain in info["new_build"]] == [True]
    assert "the wiki's own templates" in info["new_build"][0]


def test_a_new_slim_export_of_an_old_knowledge_base_keeps_its_models(full, tmp_path):
    wikinym.export(full, "linker", tmp_path / "slim")
    text = "Yesterday Quentin Zarbo of London met the Vexil Group in the United States."
    assert wikinym.load(tmp_path / "slim")(text).mentions == wikinym.load(full)(text).mentions


def test_an_old_knowledge_base_makes_a_linker_file_of_any_size(full, slim, score, tmp_path):
    size = wikinym.export(slim, "linker", tmp_path / "whole.wikinym")
    assert wikinym.export(full, "linker", tmp_path / "small.wikinym", max_size=size * 2 // 3) <= size * 2 // 3
    before, pruned = score(full), score(tmp_path / "small.wikinym")
    assert score(tmp_path / "whole.wikinym") == before
    assert all(pruned[name] > before[name] - 3 for name in before), (before, pruned)


def test_no_shipped_rule_is_taken_for_a_users(tmp_path):
    from wikinym.building.upgrading.format_1 import own_rules

    script = """
import sys, msgspec
from wikinym.languages import load_language
sys.stdout.buffer.write(msgspec.json.encode([load_language(code) for code in sys.argv[1:]]))"""
    languages = json.loads(python("-c", script, "sw", *shipped_languages(), released=True))
    assert [own_rules(language) for language in languages] == [{}] * len(languages)


def test_seeds_outside_types_and_language_rules_are_recovered(make_dump, tmp_path):
    english = {"Ada Vik": "'''Ada Vik''' is a poet. She sings. [[Category:1950 births]] [[de:Ada]]"}
    released_command("build", make_dump(english), "-o", tmp_path / "en", "--workers", 1)
    pages = {
        "Ada": "Nichts. [[Gull]]",
        "Gull": "Nichts. [[Category:Kutter]] [[Category:Blau]]",
        "Tern": "Nichts. [[Category:Blau]]",
        "Ode": "Nichts. [[Category:Verse]]",
        "Vik": "'''Vik''' ist ein Dörp.",
    }
    (tmp_path / "seeds.csv").write_text("type,category,coarse_type\nBoat,Kutter,ORG\nPoem,Verse,\nPoem,Oden,\n")
    (tmp_path / "own.toml").write_text(
        "[text]\nabbreviations = ['Kpt']\ndotted_ordinals = false\n[types.LOC]\nnouns = ['dörp']\n", "utf-8"
    )
    options = ["--seeds", tmp_path / "seeds.csv", "--types-from", tmp_path / "en", "--language", tmp_path / "own.toml"]
    kb = tmp_path / "kb"
    released_command("build", make_dump(pages, "de"), "-o", kb, *options, "--workers", 1)

    def types():
        return {e.title: (e.type, e.fine_type, e.gender, e.source) for e in wikinym.Wiki(kb).entities()}

    before = types()
    assert before["Ada"] == ("PER", None, "female", "other_wiki")
    assert before["Gull"] == ("ORG", "Boat", None, "seeds")
    assert before["Tern"] == ("ORG", "Boat", None, "bootstrapping")
    assert (before["Ode"][1], before["Vik"][0]) == ("Poem", "LOC")
    shutil.rmtree(tmp_path / "en")
    for name in ("seeds.csv", "own.toml"):
        (tmp_path / name).unlink()
    for _ in ("from format 1", "again, from what that stored"):
        shutil.rmtree(kb / "index")
        wikinym.upgrade(kb, workers=1)
        assert types() == before
    assert stored_language_rules(kb) == {
        "text": {"abbreviations": ["Kpt"], "dotted_ordinals": False},
        "types": {"LOC": {"nouns": ["dörp"]}},
    }
    manifest = read_manifest(kb)
    assert "Oden" in manifest.notices[0]
    assert max(Counter(manifest.notices).values()) == 1
    assert manifest.reports["bootstrapping"]["categories"] == {"Boat": 1, "Poem": 1}
