"""Pronouns and descriptions. The pages here were written for these tests by a language model."""

import json
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

import wikinym
from wikinym.errors import WikinymError


def references(linker, text, rule=True, **options):
    """Each reference with the first name or concept of its cluster."""
    mentions = linker(text, references=rule, **options).mentions
    names = {each.cluster: each.text for each in reversed(mentions) if each.kind in ("name", "concept")}
    return [(each.text, names[each.cluster]) for each in mentions if each.kind in ("pronoun", "description")]


@pytest.fixture(scope="module")
def linker(demo_kb):
    return wikinym.load(demo_kb)


@pytest.mark.parametrize("dictionary_only", [False, True])
def test_a_pronoun_takes_the_entity_and_cluster_of_its_name(demo_kb, dictionary_only):
    linker = wikinym.load(demo_kb, dictionary_only=dictionary_only)
    text = "Curie left Warsaw. She taught in Paris."
    curie, _, she, paris = linker(text, references=True).mentions
    assert (she.text, she.kind, she.title, she.id, she.type) == ("She", "pronoun", "Marie Curie", "Q7186", "PER")
    assert she.cluster == curie.cluster != paris.cluster
    assert 0 < she.score <= curie.score
    assert [mention.text for mention in linker(text).mentions] == ["Curie", "Warsaw", "Paris"]


MARIE, PIERRE, EINSTEIN = "Marie Curie", "Pierre Curie", "Albert Einstein"
ENGLISH = {
    "gender": ("Marie Curie met Albert Einstein. He admired her.", [("He", EINSTEIN), ("her", MARIE)]),
    "all forms": (
        "Marie Curie taught herself. Her work was hers, and she knew.",
        [("herself", MARIE), ("Her", MARIE), ("hers", MARIE), ("she", MARIE)],
    ),
    "no one agrees": ("Albert Einstein lived in Berlin. She did not.", []),
    "subject": ("Pierre Curie wrote to Albert Einstein. He was tired.", [("He", PIERRE)]),
    "binding": ("Pierre Curie met Albert Einstein and thanked him.", [("him", EINSTEIN)]),
    "binding alone": ("Pierre Curie thanked him.", []),
    "reflexive": ("Pierre Curie said that Albert Einstein blamed himself.", [("himself", EINSTEIN)]),
    "infinitive": ("Pierre Curie asked Albert Einstein to help him.", [("him", PIERRE)]),
    "relative clause": ("Pierre Curie met Albert Einstein, who thanked him.", [("him", PIERRE)]),
    "joined": ("Pierre Curie met Albert Einstein and his wife.", [("his", EINSTEIN)]),
    "apposition": ("Pierre Curie, a friend of Albert Einstein, died. He was young.", [("He", PIERRE)]),
    "fronted phrase": ("With Albert Einstein, Pierre Curie was patient. He listened.", [("He", PIERRE)]),
    "looking ahead": ("After her marriage, Marie Curie stayed.", [("her", MARIE)]),
    "looking ahead without a comma": ("In her youth Marie Curie taught.", [("her", MARIE)]),
    "chain": (
        "Pierre Curie taught. He wrote to Albert Einstein. He waited. He left.",
        [("He", PIERRE), ("He", PIERRE), ("He", PIERRE)],
    ),
    "things": ("Marie Curie loved Warsaw and its river.", [("its", "Warsaw")]),
    "organisation": ("Samsung said that they would pay.", [("they", "Samsung")]),
    "plural name": ("The Alps are high. They cross Switzerland.", [("They", "Alps")]),
    "two people": ("Marie Curie and Albert Einstein met. They talked.", []),
    "common noun": ("The letter came from Warsaw. It was short.", []),
    "weather": ("Oslo is small. It rains, and it has been snowing.", []),
    "extraposition": ("Oslo is small. It is clear that few come, and it seems that few stay.", []),
    "cleft": ("Oslo is small. It was Henrik Ibsen who said so.", []),
    "personal it": ("Oslo is small. It is clear and cold.", [("It", "Oslo")]),
    "capitals": ("Samsung sells IT.", []),
    "head noun": ("Albert Einstein met Barack Obama. The physicist spoke first.", [("The physicist", EINSTEIN)]),
    "related noun": ("Albert Einstein met Barack Obama. The president spoke.", [("The president", "Barack Obama")]),
    "head of the name": ("The Bank of Scotland grew. The bank was old.", [("The bank", "Bank of Scotland")]),
    "noun before": ("The violinist Albert Einstein played. The violinist bowed.", [("The violinist", EINSTEIN)]),
    "noun after": ("Samsung, a sponsor, paid. The sponsor left.", [("The sponsor", "Samsung")]),
    "description then pronoun": (
        "Albert Einstein met Barack Obama. The president smiled, and he left.",
        [("The president", "Barack Obama"), ("he", "Barack Obama")],
    ),
    "restricted": ("Barack Obama spoke. The president of the club left.", []),
    "compound": ("Oslo grew. The city council met.", []),
    "bound description": ("Barack Obama met the president.", []),
}


@pytest.mark.parametrize(("text", "expected"), ENGLISH.values(), ids=ENGLISH)
def test_english(linker, text, expected):
    assert references(linker, text) == expected


def test_short_forms_keep_their_names_when_references_are_inserted(linker):
    text = "Warsaw is old, and it is big. Pierre Curie taught. He wrote. Curie died."
    assert linker(text, references=True).mentions[-1].title == PIERRE


@pytest.mark.parametrize(
    ("names", "text", "expected"),
    [
        (["Henry Zorn", "Marie Quist"], "Henry Zorn met Marie Quist. She left.", "Marie Quist"),
        (["Marie Quist", "Henry Zorn"], "Marie Quist met Henry Zorn. He left.", "Henry Zorn"),
        (["Zorn", "Quist"], "Mr Zorn met Mrs Quist. She left.", "Quist"),
        (["Zorn", "Quist"], "Zorn, a nun, met Quist. He left.", "Quist"),
    ],
)
def test_gender_of_names_with_no_article(linker, names, text, expected):
    spans = [(text.rindex(word), text.rindex(word) + len(word)) for word in [*names, text.split()[-2]]]
    *found, pronoun = linker(text, spans=spans, references=True, threshold=0.9).mentions
    assert (pronoun.kind, pronoun.title) == ("pronoun", None)
    assert [each.text for each in found if each.cluster == pronoun.cluster] == [expected]


def test_given_spans_are_resolved_and_none_is_added(linker):
    text = "Marie Curie left Warsaw. The city missed her, and she wept."
    mentions = linker(text, spans=[(0, 11), (17, 23), (25, 33), (41, 44)], references=True).mentions
    assert [(each.text, each.kind, each.title) for each in mentions[2:]] == [
        ("The city", "description", "Warsaw"),
        ("her", "pronoun", MARIE),
    ]


def test_no_link_scores_under_the_threshold(linker):
    text = "Pierre Curie wrote to Albert Einstein. He was tired."
    score = linker(text, references=True).mentions[-1].score
    assert references(linker, text, threshold=score) == [("He", PIERRE)]
    assert references(linker, text, threshold=score + 0.001) == []


def test_the_rule_last(linker, demo_kb, run_cli):
    text = "Pierre Curie wrote to Albert Einstein. He was tired."
    assert references(linker, text, "last") == [("He", EINSTEIN)]
    for rule, title in (("last", EINSTEIN), ("salient", PIERRE)):
        result = run_cli("link", demo_kb, "--text", text, "--reference-rule", rule)
        assert json.loads(result.stdout)["mentions"][-1]["title"] == title


def test_a_language_without_pronouns_says_so(korean_kb):
    with pytest.raises(WikinymError, match=r"'ko' has no \[references\] section"):
        wikinym.load(korean_kb)("서울", references=True)


def test_a_language_file_of_ones_own_needs_only_pronouns(make_dump, tmp_path):
    (tmp_path / "own.toml").write_text('[references]\nsubjects = { hij = ["man"], zij = ["woman"] }\n')
    wikinym.build(make_dump({"Gent": "Gent ligt bij [[Gent]]."}, "nl"), tmp_path / "kb", language=tmp_path / "own.toml")
    (tmp_path / "own.csv").write_text("id,names,type,gender\n1,Jan,PER,male\n2,Els,PER,female\n")
    linker = wikinym.load(tmp_path / "kb", entities=tmp_path / "own.csv")
    assert references(linker, "Jan zag Els. Zij lachte.") == [("Zij", "Els")]


def test_a_reference_far_into_a_text(linker):
    text = "Marie Curie taught. She wrote to the city. " * 5000 + "Albert Einstein left. He sailed."
    assert references(linker, text)[-2:] == [("She", MARIE), ("He", EINSTEIN)]


WORDS = "Marie Curie|Curie|Oslo|Samsung|he|She|her|its|they|himself|it|the|The|city|physicist|and|who|to|of|is|met"
SCRAPS = st.lists(st.sampled_from([*WORDS.split("|"), *",.;()\"'-\n", "'s"]), max_size=30).map(" ".join)


@given(SCRAPS, st.sampled_from([True, "last"]), st.booleans())
def test_references_add_to_the_names_and_never_overlap(linker, text, rule, concepts):
    mentions = linker(text, references=rule, concepts=concepts).mentions
    assert all(left.end <= right.start for left, right in pairwise(mentions))
    assert all(text[each.start : each.end] == each.text and 0 <= each.score <= 1 for each in mentions)
    added = [each for each in mentions if each.kind in ("pronoun", "description")]
    assert {each.cluster for each in added} <= {each.cluster for each in mentions if each not in added}
    plain = {(each.start, each.title) for each in linker(text, concepts=concepts).mentions}
    assert {(each.start, each.title) for each in mentions if each not in added} <= plain


@given(SCRAPS, st.data())
def test_any_given_spans_come_back(linker, text, data):
    text += "."
    pairs = st.tuples(st.integers(0, len(text) - 1), st.integers(1, 12))
    spans = sorted((start, min(start + size, len(text))) for start, size in data.draw(st.lists(pairs, max_size=6)))
    assert [(each.start, each.end) for each in linker(text, spans=spans, references=True).mentions] == spans


GERMAN = {
    "gender": ("Marie Curie traf Albert Einstein. Er dankte ihr.", [("Er", EINSTEIN), ("ihr", MARIE)]),
    "possessives": ("Marie Curie gab Albert Einstein sein Buch und ihre Hand.", [("sein", EINSTEIN), ("ihre", MARIE)]),
    "the verb sein": ("Albert Einstein wollte frei sein.", []),
    "subject after its verb": ("Mit Barack Obama sprach Albert Einstein gern. Er lachte.", [("Er", EINSTEIN)]),
    "feminine by article": ("Die Schweiz grenzt an Deutschland. Sie ist klein.", [("Sie", "Schweiz")]),
    "neuter name": ("Marie Curie verließ Warschau. Es war ihr zu klein.", [("Es", "Warschau"), ("ihr", MARIE)]),
    "impersonal": ("Berlin ist groß. Es regnet, und dort gibt es Züge.", []),
    "polite": ("Marie Curie fragte, ob Sie kommen.", []),
    "common noun": ("Der Zug fuhr mit Verspätung nach Berlin. Er war voll.", []),
    "description": ("Berlin wächst. Die Stadt ist alt, und sie lebt.", [("Die Stadt", "Berlin"), ("sie", "Berlin")]),
    "person": ("Albert Einstein traf Marie Curie. Die Physikerin lachte.", [("Die Physikerin", MARIE)]),
}


@pytest.mark.parametrize(("text", "expected"), GERMAN.values(), ids=GERMAN)
def test_german(german_kb, text, expected):
    assert references(wikinym.load(german_kb), text) == expected


@pytest.fixture(scope="module")
def french(make_dump, tmp_path_factory):
    pages = {
        MARIE: "est une physicienne. Elle est née en 1867. [[Catégorie:Naissance en 1867]]",
        EINSTEIN: "est un physicien. Il est né en 1879. [[Catégorie:Naissance en 1879]]",
        "Lyon": "est une ville de la vallée.",
        "Rhône": "est un fleuve du sud.",
    }
    links = " ".join(f"On connaît bien [[{title}]] ici." for title in pages)
    dump = make_dump({title: f"'''{title}''' {text}\n\n{links}" for title, text in pages.items()}, "fr")
    folder = tmp_path_factory.mktemp("french") / "kb"
    wikinym.build(dump, folder, workers=1)
    return wikinym.load(folder)


FRENCH = {
    "gender": ("Marie Curie rencontre Albert Einstein. Il la salue.", [("Il", EINSTEIN), ("la", MARIE)]),
    "articles": ("Marie Curie aime la musique, le thé et les livres.", []),
    "elided pronoun": ("Marie Curie chante. Albert Einstein l'a vue.", [("l", MARIE)]),
    "negation": ("Marie Curie chante. Albert Einstein ne la voit pas.", [("la", MARIE)]),
    "inversion": ("Albert Einstein a-t-il le droit ?", [("il", EINSTEIN)]),
    "possessive": ("Albert Einstein aime sa musique et le son du violon.", [("sa", EINSTEIN)]),
    "gender of things": ("Le Rhône traverse Lyon. Elle est belle. Il est long.", [("Elle", "Lyon"), ("Il", "Rhône")]),
    "impersonal": ("Albert Einstein sort. Il pleut, il y a du vent et il est clair que tout gèle.", []),
    "description": ("Le Rhône traverse Lyon. La ville aime le fleuve.", [("La ville", "Lyon"), ("le fleuve", "Rhône")]),
    "adjective": ("Lyon grandit. La ville antique dort.", []),
    "contraction": ("Le Rhône déborde. Lyon a peur du fleuve.", [("fleuve", "Rhône")]),
}


@pytest.mark.parametrize(("text", "expected"), FRENCH.values(), ids=FRENCH)
def test_french(french, text, expected):
    assert references(french, text) == expected


def test_the_ending_of_a_given_name_does_not_overrule_a_title(make_dump, tmp_path):
    born = "is a writer. {}\n[[Category:1950 births]]"
    men = [f"{start}lek Tarn" for start in ("Bo", "Da", "Fe", "Gu", "Ha", "Ji", "Ko", "Mi")]
    pages = {name: f"'''{name}''' {born.format('He wrote his books when he was old.')}" for name in men}
    pages["Orlek Vane"] = f"'''Orlek Vane''' {born.format('See [[Bolek Tarn]] and [[Orlek Vane]].')}"
    linker = wikinym.load(wikinym.build(make_dump(pages), tmp_path / "kb", workers=1))
    assert [each.title for each in linker("Orlek Vane spoke. Ms Vane left.").mentions] == ["Orlek Vane"] * 2
    assert [each.title for each in linker("Bolek Tarn spoke. Ms Tarn left.").mentions] != ["Bolek Tarn"] * 2
