import json

import pytest
from sources.samples import sql, write
from stops import split_dump

import wikinym
from wikinym.building.extract import shard_reader, waiting_pages
from wikinym.building.extract.first_sentences import first_sentence
from wikinym.languages import load_language
from wikinym.text.tokens import Tokens
from wikinym.wikitext.parser import Parser

PAGES = {
    "Ulm": "{{Nazwa}} leży {{miara|12|km|mi}} od {{Rz|Po}}{{skąd}} i ma {{LICZBA:4200}} lamp.",
    "Po": "'''Po''' to rzeka. Zobacz [[Zamek]], [[Ulm]] i [[Most]].",
    "Zamek": "{{ujednoznacznienie}}\n* [[Ulm]]",
    "Most": "{{trang định hướng}}\n* [[Po]]",
    "Template:Miara": "{{#invoke:Miary|licz}}",
    "Template:Trang định hướng": "<div>a</div><noinclude>[[en:Template:Disambiguation]]</noinclude>",
    "Template:Ujednoznacznienie": "<div>a</div>__UJEDNOZNACZNIENIE__",
    "Template:Nazwa": "'''{{NAZWASTRONY}}'''",
    "Template:Rz": "#REDIRECT [[Template:Rzeka]]",
    "Template:Rzeka": "{{#jeśli:{{{1|}}}|rzeki [[{{{1}}}]]}}",
    "Template:Skąd": "<sup>[potrzebny przypis]</sup>",
}
MAGIC_WORDS = {
    "pagename": "NAZWASTRONY",
    "formatnum": "LICZBA",
    "if": "jeśli",
    "disambiguation": "__UJEDNOZNACZNIENIE__",
}


class StoppedError(Exception):
    pass


def check(kb):
    wiki = wikinym.Wiki(kb)
    article = wiki.article("Ulm")
    assert article.text == article.first_sentence == "Ulm leży 12 km od rzeki Po i ma 4200 lamp."
    assert [link.title for link in article.links] == ["Po"]
    assert sorted(entity.title for entity in wiki.entities()) == ["Po", "Ulm"]


@pytest.fixture
def dump(make_dump, tmp_path):
    folder = split_dump(make_dump(PAGES, "pl").read_bytes(), tmp_path / "dump", 3)
    links = [(5, "de", "Vorlage:Maß"), (5, "en", "Template:Convert"), (1, "en", "Ulm")]
    write(folder / "plwiki-latest-langlinks.sql", sql("langlinks", "ll_from ll_lang ll_title", links))
    words = [{"name": name, "aliases": [alias]} for name, alias in MAGIC_WORDS.items()]
    write(folder / "plwiki-latest-siteinfo-namespaces.json", json.dumps({"query": {"magicwords": words}}))
    return folder


def test_templates_in_any_part_of_the_dump_give_their_words_to_any_worker(dump, tmp_path):
    check(wikinym.build(dump, tmp_path / "k b#?", workers=2))


def test_a_build_that_is_stopped_twice_unpacks_each_shard_once(dump, tmp_path, monkeypatch):
    monkeypatch.setattr("wikinym.files.work_folder._WORTH_RESUMING_BYTES", 0)
    unpacked, stops = [], {"unpack": 2, "scan": 2}
    read_pages, read = waiting_pages.read_pages, shard_reader.ShardReader._read

    def stop_at(step):
        stops[step] -= 1
        if stops[step] == 0:
            raise StoppedError

    monkeypatch.setattr(
        waiting_pages, "read_pages", lambda *args: stop_at("unpack") or unpacked.append(args[0]) or read_pages(*args)
    )
    monkeypatch.setattr(shard_reader.ShardReader, "_read", lambda *args: stop_at("scan") or read(*args))
    for _ in stops:
        with pytest.raises(StoppedError):
            wikinym.build(dump, tmp_path / "kb", workers=1)
    check(wikinym.build(dump, tmp_path / "kb", workers=1))
    assert sorted(shard.source.name for shard in unpacked) == ["part-0.xml", "part-1.xml", "part-2.xml"]


def test_a_dump_over_the_language_s_limit_is_read_by_the_rules_alone(dump, tmp_path):
    rules = write(tmp_path / "own.toml", "wikitext.template_pages_up_to = 0")
    kb = wikinym.build(dump, tmp_path / "kb", language=rules, workers=1)
    assert wikinym.Wiki(kb).article("Ulm").text == "leży od i ma 4200 lamp."


DEFINITION = "'''Gull''' is a bird. It flies."


@pytest.mark.parametrize(
    ("wikitext", "sentence"),
    [
        (
            "'''Іван Лозовий''' (1850, с. [[Моринці]] — 1912) — поет. Жив.",
            "Іван Лозовий (1850, с. Моринці — 1912) — поет.",
        ),
        ("'''Ada''' (nar. 1850, okr. Brno) je z m. Brno. Žila.", "Ada (nar. 1850, okr. Brno) je z m. Brno."),
        ("'''Hey! Ho''' is by [[Wham! Duo]]. It sold.", "Hey! Ho is by Wham! Duo."),
        ("'''Ben''' is a hill of 12 m. It is steep.", "Ben is a hill of 12 m."),
        ("'''Ben''' (old is a hill. It is (very) steep.", "Ben (old is a hill."),
        (f":''For the ship, see [[HMS Gull]].''\n{DEFINITION}", "Gull is a bird."),
        ("''For the '''ship''', see [[HMS Gull]].''\n\nA gull is a bird. It flies.", "A gull is a bird."),
        ("{{quote|They cry.}}\nA gull is a bird. It flies.", "A gull is a bird."),
        ("<blockquote>They cry.</blockquote>\nA gull is a bird.", "A gull is a bird."),
        (f'"They cry." — Ada\n\n{DEFINITION}', "Gull is a bird."),
        (f"== Life ==\n{DEFINITION}", "Gull is a bird."),
        ("''Gull'' is a film.\n\nIn Norway it is known as '''Måke'''.", "Gull is a film."),
        (f" {DEFINITION}\n\nIt nests.", "Gull is a bird."),
        ("* One. Two.", "One."),
        ("", ""),
    ],
)
def test_the_first_sentence_is_the_whole_definition(wikitext, sentence):
    language = load_language("xx")
    assert first_sentence(Parser(language, {}).parse("Page", wikitext), Tokens(language)) == sentence
