import random
from functools import partial
from itertools import pairwise

import dressing
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wikinym
from wikinym.formats.extraction import extract

PEOPLE = ["Marie Curie", "Barack Obama", "Frédéric Chopin", "Gerald R. Ford", "Jean-Paul Sartre", "Ban Ki-moon"]
PLACES = ["Zürich", "New York City", "California", "Switzerland", "São Paulo", "the United Kingdom", "Washington, D.C."]
BODIES = ["the World Health Organization", "the Bank of Scotland", "AT&T", "McDonald's", "Harvard University"]
SENTENCES = [
    "{person} was born in {place} and later worked for {body}.",
    "In 1999, {body} opened an office in {place}, where {person} lived.",
    'The newspaper asked: "Why did {person} leave {place}?"',
    "Nobody at {body} (in {place}) had heard of {person} before the war.",
]


def random_text(draw):
    def sentence():
        return draw.choice(SENTENCES).format(
            person=draw.choice(PEOPLE), place=draw.choice(PLACES), body=draw.choice(BODIES)
        )

    return "\n".join(" ".join(sentence() for _ in range(draw.randint(1, 4))) for _ in range(draw.randint(1, 4)))


def at_any_width(dress, text, draw):
    return dress(text, draw, width=draw.randint(16, 120))


def from_pdf(text, draw):
    return extract(dressing.pdf(text, draw), "text.pdf").text


DRESSES = {
    "column": (partial(at_any_width, dressing.column), None),
    "mail": (partial(at_any_width, dressing.mail), None),
    "html": (dressing.page, "html"),
    "markdown": (dressing.markdown, "markdown"),
    "pdf": (from_pdf, "plain"),
}


@pytest.mark.parametrize("name", DRESSES)
def test_a_dressed_text_has_the_same_entities(linker, name):
    dress, markup = DRESSES[name]
    for seed in range(20 if name == "pdf" else 150):
        draw = random.Random(seed)
        text = random_text(draw)
        source = dress(text, draw)
        clean, dressed = linker(text), linker(source, markup=markup)
        assert [(m.text, m.id) for m in dressed.readable().mentions] == [(m.text, m.id) for m in clean.mentions], source
        for mention, wanted in zip(dressed.mentions, clean.mentions, strict=True):
            assert mention.text == source[mention.start : mention.end]
            assert mention.text[0] in (wanted.text[0], "&")
            assert mention.text[-1] in (wanted.text[-1], ";")
        spans = [(mention.start, mention.end) for mention in dressed.mentions]
        wanted_ids = [m.id for m in linker(text, spans=[(m.start, m.end) for m in clean.mentions]).mentions]
        assert [m.id for m in linker(source, spans=spans, markup=markup).mentions] == wanted_ids


def test_unspaced_text_at_any_width(chinese_kb):
    linker, text = wikinym.load(chinese_kb), "我住在北京，他住在上海。我们都在中国工作，常常从上海去北京。" * 3
    wanted = [mention.id for mention in linker(text).mentions]
    assert wanted
    for width in range(8, 40):
        assert [mention.id for mention in linker(dressing.column(text, None, width)).mentions] == wanted


PIECES = [
    *[
        "Oslo",
        "Barack",
        "Obama",
        "Cali",
        "fornia",
        "of",
        "RT",
        "北京",
        "서울",
        "ß",
        "İ",
        "ﬁ",
        "é",
        "12",
        "\ud800",
        "\0",
    ],
    *"\n\n\r\f\t   --\xad>#@_*`[]()|\\/:.,=&;<$",
    *[
        "<b>",
        "</b>",
        "<p>",
        "<br>",
        "<pre>",
        "</pre>",
        "<code>",
        "<!--",
        "&amp;",
        "&#10;",
        "&#x0;",
        "C:\\",
        ".pdf",
        "```",
    ],
]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join), st.sampled_from(["plain", "html", "markdown"]))
def test_any_source_gives_ordered_mentions_that_slice_it(linker, source, markup):
    document = linker(source, markup=markup, references=True)
    for each in (document, document.readable()):
        assert all(m.text and m.text == each.text[m.start : m.end] for m in each.mentions)
        assert all(first.end <= second.start for first, second in pairwise(each.mentions))


@pytest.mark.parametrize(
    ("markup", "opening"), [("html", "<div><b>"), ("markdown", "> "), ("markdown", "*a ["), ("plain", "> ")]
)
def test_no_nesting_is_too_deep(linker, markup, opening):
    assert linker(opening * 20_000 + " We like Oslo.", markup=markup).mentions[-1].title == "Oslo"
