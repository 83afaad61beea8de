import itertools
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wikinym.errors import WikinymError
from wikinym.languages import load_language
from wikinym.wikitext.parser import MAX_PAGE_LENGTH, Parser
from wikinym.wikitext.template_pages import read_template_page

TEMPLATES = {
    "Own": read_template_page("[[{{{1}}}|{{#if:{{{name|}}}|{{{name}}}|''{{{1}}}}}]] {{{2|}}}"),
    "Loop": read_template_page("a{{loop}}"),
}
PARSERS = {code: Parser(load_language(code), {}, template_pages=TEMPLATES.get) for code in ("en", "zh", "ar", "fr")}
MARKUP = """
[[ ]] [ ] {{ }} {{{ }}} { } | || = == ' '' ''' ''''' < > </ /> <!-- --> -{ }- {| |} * # : ; ! ( ) , . - ---- & _
<ref> </ref> <ref/> <nowiki> </nowiki> <math> </math> <poem> </poem> <table> </table> <includeonly> <br> <b
[[a]] [[a| [[File:a.png| [[Category: [[de: [http://a {{cn}} {{x}} {{HMS| {{nowrap| {{quote| {{main| {{ubl|
{{convert|1| {{formatnum: {{lang-de| name= alias= &amp; &#0; &#32; __TOC__ __ #REDIRECT zh-tw: a bc
<sup> </sup> <sub> </sub> 1 %C3%A9 %0A « » " – <blockquote> {{#invoke:flag|| {{own| {{loop}} É 中 و 🙂
"""
PIECES = [*MARKUP.split(), "{{Infobox x|name=", "\n\n", *"\n\n   \r\xa0\u200e\x00\ud800\U0010ffff"]


def check_invariants(page):
    text = page.text
    lines = text.split("\n") if text else []
    assert lines == text.splitlines()
    assert all(line and line == " ".join(line.split()) for line in lines)
    line_starts = set(itertools.accumulate((len(line) + 1 for line in lines[:-1]), initial=0)) if lines else set()
    assert set(page.heading_starts) <= line_starts
    assert set(page.item_starts) <= line_starts - set(page.heading_starts)
    assert page.opening in line_starts | {0}
    assert page.gaps == sorted(set(page.gaps))
    assert all(0 <= gap < len(text) and text[gap] != "\n" for gap in page.gaps)

    previous_end = 0
    for start, end, _, _ in zip(page.link_starts, page.link_ends, page.link_targets, page.link_italics, strict=True):
        assert previous_end <= start < end <= len(text)
        assert text[start:end] == text[start:end].strip()
        assert "\n" not in text[start:end]
        previous_end = end
    assert len(page.other_anchors) == len(page.other_targets) == len(page.other_fields)
    assert all(name in text for name in page.bold_names)
    # These go into Arrow columns, so each must be valid Unicode.
    for value in [text, *page.link_targets, *page.other_targets, *page.other_anchors, *page.categories]:
        value.encode()
    assert all([*page.link_targets, *page.other_targets, *page.other_anchors, *page.infobox_names, *page.categories])


@pytest.mark.parametrize("code", PARSERS)
def test_random_markup_gives_a_sound_page_whatever_came_before(code):
    generator = random.Random(code)
    for _ in range(10_000):
        pieces = generator.sample(PIECES, generator.randint(3, 30))
        wikitext = "".join(generator.choices(pieces, k=generator.randint(0, 40)))
        page = PARSERS[code].parse("Page", wikitext)
        check_invariants(page)
        PARSERS[code].parse("Other", wikitext[::-1] + "]]}}</ref>-->")
        assert PARSERS[code].parse("Page", wikitext) == page


@given(st.text())
def test_any_text_gives_a_sound_page(wikitext):
    check_invariants(PARSERS["zh"].parse("Page", wikitext))


WORDS = st.text("abcé中🙂", min_size=1, max_size=5)
NOISE = st.sampled_from(["", "<ref>[[x]]</ref>", "<!-- [[x]] -->", "{{cn|[[x]]}}", " ({{IPA|x}})", "[[File:x.png|y]]"])
WRAPPERS = st.sampled_from(["@", "''@''", "<small>@</small>", "{{nowrap|@}}", "{{lang|de|{{small|@}}}}"])


@given(st.lists(st.tuples(WORDS, st.booleans(), WRAPPERS, NOISE)))
def test_words_and_links_survive_whatever_is_around_them(parts):
    wikitext = " ".join(
        wrapper.replace("@", f"[[T{word}|{word}]]" if is_link else word) + noise
        for word, is_link, wrapper, noise in parts
    )
    page = PARSERS["en"].parse("Page", wikitext)
    links = [word for word, is_link, _, _ in parts if is_link]

    assert page.text == " ".join(word for word, *_ in parts)
    assert [page.text[start:end] for start, end in zip(page.link_starts, page.link_ends, strict=True)] == links
    assert page.link_targets == [f"T{word}" for word in links]
    assert not page.gaps


# At this size a pass that took quadratic time would not end, and one that recursed would crash.
@pytest.mark.parametrize(
    "opening",
    ["<b>", "<ref>", "{{", "[[", "<ref ", "<b ", "</ref ", "-{", "[http://a ", "{{a|", "[[a|", "'''", "(", "&"],
)
def test_unclosed_markup(opening):
    page = PARSERS["zh"].parse("Page", opening * 300_000 + " [[end]]")
    assert page.link_targets == ["End"]


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        ("{{nowrap|", "}}"),
        ("{{HMS|", "}}"),
        ("{{x|", "}}"),
        ("{{", "}}"),
        ("[[a|", "]]"),
        ("[[File:a.png|[[b|''", "]]]]"),
        ("[[", "]]"),
        ("<ref>{{HMS|<poem>", "</poem>}}</ref>"),
    ],
)
def test_deep_nesting_costs_only_what_is_nested(opening, closing):
    page = PARSERS["en"].parse("Page", f"Start {opening * 100_000}x{closing * 100_000} [[end]]")
    check_invariants(page)
    assert page.text.startswith("Start")
    assert page.link_targets[-1] == "End"


def test_nesting_is_followed_to_the_limit_and_leaves_a_gap_beyond():
    def nested(depth):
        return PARSERS["en"].parse("Page", f"a {'{{sup|' * depth}b{'}}' * depth} c")

    assert (nested(64).text, nested(64).gaps) == ("a b c", [])
    assert (nested(65).text, nested(65).gaps) == ("a c", [2])


def test_a_page_beyond_the_limit_is_refused():
    assert len(PARSERS["en"].parse("Long", "a" * MAX_PAGE_LENGTH).text) == MAX_PAGE_LENGTH
    with pytest.raises(WikinymError, match=r"'Longer'.*limit is 8,388,608"):
        PARSERS["en"].parse("Longer", "a" * (MAX_PAGE_LENGTH + 1))
