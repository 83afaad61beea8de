import pytest

from wikinym.errors import WikinymError
from wikinym.languages import load_language, shipped_languages
from wikinym.wikitext.parser import Parser


@pytest.fixture
def parser_with(tmp_path):
    def make(settings):
        (tmp_path / "own.toml").write_text(settings, encoding="utf-8")
        return Parser(load_language("xx", tmp_path / "own.toml"), {})

    return make


@pytest.mark.parametrize("code", shipped_languages())
def test_each_shipped_language_knows_its_own_page_kinds(code):
    language = load_language(code)
    parser, rules = Parser(language, {}), language.wikitext
    for word in rules.redirect_words:
        assert parser.parse("A", f"{word} [[B]] and more").redirect == "B"
    for name in rules.disambiguation_templates:
        assert parser.parse("A", "{{" + name.replace("*", "x") + "}}").kind == "disambiguation"
    for name in rules.infobox_templates:
        assert parser.parse("A", "{{" + name.replace("*", "xyz") + "}}").infobox in ("xyz", name)


@pytest.mark.parametrize(
    ("pattern", "call", "text"),
    [
        ("{2} {Name|1}", "t-x|a|b", "b a"),
        ("{2} {Name|1}", "t-x|a|b|name=c", "b c"),
        ("{1}< ({2})>", "t-x|a| ", "a"),
        ("{2} || {1}!", "t-x|a", "a!"),
        ("{*, } and {-1}", "t-x|a|n=b|c", "a, c and c"),
        ("{0} of {#title}", "T-Xy", "Xy of Page"),
        ("{1:size} {2:size}", "t-x|s|m", "small m"),
        ("{1=size} || no", "t-x|m", "no"),
        ("{1?a,b}yes || no", "t-x|b", "yes"),
        ("{n?}yes || no", "t-x|n=1", "yes"),
        ("{n?}yes || no", "t-x|n=", "no"),
    ],
)
def test_pattern_syntax(parser_with, pattern, call, text):
    parser = parser_with(f'[wikitext]\ntemplates."t-*" = "{pattern}"\nwords.size = ["s=small"]')
    assert parser.parse("Page", "{{" + call + "}}").text == text


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ('templates.t = "{1:nowhere}"', "'t'.*no table 'nowhere'"),
        ('templates.t = "{:x}"', "names no argument"),
        ('link_trail = "[a-"', "no regular expression"),
    ],
)
def test_a_wrong_rule_is_named(parser_with, settings, message):
    with pytest.raises(WikinymError, match=message):
        parser_with(f"[wikitext]\n{settings}")
