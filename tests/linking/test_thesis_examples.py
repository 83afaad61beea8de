"""The worked examples in section 4.2 of Baumert's thesis on WiNERLi (2018), each put in other words.

The pages were written for these tests by a language model.
"""

import pytest

import wikinym

OBAMA, MATRIX, BANK = "Barack Obama", "The Matrix", "Bank of Scotland"
NAMES = {
    OBAMA: ("officeholder", "is a politician. He was a lawyer before his election. [[Category:1961 births]]"),
    "President of the United States": ("official post", "is the title of the head of that country."),
    "Honolulu": ("settlement", "is a city on an island."),
    "Hawaii": ("U.S. state", "is a state in the ocean."),
    "State of Washington": ("U.S. state", "is a state in the north."),
    BANK: ("company", "is a bank with many branches."),
    "Scotland": ("country", "is a country in the north."),
    "Harvard Law School": ("university", "is a school for lawyers."),
    "Harvard Law Review": ("journal", "is a journal that students edit."),
    MATRIX: ("film", "is a film about machines."),
}
CONCEPTS = [
    *("politician", "president", "bank", "doctorate", "quantum chemistry", "bill (law)", "law"),
    *("science fiction", "action film", "film", "future"),
]


@pytest.fixture(scope="module")
def linker(make_dump, tmp_path_factory):
    links = " ".join(
        f"Readers ask about [[{title}|{title.partition(' (')[0]}]] often." for title in [*NAMES, *CONCEPTS]
    )
    links += " They also ask about [[bill (law)|bills]]."
    pages = {title: f"{{{{Infobox {box}|name={title}}}}}\n'''{title}''' {text}" for title, (box, text) in NAMES.items()}
    pages |= {title.capitalize(): f"A '''{title}''' is a concept in daily use." for title in CONCEPTS}
    folder = tmp_path_factory.mktemp("thesis") / "kb"
    wikinym.build(make_dump({title: f"{text}\n\n{links}" for title, text in pages.items()}), folder, workers=1)
    return wikinym.load(folder)


def links(linker, text, rule):
    return [(each.text, each.title) for each in linker(text, concepts=True, references=rule).mentions]


def same(*names):
    return [(name, name[0].upper() + name[1:]) for name in names]


EXAMPLES = {
    "4.2: a name stands behind its pronoun and its kind": (
        "Barack Obama spoke. He smiled, and the president left.",
        [*same(OBAMA), ("He", OBAMA), ("the president", OBAMA)],
    ),
    "4.2.1: direct mentions": (
        "Barack Obama, a politician, was once President of the United States.",
        same(OBAMA, "politician", "President of the United States"),
    ),
    "4.2.2 (1): a surname": (
        "Barack Obama comes from Honolulu, Hawaii. After Hawaii, Obama knew the State of Washington.",
        [*same(OBAMA, "Honolulu", "Hawaii", "Hawaii"), ("Obama", OBAMA), *same("State of Washington")],
    ),
    "4.2.2 (2): the thesis takes every word for the bank": (
        "The Bank of Scotland is a bank in Scotland.",
        same(BANK, "bank", "Scotland"),
    ),
    "4.2.3 (1): a pronoun": (
        "Barack Obama went to Harvard Law School, where he became president of the Harvard Law Review.",
        [*same(OBAMA, "Harvard Law School"), ("he", OBAMA), *same("president", "Harvard Law Review")],
    ),
    "4.2.4 (1): the president": (
        "In Barack Obama's early years, the president turned many bills into law.",
        [*same(OBAMA), ("the president", OBAMA), ("bills", "Bill (law)"), *same("law")],
    ),
    "4.2.4 (2): the film": (
        "The Matrix is a science fiction action film. The film shows a grim future.",
        [*same(MATRIX, "science fiction", "action film"), ("The film", MATRIX), *same("future")],
    ),
}


@pytest.mark.parametrize("rule", [True, "last"])
@pytest.mark.parametrize(("text", "expected"), EXAMPLES.values(), ids=EXAMPLES)
def test_example(linker, text, expected, rule):
    assert links(linker, text, rule) == expected


@pytest.mark.parametrize(("rule", "title"), [(True, "Doctorate"), ("last", "Quantum chemistry")])
def test_salience_mends_the_mistake_of_the_last_entity(linker, rule, title):
    """Example 2 of section 4.2.3."""
    text = "Her doctorate lay in the area of quantum chemistry. It took years."
    assert links(linker, text, rule) == [*same("doctorate", "quantum chemistry"), ("It", title)]
