"""A user's own list of entities."""

import json
import pickle
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from namesakes import WORDS

import wikinym
from wikinym.errors import WikinymError

LIST = """\
id,names,type,description,wiki,block,gender
acme,Acme Robotics|Acme,Company,Acme builds warehouse robots.,,,
orla,Orla Vintersund,PER,,,,female
apple,Apple,ORG,,,,
net,.NET|C++|@acme,Software,,,,
xj,XJ-900|4711|acmectl,Product,,,,
acro,SAP|WHO,ORG,,,,
york,York,ORG,,,,
paris,Paris,Project,,,,
zug,Zürich Süd,LOC,,,,
probe,Hermes|Hermes Probe,MISC,A spacecraft for orbit.,,,
parcel,Hermes|Hermes Parcels,ORG,A courier with vans.,,,
,Oslo,,,,yes,
,Big Blue Marble,,,Q84,,
crm-7,the Koreans,,Our supplier.,Samsung,,
"""


@pytest.fixture(scope="module")
def entities(tmp_path_factory):
    path = tmp_path_factory.mktemp("entities") / "entities.csv"
    path.write_text(LIST, encoding="utf-8")
    return path


@pytest.fixture(scope="module", params=[False, True], ids=["full", "dictionary"])
def linker(request, demo_kb, entities):
    return wikinym.load(demo_kb, entities=entities, dictionary_only=request.param)


@pytest.fixture
def load(demo_kb, tmp_path):
    def load(content, name="list.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return wikinym.load(demo_kb, entities=tmp_path / name)

    return load


def own(linker, text, **options):
    return [(each.text, each.id) for each in linker(text, **options).mentions if each.id and not each.url]


def test_a_mention_has_the_fields_of_its_row(linker):
    document = linker("Acme left Warsaw, and Acme Robotics grew.")
    acme, warsaw = document.entities
    assert (acme.id, acme.title, acme.type, acme.fine_type) == ("acme", "Acme Robotics", "ORG", "Company")
    assert (acme.first_sentence, acme.url, acme.wikidata) == ("Acme builds warehouse robots.", None, None)
    assert [(each.text, each.score) for each in acme.mentions] == [("Acme", 1), ("Acme Robotics", 1)]
    assert warsaw.first_sentence.startswith("Warsaw")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We like Apple and ACME.", [("Apple", "apple"), ("ACME", "acme")]),
        ("I ate an apple.", []),
        ("i ate an apple", []),
        ("jobs at acme robotics", [("acme robotics", "acme")]),
        ("Acme's Acme-built arm", [("Acme", "acme"), ("Acme", "acme")]),
        ("Who saw the sap of SAP?", [("SAP", "acro")]),
        ("We use .NET and C++, says @acme.", [(".NET", "net"), ("C++", "net"), ("@acme", "net")]),
        ("It is the end. NET pay is C.", []),
        ("Order xj-900, XJ 900 or 4711.", [("xj-900", "xj"), ("XJ 900", "xj"), ("4711", "xj")]),
        ("Not XJ-900-2, A-4711, 47110 or 4711.5.", []),
        ("Acmectl is run as acmectl.", [("Acmectl", "xj"), ("acmectl", "xj")]),
        ("🙂 Zurich Sud", [("Zurich Sud", "zug")]),
        ("We read The New York Times at York.", [("York", "york")]),
        ("Paris Hilton joined Paris.", [("Paris", "paris")]),
    ],
)
def test_what_matches(linker, text, expected):
    assert own(linker, text) == expected


def test_a_type_outside_the_four_is_a_fine_type(linker):
    [mention] = linker("Buy the XJ-900.").mentions
    assert (mention.type, mention.fine_type) == ("MISC", "Product")


def test_a_generic_part_of_a_title_needs_more_support_than_another_alias(trained_kb, tmp_path):
    def score(title):
        (tmp_path / "list.csv").write_text(f"id,names,type\nown,{title}|{WORDS[0]},LOC\n", encoding="utf-8")
        linker = wikinym.load(trained_kb, entities=tmp_path / "list.csv")
        [mention] = linker(f"She rented a flat in {WORDS[0]}.", candidates=5).mentions
        assert mention.title == WORDS[0]
        return next(candidate.score for candidate in mention.candidates if candidate.id == "own")

    assert 0 < score(f"Duchy of {WORDS[0]}") < 0.7 * score(f"Upper {WORDS[0]}")


def test_a_blocked_name_is_no_mention(linker):
    assert [each.text for each in linker("She left Oslo for Bergen. OSLO wept.").mentions] == ["Bergen"]
    assert [(each.text, each.id) for each in linker("Oslo", spans=[(0, 4)]).mentions] == [("Oslo", None)]
    assert linker.lookup("Oslo") == []


def test_a_name_can_point_at_the_wiki(linker):
    nickname, london = linker("The Big Blue Marble is London.").mentions
    assert (nickname.id, nickname.title, nickname.type, nickname.cluster) == ("Q84", "London", "LOC", london.cluster)


def test_an_id_of_ones_own_holds_for_all_names_of_a_wiki_entity(linker):
    [entity] = linker("We met the Koreans at Samsung.").entities
    assert (entity.id, entity.title, entity.first_sentence) == ("crm-7", "Samsung", "Our supplier.")
    assert len(entity.mentions) == 2
    assert entity.url.endswith("/Samsung")


@pytest.mark.parametrize(
    ("text", "id"),
    [("Hermes is late.", "probe"), ("Hermes has new vans.", "parcel"), ("Hermes is Hermes Parcels.", "parcel")],
)
def test_a_shared_name_goes_by_the_text(linker, text, id):
    mention = linker(text, candidates=5).mentions[0]
    assert mention.id == mention.candidates[0].id == id
    assert {each.id for each in mention.candidates} == {"probe", "parcel"}
    assert 0.5 < mention.score < 1


def test_given_spans(linker):
    mentions = linker("Paris, Acme, apple and Berlin", spans=[(0, 5), (7, 11), (13, 18), (23, 29)]).mentions
    assert [(each.id, each.type) for each in mentions[:2]] == [("paris", "MISC"), ("acme", "ORG")]
    assert mentions[2].id != "apple"
    assert mentions[3].id == "Q64"


def test_partial_names_and_references(demo_kb, entities):
    linker = wikinym.load(demo_kb, entities=entities)
    text = "Albert Einstein met Orla Vintersund at Acme. She ran the firm. Then Vintersund left."
    assert own(linker, text, references=True)[2:] == [("She", "orla"), ("the firm", "acme"), ("Vintersund", "orla")]


def test_lookup(linker):
    assert [(sense.id, sense.sources) for sense in linker.lookup("Paris")[0].senses] == [("paris", ["own"])]
    assert [sense.id for sense in linker.lookup("hermes")[0].senses] == ["probe", "parcel"]
    assert linker.lookup(".NET")[0].senses[0].title == ".NET"
    assert [each.name for each in linker.lookup("apple")] == ["apple", "Apple"]
    assert linker.lookup("Berlin")[0].senses[0].id == "Q64"


def test_commands(demo_kb, entities, run_cli):
    linked = json.loads(run_cli("link", demo_kb, "--entities", entities, "--text", "Ask Acme.").stdout)
    assert [each["id"] for each in linked["mentions"]] == ["acme"]
    found = json.loads(run_cli("lookup", demo_kb, "Acme", "--entities", entities, "--json").stdout)
    assert [each["name"] for each in found["synonyms"]] == ["Acme Robotics", "Acme"]


def test_threads_and_copies_agree(linker):
    texts = [f"Acme sold {number} XJ-900 to Hermes in Berlin." * 50 for number in range(120)]
    expected = [linker(text) for text in texts]
    assert list(linker.pipe(texts, workers=3)) == expected
    assert pickle.loads(pickle.dumps(linker))(texts[0]) == expected[0]


def test_a_pickled_linker_keeps_its_entities_when_their_file_changes(demo_kb, tmp_path):
    path = tmp_path / "own.csv"
    path.write_text("id,names\nacme,Acme\n")
    linker = wikinym.load(demo_kb, entities=path)
    pickled = pickle.dumps(linker)
    path.write_text("id,names\nother,Acme\n")
    assert [mention.id for mention in pickle.loads(pickled)("Acme grew.").mentions] == ["acme"]


def test_no_heavy_library_is_loaded(demo_kb, entities):
    script = (
        f"import sys, wikinym; wikinym.load({str(demo_kb)!r}, entities={str(entities)!r})('Acme', references=True);"
        "print({'duckdb', 'numpy', 'pyarrow'} & set(sys.modules))"
    )
    assert (
        subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "set()\n"
    )


LAYOUTS = {
    "bars.csv": 'id,names,type\n7,"Müller, Inc.|Mülco",ORG\n',
    "excel.csv": '\ufeffOur clients;;\r\n;;\r\n ID ;Names;Type\r\n7;"Müller, Inc.; Mülco ";org\r\n;;\r\n',
    "line_breaks.csv": 'id,names,type\n7,"Müller, Inc.\nMülco",Organisation\n',
    "unicode.txt": "id\tname\taliases\ttype\n7\tMüller, Inc.\tMülco\tORG\n".encode("utf-16"),
    "long.csv": 'id,name,type\n7,"Müller, Inc.",\n7,Mülco,ORG\n7,Mülco,\n',
    "pandas.csv": ",id,names,type\n0,7,\"['Müller, Inc.', 'Mülco']\",ORG\n",
    "lines.jsonl": '\ufeff{"id": 7, "names": ["Müller, Inc.", "Mülco"], "type": "ORG", "description": null}\r\n\r\n',
    "array.json": '[\n{"id": "7", "names": "Müller, Inc.|Mülco", "type": "ORG"}\n]',
}


@pytest.mark.parametrize(("name", "content"), LAYOUTS.items(), ids=LAYOUTS)
def test_layouts(load, name, content):
    mentions = load(content, name)("Mülco was Müller, Inc. once").mentions
    assert [(each.id, each.title, each.type, each.score) for each in mentions] == [("7", "Müller, Inc.", "ORG", 1)] * 2


def test_a_list_without_rows_changes_nothing(load, demo_kb):
    assert load("id,names\n")("Oslo froze.") == wikinym.load(demo_kb)("Oslo froze.")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,names\n1,A1\n,Acme\n", "a.csv, line 3: 'Acme' has no id"),
        ("a.csv", "id,names\n\n1, | \n", "a.csv, line 3: the row has no name"),
        ("a.csv", "id,names\n1,Acme,Inc\n", "a.csv, line 2: the row has more than"),
        ("a.csv", "id,names\n1,???\n", "line 2: '???' cannot be a name"),
        ("a.csv", "id,names\n1," + "word " * 40, "cannot be a name"),
        ("a.csv", "id,names,type\n1,A1,PER\n1,B1,ORG\n", "line 3: '1' has another type on line 2"),
        ("a.csv", "id,names,wiki\n,A1,Narnia\n", "line 2: the wiki has no title or Wikidata id 'Narnia'"),
        ("a.csv", "id,names,wiki\n1,A1,Oslo\n2,B1,Q585\n", "line 3: 'Q585' has the id '1' on line 2"),
        ("a.csv", "id,names,block\n1,A1,\n,A1,yes\n", "line 3: 'A1' is both blocked and a name, here and on line 2"),
        ("a.csv", "id,names,block\n1,A1,maybe\n", "line 2: 'block' is yes, no or empty"),
        ("a.csv", "id,label\n1,A1\n", "has no column 'names'"),
        ("a.jsonl", '{"id": 1, "names": ["A1"]}\n{"id": 2,\n', "a.jsonl, line 2: "),
        ("a.jsonl", '{"id": 1, "names": [{"en": "A1"}]}', "line 1: 'names' must be text"),
        ("a.jsonl", '{"id": 1, "name": "A1"}\n"B1"', "line 2: a record must be a JSON object"),
        ("a.xlsx", "PK", "Save it as CSV"),
    ],
)
def test_a_bad_row_is_named(load, name, content, message):
    with pytest.raises(WikinymError) as error:
        load(content, name)
    assert message in str(error.value)


def test_a_missing_file_is_named(demo_kb, tmp_path):
    with pytest.raises(WikinymError, match=r"nowhere\.csv"):
        wikinym.load(demo_kb, entities=tmp_path / "nowhere.csv")


SYLLABLES = st.sampled_from(["Zor", "Vex", "Qil", "Jub", "K9"])


@given(st.sets(st.lists(SYLLABLES, min_size=1, max_size=3).map(tuple), min_size=1), st.lists(SYLLABLES, max_size=12))
def test_matches_are_the_longest_from_the_left(demo_kb, tmp_path_factory, names, words):
    path = tmp_path_factory.getbasetemp() / "random.csv"
    path.write_text("id,names\n" + "".join(f"{'_'.join(name)},{' '.join(name)}\n" for name in sorted(names)))
    expected, at = [], 0
    while at < len(words):
        match = max((name for name in names if tuple(words[at : at + len(name)]) == name), key=len, default=None)
        expected += [(" ".join(match), "_".join(match))] if match else []
        at += len(match) if match else 1
    assert own(wikinym.load(demo_kb, entities=path, dictionary_only=True), " ".join(words)) == expected


CARS = "id,names,type,description,wiki\nford,Ford,ORG,A maker of cars and trucks,\n,Washington,,,Q61\n"


@pytest.mark.parametrize(
    ("text", "titles"),
    [
        ("Tamsin Ford, a nurse, spoke. Ms Ford left.", [None, None]),
        ("Gerald Ford arrived. Ford said hello.", ["Gerald Ford"] * 2),
        ("George Washington led the army. Washington crossed the river.", ["George Washington"] * 2),
    ],
)
def test_a_listed_name_leaves_people_their_surnames(load, text, titles):
    [person] = load(CARS)(text).entities
    assert (person.type, [each.title for each in person.mentions]) == ("PER", titles)


def test_a_listed_name_wins_where_the_text_has_no_other_bearer(load):
    assert [each.id for each in load(CARS)("Ford recalled 9,000 trucks in Washington.").mentions] == ["ford", "Q61"]


def test_always_takes_the_name_whatever_the_text_says(load):
    linker = load("id,names,type,always\nford,Ford,ORG,yes\n")
    assert own(linker, "Gerald Ford arrived. Ford said hello to Ms Ford.") == [("Ford", "ford")] * 2


def test_a_row_with_only_wiki_and_type_corrects_the_type(load):
    document = load("wiki,type\nSamsung,LOC\n")("We saw Samsung.")
    assert [(each.title, each.type) for each in (*document.mentions, *document.entities)] == [("Samsung", "LOC")] * 2


def test_the_wikis_sense_is_a_runner_up(load):
    [mention] = load("id,names,type\np,Paris,Project\n")("We saw Paris.", candidates=2).mentions
    assert [each.id for each in mention.candidates] == ["p", "Q90"]
    assert sum(each.score for each in mention.candidates) <= 1
