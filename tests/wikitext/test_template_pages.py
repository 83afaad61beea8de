import pytest
from wikitext.test_cases import annotated

from wikinym.languages import load_language
from wikinym.wikitext.parser import Parser
from wikinym.wikitext.template_pages import TemplatePage, read_template_page

LANGUAGE = load_language("xx")


def parser_with(pages, language=LANGUAGE):
    found = {title: read_template_page(page) if isinstance(page, str) else page for title, page in pages.items()}
    return Parser(language, {}, template_pages=found.get)


def linked(body, english):
    return read_template_page(body)._replace(english=english)


@pytest.mark.parametrize(
    ("body", "call", "prose"),
    [
        ("{{{1}}} or {{{two|none}}}<noinclude>Help</noinclude>", "t|a", "a or none"),
        ("Help<onlyinclude><includeonly>{{{ b }}}</includeonly><!-- c --></onlyinclude>", "t|b = a=b", "a=b"),
        ("[[{{{1}}} river|{{{1}}}]]", "t|Po", "⟦Po→Po river⟧"),
        ("[[{{{1}}}{{#if:{{{2|}}}|{{!}}{{{2}}}}}]]", "t|Po|it", "⟦it→Po⟧"),
        ("{{#if:{{{2|}}}|yes|no}} {{#ifeq:{{{1}}}|3|same|other}}", "t|03| ", "no same"),
        ("{{#switch:{{lc:{{{1}}}}}|a|b=first|c=second|#default=none}}", "t|A", "first"),
        ("{{#switch:{{{1}}}|#default=none|c=second}} {{#switch:{{{1}}}|c=second|last}}", "t|z", "none last"),
        ("{{#ifexist:{{{1}}}|[[{{{1}}}]]|abroad}}", "t|Po", "⟦Po→Po⟧"),
        ("{{{{{|safesubst:}}}#if:1|{{ucfirst:{{{1}}}}}}}", "t|po", "Po"),
        ("{{inner|{{{1}}}}}, {{in{{{2}}}|b}}", "t|{{inner|a}}|ner", "((a)), (b)"),
        ("{{lang|de|{{{1}}}}} {{formatnum:{{{2}}}}}{{cite web|title=x}}", "t|[[Tor|a=b]]|7", "⟦a=b→Tor⟧ 7"),
        ("{{#invoke:convert|convert}}", "t|12|km|mi", "12 km"),
        ("{{{1}}} {{#time:Y}} years", "t|a", "a ◆years"),
        ('<span style="display:none">007</span>{{{1}}}{{#if:{{NAMESPACE}}|talk}}', "t|7", "7"),
        ("{{{1}}}<sup>[[Help:Notes|?]]</sup>", "t|a", "a"),
    ],
)
def test_plain_wikitext_is_expanded(body, call, prose):
    parser = parser_with({"T": body, "Inner": "({{{1}}})"})
    assert annotated(parser.parse("Page", "So {{" + call + "}} it is.")) == f"So {prose} it is."


@pytest.mark.parametrize(
    ("body", "prose"),
    [
        ("{|\n| a\n|}", "So ◆it is."),
        ("<includeonly><!-- a --></includeonly>{{#if:1|<div>a</div>}}", "So ◆it is."),
        (":''See also''", "So ◆it is."),
        ("{{#invoke:Anything|main}}", "So ◆it is."),
        ("word " * 60, "So ◆it is."),
        ("[[Category:Unsourced]]<sup>[source?]</sup>", "So it is."),
        ("''[[Wikipedia:Sources|source needed]]''", "So it is."),
        ("{{navbox|list=[[A]]}}", "So it is."),
    ],
)
def test_what_is_no_run_of_words_stays_out_and_keeps_the_links_of_its_arguments(body, prose):
    page = parser_with({"T": body}).parse("Page", "So {{t|place=[[Oslo]]}} it is.")
    assert (annotated(page), page.other_targets, page.other_fields) == (prose, ["Oslo"], ["place"])


def test_a_link_in_an_argument_counts_once_whether_shown_or_not():
    page = parser_with({"T": "{{{1}}}"}).parse("Page", "So {{t|[[Oslo]]|[[Rome]]}} it is.")
    assert (page.link_targets, page.other_targets) == (["Oslo"], ["Rome"])


def test_a_template_on_a_line_of_its_own_is_a_notice_unless_a_sentence_goes_on():
    parser = parser_with({"Short": "''This page is short.''", "Name": "'''{{{1}}}'''"})
    page = parser.parse("Page", "{{short}}\n{{name|Ulm}}\nis old.\n\n* {{name|Po}}\n{{short}} {{short}}")
    assert (page.text, page.bold_names) == ("Ulm is old.\nPo", ["Ulm"])


def test_the_name_of_the_page_is_not_remembered_for_the_next():
    parser = parser_with({"लेखनाव": "{{PAGENAME}}"}, load_language("mr"))
    assert [parser.parse(title, "'''{{लेखनाव}}''' हे शहर").bold_names for title in ("पुणे", "नाशिक")] == [["पुणे"], ["नाशिक"]]


@pytest.mark.parametrize(
    ("code", "pages", "wikitext", "text"),
    [
        ("pt", {"PEPB": "'''{{{1}}}''' ou '''{{{2}}}'''"}, "{{PEPB|Autocarro|ônibus}} é", "Autocarro ou ônibus é"),
        ("es", {"Convertir": linked("{{#invoke:X|y}}", "Convert")}, "A {{convertir|12|km|mi}}.", "A 12 km."),
        (
            "uk",
            {"Нп": TemplatePage(redirect="Не перекладено"), "Не перекладено": linked("", "Interlanguage link")},
            "Це {{нп|Ранкова зоря||en|Dawn}}.",
            "Це Ранкова зоря.",
        ),
        ("xx", {"Old": TemplatePage(redirect="Nowrap")}, "A {{old|b}}.", "A b."),
        ("xx", {"Od": linked("od {{{1}}}", "As of")}, "A {{od|2011}}.", "A od 2011."),
        ("xx", {"Od": linked("od {{#time:Y|{{{1}}}}}", "As of")}, "A {{od|2011}}.", "A 2011."),
        ("xx", {"Src": linked("(source?)", "Citation needed")}, "A{{src}}.", "A."),
        ("xx", {"Why": "{{{1}}}!"}, "A {{why|b}}", "A b!"),
    ],
)
def test_redirects_and_language_links_lead_to_words(code, pages, wikitext, text):
    page = parser_with(pages, load_language(code)).parse("Page", wikitext)
    assert (page.text, page.gaps) == (text, [])


@pytest.mark.parametrize(
    ("page", "kind"),
    [
        (linked("<div>a</div>", "Disambiguation"), "disambiguation"),
        ("<div>a</div><includeonly>__DISAMBIG__</includeonly>", "disambiguation"),
        ('{| id="disambig"\n|}', "disambiguation"),
        ("{{Box|text=a}}", "disambiguation"),
        (TemplatePage(redirect="Box"), "disambiguation"),
        ("<div>a</div><noinclude>__DISAMBIG__\n{{Box}}</noinclude>", "article"),
        (linked("{{Other}}", "Disambiguation needed"), "article"),
    ],
)
def test_disambiguation_templates_are_found(page, kind):
    parser = parser_with({"Ujednoznacznienie": page, "Box": "<div>__DISAMBIG__</div>"})
    assert parser.parse("Page", "{{ujednoznacznienie}}\n* [[A]]").kind == kind


BOMBS = {
    "a loop": {"T": "a{{t}}"},
    "a loop of two": {"T": "{{u}}{{u}}", "U": "{{t}}{{t}}"},
    "a loop of redirects": {"T": TemplatePage(redirect="U"), "U": TemplatePage(redirect="T")},
    "many calls": {"T": "{{t0}}", **{f"T{n}": f"{{{{t{n + 1}}}}}" * 50 for n in range(9)}, "T9": "<!---->a"},
    "a growing argument": {"T": "{{u|{{u|{{u|{{u|{{u|{{u|ab}}}}}}}}}}}}", "U": "{{{1}}}" * 100},
    "deep nesting": {"T": "{{#if:1|" * 1500 + "a" + "}}" * 1500},
}


@pytest.mark.parametrize("name", BOMBS)
def test_a_bomb_leaves_a_gap(name):
    parser = parser_with(BOMBS[name] | {"Fine": "well"})
    page = parser.parse("Page", "".join(f"So {{{{t|{number}}}}} on. " for number in range(2000)))
    assert (page.text, len(page.gaps)) == (" ".join(["So on."] * 2000), 2000)
    assert parser.parse("Next", "All is {{fine}}.").text == "All is well."
