import pickle

import pytest

import wikinym
from wikinym.formats import registry
from wikinym.formats.annotated import WriteOptions
from wikinym.text.allowance import Allowance, Overdrawn

PAGE = '<!DOCTYPE html><p class="Paris">He met <b>Barack</b>\n  Obama in Z&uuml;rich.</p><script>Berlin</script>'


def test_offsets_are_into_the_source(linker):
    source = '<li class="Paris">AT&amp;T in S&atilde;o Paulo</li><script>var Rome</script>'
    found = [(m.start, m.end, m.text, m.title) for m in linker(source, markup="html").mentions]
    assert found == [(18, 26, "AT&amp;T", "AT&T"), (30, 46, "S&atilde;o Paulo", "São Paulo")]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("<td>Paris<td>Hilton</tr><LI>Oslo<h1>Ulm</h1>York", "Paris|Hilton|Oslo|Ulm|York"),
        ("<city>Paris</city><hotel>Hilton</hotel>", "Paris|Hilton"),
        ("<b>O</b>s<wbr>lo\r\n\t <i>is</i>&nbsp;cold", "Oslo is\xa0cold"),
        ("🙂&#x1F642; &#90;&uuml;rich &eacute &nosuch; a < b", "🙂🙂 Zürich é &nosuch; a < b"),
        ("&lt;b&gt;Oslo &amp;amp;", "<b>Oslo &amp;"),
        ("<a title='a > Paris' href=Paris>Oslo</a><img alt=Paris><!-- <p>Paris -->", "Oslo"),
        ("<title>Oslo</title><style>Paris{}</style><script>'<p>Paris'</script><noscript>Paris</noscript>", "Oslo"),
        ("<template><p>Paris</template><svg><svg></svg><title>Paris</title></svg>Oslo", "Oslo"),
        ('<script src="a.js"/><?php Paris ?></>Oslo', "Oslo"),
        ("<div hidden><div>Paris</div>Paris</div><span style='DISPLAY: none'>Paris</span>Oslo", "Oslo"),
        ("Use <code>Paris</code> or <kbd><b>Paris</b></kbd>.<pre>Paris(x);</pre>", "Use \ufffc or \ufffc."),
        ("<p><code>Paris<p>Oslo", "\ufffc|Oslo"),
        ("<pre>We went to see Barack\nObama. He was out.\n</pre>", "We went to see Barack Obama. He was out.\n"),
        ("Oslo<sup><a href=#1>[1]</a></sup> and M<sup>me</sup> Curie", "Oslo and Mme Curie"),
        ("<ruby>北<rp>(</rp><rt>bei</rt><rp>)</rp>京<rt>jing</ruby>很大", "北京很大"),
        ("<a>Paris</a> <a>Hilton</a><p><span>Oslo</span><span>Ulm</span>", "Paris|Hilton|Oslo|Ulm"),
        ("<p>Ask <a>President</a> <a>Obama</a>.", "Ask President Obama."),
        ("Paris<br>Hilton<p>We saw Barack<br>Obama there.", "Paris|Hilton|We saw Barack Obama there."),
        ('Oslo <a href="Paris', "Oslo"),
        ("Oslo <!-- Paris", "Oslo"),
        ("<p></p>", ""),
    ],
)
def test_what_html_shows(readable, source, expected):
    assert readable(source, "html") == expected.replace("|", "\n\n")


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("He met **Barack Obama** in __Paris__.\n\n```\nValueError\n```", "He met Barack Obama in Paris."),
        ("\ufeff# Zürich 🙂 {#Paris}\nUlm\n===\n\n    Paris\n\n~~~\nParis", "Zürich 🙂|Ulm"),
        ("---\nauthor: Paris\n---\n- [x] Oslo\n- Ulm\n\n1. York\n\n***", "Oslo|Ulm|York"),
        ("|Paris|Hilton|\r\n|-|-|\r\n|Oslo|Ulm|", "Paris|Hilton|Oslo|Ulm"),
        (
            "[Oslo](Paris 'Paris') and [Ulm][Paris]![Paris](a.png)[^Paris]\n\n[Paris]: /Paris\n[^Paris]: York",
            "Oslo and Ulm|York",
        ),
        ("See <https://Paris.org>, `Paris` and $Paris_1$.", "See \ufffc, \ufffc and \ufffc."),
        ("It is US$5 in Oslo and US$6 here.", "It is US$5 in Oslo and US$6 here."),
        ("AT&amp;T \\*and\\* [[Paris|Oslo]] \ud800", "AT&T *and* Oslo \ud800"),
        ("> - We saw Orla\n>   Vintersund", "We saw Orla Vintersund"),
        ("Oslo\nUlm\nTomas Brekkan", "Oslo|Ulm|Tomas Brekkan"),
        ("Paris  \nHilton<br>Oslo", "Paris|Hilton|Oslo"),
        (
            '<p align="Paris">\n<b>Oslo</b>\n</p>\n\nIn <code>Paris</code> <i>Ulm</i><!-- Paris -->',
            "Oslo|In \ufffc Ulm",
        ),
        ("A <script> tag\n\nOslo", "A|Oslo"),
    ],
)
def test_what_markdown_shows(readable, source, expected):
    assert readable(source, "markdown") == expected.replace("|", "\n\n")


def test_markdown_has_only_the_names_of_its_prose(linker):
    source = "He met **Barack Obama** in __Paris__.\n\n```python\nraise ValueError(Berlin)\n```\n"
    assert [(m.start, m.text) for m in linker(source, markup="markdown").mentions] == [
        (9, "Barack Obama"),
        (29, "Paris"),
    ]


@pytest.mark.parametrize(
    "start", ["<!doctype HTML>", "\ufeff\n<html lang=en>", "<?xml version='1.0'?><!-- a --><html>", "<div>", "So"]
)
def test_a_page_is_read_as_html_unasked(names, start):
    assert names(f'{start} <p title="a Berlin b">Oslo is <b>cold</b>.</p>') == ["Oslo"]


def test_prose_about_tags_is_not_html(names):
    assert names("Ida <ida@example.org> wrote that 1 <b holds in Oslo, and 2> 1 in Berlin.")[-2:] == ["Oslo", "Berlin"]


def test_the_reading_can_be_turned_off(linker, names):
    source = "<html><!-- Berlin -->Cali-\nfornia"
    assert names(source) == ["California"]
    assert names(source, "plain") == ["Berlin", "California"]
    assert "California" not in names(source, "none")
    with pytest.raises(wikinym.WikinymError, match="`markup` is one of plain, html, markdown, none, not 'xml'"):
        linker.pipe([source], markup="xml")


def test_the_markdown_parser_counts_against_an_allowance(linker):
    source = "```\n" + "*a* " * 10_000
    assert Allowance(10**7).spend_on(lambda: linker(source, markup="markdown")).mentions == []
    with pytest.raises(Overdrawn):
        Allowance(10**6).spend_on(lambda: linker(source, markup="markdown"))


def test_pipe_gives_what_calls_give(linker):
    texts = [PAGE, "Oslo froze.", "", "> in Cali-\n> fornia"] * 3
    assert list(linker.pipe(texts, workers=2)) == [linker(text) for text in texts]


def test_given_spans_go_through_the_map(linker):
    parts = {"Paris": "Paris", "<b>Barack</b>\n  Obama": "Barack Obama", "Z&uuml;rich": "Zürich", "Berlin": "Berlin"}
    spans = [(PAGE.index(part), PAGE.index(part) + len(part)) for part in parts]
    mentions = linker(PAGE, spans=spans[::-1], markup="html").mentions
    assert [(m.start, m.end) for m in mentions] == spans
    assert {m.text: m.title for m in mentions} == parts
    assert [m.cluster for m in mentions] == [0, 1, 2, 3]


def test_every_given_span_comes_back(linker):
    source = "<p>A&amp;B <i>Cali-\nfornia</i> #NewYork"
    spans = [(start, end) for start in range(0, len(source), 2) for end in range(start + 1, len(source) + 1, 3)]
    assert [(m.start, m.end) for m in linker(source, spans=spans, markup="html", references=True).mentions] == spans


def test_one_entity_however_it_is_set(linker):
    document = linker("<p>Z&uuml;rich is old.<p>We like Z<b>ü</b>rich and Zü-<br>rich.", markup="html")
    assert [(entity.title, len(entity.mentions)) for entity in document.entities] == [("Zürich", 3)]


def test_the_readable_document(linker):
    document = pickle.loads(pickle.dumps(linker(PAGE))).readable()
    assert document.text == "He met Barack Obama in Zürich."
    assert [(m.start, m.end, m.text) for m in document.mentions] == [(7, 19, "Barack Obama"), (23, 29, "Zürich")]


@pytest.mark.parametrize("source", [PAGE, "> He met Ba-\r\n> rack Obama\r\n> in Z&uuml;rich."])
def test_conll_has_the_tokens_that_a_reader_sees(linker, source):
    rows = registry.writer("conll", WriteOptions()).encode_all([linker(source)]).decode().split("\n\n")[1]
    assert rows.split() == "He O met O Barack B-PER Obama I-PER in O Zürich B-LOC . O".split()  # noqa: SIM905


@pytest.mark.parametrize("format", ["jsonl", "nif", "html"])
def test_formats_with_offsets_keep_the_source(linker, tmp_path, format):
    document, path = linker(PAGE.replace("\n", "\r\n")), tmp_path / "out"
    path.write_bytes(registry.writer(format, WriteOptions()).encode_all([document]))
    (read,) = registry.read_documents(path, format)
    assert read.text == document.text
    assert [(m.start, m.text) for m in read.mentions] == [(m.start, m.text) for m in document.mentions]


def test_the_command_writes_sentences_without_markup(demo_kb, run_cli, tmp_path):
    assert run_cli("link", demo_kb, "--text", PAGE, "--format", "qlever", "-o", tmp_path / "index").returncode == 0
    (docs,) = (tmp_path / "index").glob("*.docsfile.tsv")
    assert docs.read_text("utf-8") == "0\tHe met Barack Obama in Zürich.\n"
    shown = run_cli("link", demo_kb, "--text", PAGE, "--format", "text").stdout
    assert shown == "He met [Barack Obama](Barack Obama, PER) in [Zürich](Zürich, LOC).\n"
