import json
import re

import pytest
from sources.samples import write

from wikinym.errors import WikinymError
from wikinym.languages import load_language
from wikinym.sources.dumps import apply_siteinfo


def rules_with(tmp_path, **query):
    path = write(tmp_path / "siteinfo.json.gz", json.dumps({"query": query}))
    return apply_siteinfo(load_language("xx"), path).wikitext


@pytest.mark.parametrize(("name", "alias"), [("*", "*"), ("name", "alias")])
def test_aliases_and_redirect_words_are_added_from_either_format(tmp_path, name, alias):
    rules = rules_with(
        tmp_path,
        namespaces={"0": {"id": 0, name: ""}, "14": {"id": 14, name: "Jamii", "canonical": "Category"}},
        namespacealiases=[{"id": 6, alias: "Picha"}],
        magicwords=[{"name": "redirect", "aliases": ["#ELEKEZA"]}, {"name": "notoc", "aliases": ["__NOTOC__"]}],
    )
    assert rules.namespace_aliases.items() >= {"Jamii": 14, "Category": 14, "Picha": 6}.items()
    assert "" not in rules.namespace_aliases
    assert rules.redirect_words == [*load_language("xx").wikitext.redirect_words, "#ELEKEZA"]


@pytest.mark.parametrize(
    ("pattern", "text", "trail"),
    [
        ("/^([äa-z]+)(.*)$/sDu", "äs. x", "äs"),
        ("/^([\\x{0621}-\\x{064A}]+)(.*)$/sDu", "ات x", "ات"),
        ("/^((?:[a-z]|'(?!'))+)(.*)$/sDu", "a's'' x", "a's"),
        ("/^()(.*)$/sD", "abc", ""),
    ],
)
def test_the_link_trail_is_the_wikis_own(tmp_path, pattern, text, trail):
    assert re.match(rules_with(tmp_path, general={"linktrail": pattern}).link_trail, text)[0] == trail


def test_a_pattern_that_python_lacks_leaves_the_language_files(tmp_path):
    rules = rules_with(tmp_path, general={"linktrail": "/^(\\p{L}+)(.*)$/sDu", "linkprefixcharset": "a-c\\x{80}"})
    assert rules.link_trail == load_language("xx").wikitext.link_trail
    assert re.fullmatch(rules.link_prefix, "ab\x80")


def test_a_foreign_file_is_refused(tmp_path):
    with pytest.raises(WikinymError, match=r"siteinfo\.json is not a wiki's siteinfo"):
        apply_siteinfo(load_language("xx"), write(tmp_path / "siteinfo.json", "<html>"))
