"""Linking by context, on a generated wiki in which only the context tells three senses apart."""

import random

import pytest

import wikinym
from wikinym.kb.store import ORDINARY

TOPICS = {
    "Mercury (planet)": ("orbit crater telescope probe axis eclipse", ["Venus", "Mariner Program"]),
    "Mercury (element)": ("toxic liquid vapour alloy ore thermometer", ["Cadmium", "Minamata Bay"]),
    "Mercury (god)": ("temple myth altar messenger worship sandals", ["Apollo", "Aventine Hill"]),
}
# Many names have these senses, in different shares, so that no model can get by on knowing the names.
SHARES = {"Mercury": (6, 3, 2)} | {
    f"Name{'x' * number}": random.Random(number).sample(range(1, 9), 3) for number in range(12)
}


def sentence(chance, name, sense):
    words, neighbours = TOPICS[sense]
    first, second = chance.sample(words.split(), 2)
    other = chance.choice([f"[[{chance.choice(neighbours)}]]", f"[[Town{chance.randrange(900)}]]"])
    return f"The {first} of [[{sense.replace('Mercury', name)}|{name}]] has a {second} like {other}."


def town(number, chance):
    """Some towns have a namesake, which only the name after the comma tells apart."""
    if number < 300 and chance.random() < 0.3:
        return f"[[Town{number}, Eastshire|Town{number}]], Eastshire"
    return f"[[Town{number}]]" + chance.choice(["", "", ",", ", Westshire"])


@pytest.fixture(scope="module")
def kb(make_dump):
    chance, styles, pages = random.Random(0), random.Random(1), {}
    for number in range(4500):
        name = chance.choice(list(SHARES))
        sense = chance.choices(list(TOPICS), SHARES[name])[0]
        # Most pages are about other things, so that the topics' words are rare enough to tell something.
        filler = (f"Then {town(chance.randrange(900), styles)} grew." for _ in range(6))
        pages[f"Page {number}"] = " ".join(filler if number % 4 else (sentence(chance, name, sense) for _ in range(6)))
    dump = make_dump(pages)
    return wikinym.build(dump, dump.parent / "kb", partial=True, workers=1)


def mercury(linker, text, **options):
    start = text.lower().index("mercury")
    return linker(text, spans=[(start, start + 7)], **options).mentions[0]


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("The vapour of Mercury is toxic.", "Mercury (element)"),
        ("An altar in the temple of Mercury.", "Mercury (god)"),
        ("mercury temple myth", "Mercury (god)"),
        ("Mercury and Apollo on the Aventine Hill.", "Mercury (god)"),
        ("A probe in orbit of Mercury.", "Mercury (planet)"),
    ],
)
def test_context_decides(kb, text, title):
    assert mercury(wikinym.load(kb), text).title == title
    assert mercury(wikinym.load(kb, dictionary_only=True), text).title == "Mercury (planet)"


def test_without_context_the_commonest_sense_wins(kb):
    assert mercury(wikinym.load(kb), "Mercury").title == "Mercury (planet)"


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("Then Town7, Eastshire grew.", "Town7, Eastshire"),
        ("Then Town7, Westshire grew.", "Town7"),
        ("Then Town7 grew.", "Town7"),
        ("Then Town7,", "Town7"),
    ],
)
def test_the_name_after_a_comma_picks_a_namesake(kb, text, title):
    assert wikinym.load(kb)(text, spans=[(5, 10)]).mentions[0].title == title


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("Minamata Bay (an inlet of the sea)", "Minamata Bay"),
        ("old Aventine Hill walking tours", "Aventine Hill"),
        ("cadmiumised", "Cadmium"),
    ],
)
def test_a_given_span_that_is_no_known_name_gets_the_name_inside_it(kb, text, title):
    assert wikinym.load(kb)(text, spans=[(0, len(text))]).mentions[0].title == title


def test_runners_up_and_reasons(kb):
    mention = mercury(wikinym.load(kb), "The vapour of Mercury is toxic.", candidates=3, explain=True)
    scores = [candidate.score for candidate in mention.candidates]
    assert {candidate.title for candidate in mention.candidates} == set(TOPICS)
    assert scores == sorted(scores, reverse=True) and scores[0] == mention.score and sum(scores) <= 1.001
    assert max(mention.explanation, key=mention.explanation.get) == "context_words"


def test_each_part_of_a_long_text_has_its_own_context(kb):
    parts = ["It was so. " * 60 + "The vapour of Mercury is a toxic liquid. ", "An altar in the temple of Mercury."]
    text = ("It was so. " * 1500).join(parts)
    spans = [(start, start + 7) for start in (text.index("Mercury"), text.rindex("Mercury"))]
    assert [m.title for m in wikinym.load(kb)(text, spans=spans).mentions] == ["Mercury (element)", "Mercury (god)"]


def test_withheld_articles_are_out_of_the_counts_and_then_back_in(kb):
    linker = wikinym.load(kb)
    [whole], [withheld] = linker.lookup("Mercury"), wikinym.Linker(linker.kb.withheld()).lookup("Mercury")
    links = [sum(link.title in TOPICS for link in article.links) for article in wikinym.Wiki(kb).articles()]
    kept = [count for count, fold in zip(links, linker.kb.array("article_fold"), strict=True) if fold == ORDINARY]
    assert whole.links == whole.mentions == sum(links)
    assert 0 < sum(kept) == withheld.links == withheld.mentions < sum(links)


def test_an_allowed_runner_up_wins_against_the_context(kb):
    linker, text = wikinym.load(kb), "The vapour of Mercury is toxic."
    mention = mercury(linker, text, only=["Mercury (god)", "Venus"], candidates=3)
    assert [mention.title, *(each.title for each in mention.candidates)] == ["Mercury (god)"] * 2
    assert mention.score > mercury(linker, text, candidates=3).candidates[1].score
    assert mercury(linker, text, only=["Venus"]).id is None
