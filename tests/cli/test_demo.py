import json
import shutil

import wikinym
from wikinym.demo import ENGLISH_WIKI
from wikinym.demo.miniature import MiniatureWiki


def test_the_demo_links_its_paragraph_and_can_keep_its_knowledge_base(run_cli, tmp_path):
    result = run_cli("demo", "-o", "kb", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert "[Sorbonne](University of Paris" in result.stdout
    assert "https://en.wikipedia.org/wiki/Marie_Curie" in result.stdout
    linked = json.loads(run_cli("link", tmp_path / "kb", "--text", "Einstein lived in Berlin.").stdout)
    assert [mention["title"] for mention in linked["mentions"]] == ["Albert Einstein", "Berlin"]


def test_the_demo_replaces_only_its_own_knowledge_base(run_cli, demo_kb, make_dump, tmp_path):
    real = wikinym.build(make_dump({"Bergen": "A [[Bergen|city]]."}), tmp_path / "real", workers=1)
    assert "is another knowledge base" in run_cli("demo", "-o", real).stderr
    assert "Bergen" in wikinym.Wiki(real)
    assert run_cli("demo", "-o", shutil.copytree(demo_kb, tmp_path / "demo")).returncode == 0


def test_the_layout_of_a_miniature_wiki():
    wiki = MiniatureWiki.read(ENGLISH_WIKI)
    assert wiki.pages["Obama"] == "#REDIRECT [[Barack Obama]]"
    assert wiki.pages["Oslo"].startswith("{{Infobox settlement")
    assert wiki.wikidata["Marie Curie"] == "Q7186"
