import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wikinym.languages import load_language
from wikinym.wikitext.parser import Parser
from wikinym.wikitext.titles import normalise_title

ENGLISH = load_language("en")
PARSER = Parser(ENGLISH, {})


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        ("old_town", (0, "Old town")),
        ("  old \xa0 town\u200e ", (0, "Old town")),
        ("caf%C3%A9 &amp; bar+", (0, "Café & bar+")),
        ("Zu\u0308rich", (0, "Zürich")),
        ("iPod#History", (0, "IPod")),
        ("ßeta", (0, "ßeta")),
        ("ǆep", (0, "ǅep")),
        ("თბილისი", (0, "თბილისი")),
        ("Dune: Part Two", (0, "Dune: Part Two")),
        ("100% wool", (0, "100% wool")),
        (":category : owls", (14, "Owls")),
        ("Image:x.png", (6, "X.png")),
        ("w:en:Template:box", (10, "Box")),
        ("é" * 127, (0, "É" + "é" * 126)),
    ],
)
def test_title(raw, expected):
    assert PARSER.title(raw) == expected


@pytest.mark.parametrize(
    "raw",
    ["", " ", "#Part", "::A", "de:Ulm", "wikt:owl", "Category:", "a<b", "a\tb", "%2541", "~~~", "../a", "é" * 128],
)
def test_what_names_no_page_of_this_wiki(raw):
    assert PARSER.title(raw) is None


def test_the_header_gives_local_namespaces_and_they_win_over_other_sites():
    parser = Parser(load_language("xx"), {0: "", 14: "Kategoreja", 100: "Doi"})
    assert [parser.title(raw) for raw in ("kategoreja:a", "Category:a", "doi:a")] == [(14, "A"), (14, "A"), (100, "A")]


def test_a_case_sensitive_wiki_keeps_small_letters():
    assert Parser(ENGLISH, {}, first_letter=False).title("owl") == (0, "owl")
    assert normalise_title("owl_box", ENGLISH, first_letter=False) == "owl box"


def test_turkish_capital():
    assert normalise_title("izmir#Tarih", load_language("tr")) == "İzmir"


@given(st.text("aßé\u0308я_ .:#/%41&;\xa0中"))
def test_a_title_is_in_normal_form(raw):
    if found := PARSER.title(raw):
        assert PARSER.title(found[1]) == (0, found[1])
        assert unicodedata.is_normalized("NFC", found[1])
        assert normalise_title(found[1], ENGLISH) == found[1]
