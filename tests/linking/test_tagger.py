"""The tagger, trained by real builds of generated wikis that are just large enough for it."""

import re
import shutil
from random import Random

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wikinym
from wikinym.kb.models import Description, write_model
from wikinym.kb.store import KnowledgeBase
from wikinym.linking.linker import Linker

ENGLISH = [
    "The dentist {PER} called on Monday.",
    "In March, President {PER} said that the new port was great.",
    "She moved to {LOC} with her friend {PER} after the war.",
    "The port of {LOC} froze early, and nobody could tell us who won.",
    "He worked for {ORG} until the company closed.",
    "{LOC} froze in the long winter.",
    "Shares of {ORG} fell after {PER} left.",
    "The gate was closed today. Staff sent their thanks to the people who called.",
]
GERMAN = [
    "Der Zahnarzt {PER} hat das Haus gemacht.",
    "Das Wetter in {LOC} wird schlechter.",
    "Die Firma {ORG} baut eine Brücke.",
    "Wir haben das Haus in {LOC} gekauft.",
]
CHINESE = ["我住在{LOC}。", "医生{PER}昨天来了。", "他在{ORG}工作了很久。", "我们从{LOC}回到家里。"]
KOREAN = ["{LOC}에서 만났다.", "의사 {PER}는 어제 왔다.", "그는 {ORG}에 다닌다.", "우리는 {LOC}의 집에 산다."]
LATIN = [start + vowel for start in "bdgklmnprstv" for vowel in ("a", "e", "o", "un", "ir")]
HAN = list("北京阿巴德尔菲格哈吉卡拉马纳帕萨塔瓦扎罗斯林")
HANGUL = list("서울강남동라미바사오자차카타파하노보소")


def build_generated(make_dump, folder, code, sentences, syllables):
    """Types come from a DBpedia file, so that the language needs no rules."""
    random = Random(0)

    def word():
        return "".join(random.choices(syllables, k=random.choice((2, 3, 3)))).capitalize()

    space = " " if syllables is LATIN else ""
    suffix = " Works" if syllables is LATIN else syllables[-1] * 2
    makers = {"PER": lambda: word() + space + word(), "ORG": lambda: word() + suffix, "LOC": word}
    names = {type: [make() for _ in range(300)] for type, make in makers.items()}
    names["LOC"] += ["Oslo" if space else "".join(syllables[:2])] * 10

    def sentence():
        return random.choice(sentences).format(**{type: f"[[{random.choice(names[type])}]]" for type in names})

    pages = {f"{number} {number}": space.join(sentence() for _ in range(50)) for number in range(400)}
    host = "dbpedia.org" if code == "en" else f"{code}.dbpedia.org"
    classes = {"PER": "Person", "ORG": "Company", "LOC": "City"}
    (folder / "types.nt").write_text(
        "".join(
            f"<http://{host}/resource/{name.replace(' ', '_')}> <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> "
            f"<http://dbpedia.org/ontology/{classes[type]}> .\n"
            for type in names
            for name in names[type]
        ),
        "utf-8",
    )
    return wikinym.build(make_dump(pages, code), folder / "kb", partial=True, dbpedia=folder / "types.nt", workers=1)


@pytest.fixture(scope="module")
def english(make_dump, tmp_path_factory):
    return wikinym.load(build_generated(make_dump, tmp_path_factory.mktemp("en"), "en", ENGLISH, LATIN))


def names(linker, text, **options):
    return [(mention.text, mention.type) for mention in linker(text, **options).mentions]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("My dentist Orla Vintersund called.", [("Orla Vintersund", "PER")]),
        ("She moved to Quexby with her friend.", [("Quexby", "LOC")]),
        ("He worked for Quexby Works until May.", [("Quexby Works", "ORG")]),
        ("On Monday, President Orla Vintersund said so.", [("Orla Vintersund", "PER")]),
        ("🙂 Oslo froze.", [("Oslo", "LOC")]),
        ("Oslo's port", [("Oslo", "LOC")]),
        ("Oslo 's port froze .", [("Oslo", "LOC")]),
        ("THE PORT OF OSLO FROZE EARLY", [("OSLO", "LOC")]),
        ("The Port Of Oslo Froze Early", [("Oslo", "LOC")]),
        ("the port of oslo froze", [("oslo", "LOC")]),
        ("Gate 02 was -5 today.", []),
        ("Tell us who won.", []),
        ("The port of Oslo cost NZ$ 5.", [("Oslo", "LOC")]),
        ('The port of "Oslo"<port@oslo.example> froze early.', [("Oslo", "LOC")]),
        ("Thanks, I called.", []),
        ("Write to Orla.Vintersund@Oslo.example or see https://example.org/Oslo today.", []),
        (
            "The gate was closed today, and after that the dentist Orla\nVintersund called.",
            [("Orla\nVintersund", "PER")],
        ),
    ],
)
def test_names(english, text, expected):
    assert names(english, text) == expected


def test_an_unknown_name_has_no_title_and_the_dictionary_misses_it(english):
    text = "The dentist Orla Vintersund called."
    (mention,) = english(text).mentions
    assert (mention.id, mention.title) == (None, None) and 0.5 < mention.confidence <= 1
    assert wikinym.load(english.kb.folder, dictionary_only=True)(text).mentions == []


def test_a_surname_has_the_type_of_its_full_name(english):
    assert names(english, "Vintersund froze.") == [("Vintersund", "LOC")]
    assert names(english, "The dentist Orla Vintersund called. Vintersund froze.")[1] == ("Vintersund", "PER")


@pytest.mark.parametrize(
    ("text", "clusters"),
    [
        ("The dentist Mr Orla Vintersund called. The dentist Mr Vintersund called.", [0, 0]),
        ("The dentist Mr Orla Vintersund called. The dentist Mrs Vintersund called.", [0, 1]),
        ("The dentist Mr Vintersund called. The dentist Mrs Vintersund called. Mrs Vintersund called.", [0, 1, 1]),
    ],
)
def test_titles_keep_unknown_namesakes_apart(english, text, clusters):
    spans = [match.span() for match in re.finditer("(Orla )?Vintersund", text)]
    assert [mention.cluster for mention in english(text, spans=spans).mentions] == clusters


def test_a_given_span_that_ends_in_dashes_takes_no_stranger_for_its_surname(english):
    for number in range(200):
        text = f"The dentist Orla Vintersund-- called. The dentist Quex{number} called."
        spans = [match.span() for match in re.finditer(r"Orla Vintersund--|Quex\d+", text)]
        person, stranger = english(text, spans=spans).mentions
        assert (person.type, person.cluster, stranger.cluster) == ("PER", 0, 1)


def test_given_spans_get_types(english):
    text = "The dentist Orla Vintersund moved to Quexby."
    assert names(english, text, spans=[(12, 27), (37, 43)]) == [("Orla Vintersund", "PER"), ("Quexby", "LOC")]


def test_a_name_after_a_megabyte_and_endless_capitals(english):
    assert names(english, "the gate was closed. " * 50_000 + "Oslo froze.") == [("Oslo", "LOC")]
    assert all(0 <= mention.score <= 1 for mention in english("Orla Vintersund " * 5000).mentions)


PIECES = ["Oslo", "Orla", "WORKS", "of", " ", " ", "\n", ".", "-", '"', "'s", "(", "@", "3", "北", "서", "J."]


@settings(max_examples=100)
@given(st.lists(st.sampled_from(PIECES) | st.characters(codec="utf-8"), max_size=60).map("".join))
def test_mentions_are_in_order_and_the_same_with_concepts(english, text):
    mentions = english(text).mentions
    bounds = [offset for mention in mentions for offset in (mention.start, mention.end)]
    assert bounds == sorted(bounds) and all(0 <= mention.score <= 1 for mention in mentions)
    with_concepts = [mention for mention in english(text, concepts=True).mentions if mention.kind == "name"]
    assert [(m.start, m.end) for m in with_concepts] == [(m.start, m.end) for m in mentions]


def test_training_is_deterministic(english, make_dump, tmp_path):
    again = KnowledgeBase(build_generated(make_dump, tmp_path, "en", ENGLISH, LATIN))
    assert again.array("tagger_weights") == english.kb.array("tagger_weights")


@pytest.mark.parametrize(
    ("code", "sentences", "syllables", "text", "expected"),
    [
        (
            "de",
            GERMAN,
            LATIN,
            "Der Zahnarzt Orla Vintersund hat das Haus in Oslo gekauft.",
            ["Orla Vintersund", "Oslo"],
        ),
        ("xx", ENGLISH, LATIN, "The dentist Orla Vintersund called.", ["Orla Vintersund"]),
        ("zh", CHINESE, HAN, "我住在北京。医生林林罗罗昨天来了。", ["北京", "林林罗罗"]),
        ("ko", KOREAN, HANGUL, "서울에서 만났다.", ["서울"]),
    ],
)
def test_other_languages(make_dump, tmp_path, code, sentences, syllables, text, expected):
    linker = wikinym.load(build_generated(make_dump, tmp_path, code, sentences, syllables))
    assert linker.kb.has("tagger_weights")
    assert [mention.text for mention in linker(text).mentions] == expected


def test_too_little_data_is_said_and_leaves_no_model(demo_kb):
    kb = KnowledgeBase(demo_kb)
    assert not kb.has("tagger_weights")
    assert any("too few typed names to train the tagger" in notice for notice in kb.manifest.notices)


def test_known_names_in_a_bare_list(english):
    places = [entity.title for entity in wikinym.Wiki(english.kb.folder).entities() if entity.type == "LOC"][:6]
    assert [mention.title for mention in english(" ".join(places)).mentions] == places


def test_a_lone_given_name_is_a_person_and_a_cry_is_none(english):
    person = next(entity.title for entity in wikinym.Wiki(english.kb.folder).entities() if entity.type == "PER")
    given = person.split()[0]
    assert names(english, f"Thanks, {given}!") == [(given, "PER")]
    assert names(english, "The gate was closed today. EEEK!") == []


def test_two_places_and_a_hyphen_are_two_names(english):
    place = next(
        entity.title
        for entity in wikinym.Wiki(english.kb.folder).entities()
        if entity.title != "Oslo" and entity.type == "LOC"
    )
    assert names(english, f"The port of Oslo-{place} froze early.") == [("Oslo", "LOC"), (place, "LOC")]


def rewritten(linker, folder, *, features=list, settings=None, **arrays):
    """A copy of the knowledge base with another tagger. An array that is None is left out."""
    kb = linker.kb
    description = msgspec.json.decode(kb.array("tagger_description"), type=Description)
    shutil.copytree(kb.folder, folder / "kb")
    stored = {part: np.reshape(kb.array(f"tagger_{part}"), shape) for part, shape in description.shapes.items()}
    stored = {part: values for part, values in (stored | arrays).items() if values is not None}
    write_model(folder / "kb", "tagger", features(description.features), stored, settings or description.settings)
    return Linker(KnowledgeBase(folder / "kb", msgspec.structs.replace(kb.manifest, samples={})))


SAMPLE = "The dentist Orla Vintersund moved to Quexby. Vintersund worked for Quexby Works."


def test_the_order_of_features_means_nothing(english, tmp_path):
    assert rewritten(english, tmp_path, features=reversed)(SAMPLE).mentions == english(SAMPLE).mentions


def test_a_model_runs_on_the_features_that_it_names(english, tmp_path):
    fewer = rewritten(english, tmp_path, features=lambda names: [name for name in names if name != "prefix_3"])
    assert names(fewer, SAMPLE) == names(english, SAMPLE)
    assert fewer(SAMPLE).mentions != english(SAMPLE).mentions


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"features": lambda names: [*names, "phase_of_moon"]}, "the feature 'phase_of_moon'"),
        ({"weights": None}, "tagger_weights.array is missing"),
        ({"classes": None}, "tagger_classes.array is missing"),
        ({"weights": np.zeros((64, 8), np.int8)}, "tagger_weights.array does not have the shape"),
        ({"weights": np.zeros((100, 16), np.int8)}, "power of two"),
        ({"classes": np.zeros((5, 2), np.uint16)}, "tagger_classes.array does not have the shape"),
        ({"scales": np.zeros(0, np.float32)}, "tagger_scales.array"),
        ({"settings": {"salted_by_position": 0}}, "lacks the setting"),
    ],
)
def test_a_misshapen_model_is_a_clear_error(english, tmp_path, changes, message):
    with pytest.raises(wikinym.WikinymError, match=message):
        rewritten(english, tmp_path, **changes)(SAMPLE)
