import json

from wikinym.demo import ENGLISH_WIKI
from wikinym.demo.miniature import MiniatureWiki


def test_the_demo_links_its_paragraph_and_can_keep_its_knowledge_base(run_cli, tmp_path):
    result = run_cli("demo", "-o", "kb", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert "[Sorbonne](University of Paris" in result.stdout
    assert "https://en.wikipedia.org/wiki/Marie_Curie" in result.stdout
    linked = json.loads(run_cli("link", tmp_path / "kb", "--text", "Einstein lived in Berlin.").stdout)
    assert [mention["title"] for mention in linked["mentions"]] == ["Albert Einstein", "Berlin"]


def test_the_layout_of_a_miniature_wiki():
    wiki = MiniatureWiki.read(ENGLISH_WIKI)
    assert wiki.pages["Obama"] == "#REDIRECT [[Barack Obama]]"
    assert wiki.pages["Oslo"].startswith("{{Infobox settlement")
    assert wiki.wikidata["Marie Curie"] == "Q7186"
