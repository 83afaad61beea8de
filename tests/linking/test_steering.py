"""`types`, `only` and typed spans, in Python and in the command."""

import json
import pickle

import pytest

import wikinym
from wikinym.errors import WikinymError

TEXT = "Marie Curie left Warsaw for Paris. She met Samsung there."


@pytest.fixture(scope="module")
def linker(demo_kb):
    return wikinym.load(demo_kb)


def titles(document):
    return [mention.title for mention in document.mentions]


@pytest.mark.parametrize("types", [["PER"], ("LOC", "ORG"), "LOC,ORG", []])
def test_types_keep_some_mentions_and_change_none(linker, types):
    kept = [each for each in linker(TEXT, references=True).mentions if each.type in types]
    assert linker(TEXT, references=True, types=types).mentions == kept
    assert next(linker.pipe([TEXT], references=True, types=types)).mentions == kept
    assert bool(kept) == bool(types)


def test_a_misspelt_type_is_refused(linker):
    with pytest.raises(WikinymError, match=r"no type 'PEOPLE'.*PER, ORG"):
        linker.pipe([TEXT], types=["PEOPLE"])


def test_an_allowed_runner_up_wins(demo_kb, linker):
    _, second, *_ = linker("I saw Paris.", candidates=3).mentions[0].candidates
    [mention] = linker("I saw Paris.", only=[second.id], candidates=3).mentions
    assert [mention.id, *(each.id for each in mention.candidates)] == [second.id] * 2
    restricted = pickle.loads(pickle.dumps(wikinym.load(demo_kb, only=[second.title, "Q999999999"])))
    assert titles(restricted("I saw Paris.")) == [second.title]
    assert linker("I saw Paris.").mentions[0].title == "Paris"


def test_other_names_stay_typed_and_unlinked(linker):
    mentions = linker("Marie Curie left Warsaw. Curie wrote.", only=["Warsaw"], candidates=2).mentions
    assert [(each.type, each.title, each.cluster) for each in mentions] == [
        ("PER", None, 0),
        ("LOC", "Warsaw", 1),
        ("PER", None, 0),
    ]
    assert mentions[0].candidates == []
    assert not any(titles(linker(TEXT, only=[], references=True)))


def test_a_call_narrows_the_linkers_list(demo_kb):
    restricted = wikinym.load(demo_kb, only=["Warsaw", "Paris"])
    assert list(filter(None, titles(restricted(TEXT, only=["Warsaw", "Samsung"])))) == ["Warsaw"]


def test_only_takes_own_entities(demo_kb, tmp_path):
    (tmp_path / "own.csv").write_text("id,names\na,Acme Robotics\nz,Zorblat Mills\n")
    linker = wikinym.load(demo_kb, entities=tmp_path / "own.csv", only=["z"])
    assert [each.id for each in linker("Acme Robotics sued Zorblat Mills in Oslo.").mentions] == [None, "z", None]


def test_a_list_that_names_nothing_is_refused(linker):
    with pytest.raises(WikinymError, match="names no entity"):
        linker(TEXT, only=["Narnia"])
    with pytest.raises(TypeError, match="list of ids"):
        linker(TEXT, only="Q90")


def test_a_table_without_a_header_has_one_column(demo_kb, tmp_path):
    path = tmp_path / "ids.csv"
    path.write_text('Warsaw,\n" Paris, Texas ",\nUlm, Germany\n')
    assert wikinym.load(demo_kb, only=path).only.ids == ("Warsaw", "Paris, Texas", "Ulm, Germany")
    path.write_text("Warsaw,checked\nParis,open\n")
    with pytest.raises(WikinymError, match="several columns"):
        wikinym.load(demo_kb, only=path)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("ids.txt", "\ufeffWarsaw \r\n\r\nNarnia\r\n".encode()),
        ("ids.txt", "https://en.wikipedia.org/wiki/Warsaw\n".encode("utf-16")),
        ("ids.csv", b"Note;ID\nours;Q270\n"),
        ("ids.csv", b'"Warsaw"\n'),
    ],
)
def test_files_of_ids(demo_kb, tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert list(filter(None, titles(wikinym.load(demo_kb, only=tmp_path / name)(TEXT)))) == ["Warsaw"]


def test_a_given_type_is_kept_and_guides_the_link(linker):
    person, place, other = linker(
        "Washington, Washington, Oslo", spans=[(12, 22, "GPE"), (0, 10, "PERSON"), (24, 28, "port")]
    ).mentions
    assert (person.type, place.type, other.type) == ("PERSON", "GPE", "port")
    assert (person.title, other.title) == ("George Washington", "Oslo")
    assert place.title.startswith("Washington")


def test_a_given_place_is_not_short_for_a_person(linker):
    text = "Marie Curie saw Curie."
    assert titles(linker(text, spans=[(0, 11), (16, 21)])) == ["Marie Curie"] * 2
    assert titles(linker(text, spans=[(0, 11), (16, 21, "LOC")])) == ["Marie Curie", None]


def test_types_take_given_labels_by_either_name(linker):
    spans = [(0, 11, "PERSON"), (17, 23, "town")]
    assert titles(linker(TEXT, spans=spans, types=["PER"])) == ["Marie Curie"]
    assert titles(linker(TEXT, spans=spans, types=["town"])) == ["Warsaw"]


def test_the_command(demo_kb, run_cli, tmp_path):
    (tmp_path / "ids.txt").write_text("Warsaw\nMarie Curie\nNarnia\n")
    result = run_cli("link", demo_kb, "--text", TEXT, "--types", "LOC", "--only", tmp_path / "ids.txt")
    assert [each["title"] for each in json.loads(result.stdout)["mentions"]] == ["Warsaw", None]
    assert "lacks 1 of the entities" in result.stderr
    record = {"text": "Washington", "mentions": [{"start": 0, "end": 10, "type": "PERSON"}]}
    linked = json.loads(run_cli("link", demo_kb, "--given-types", input=json.dumps(record)).stdout)
    assert [(each["type"], each["title"]) for each in linked["mentions"]] == [("PERSON", "George Washington")]
    assert "input_mentions" not in linked
