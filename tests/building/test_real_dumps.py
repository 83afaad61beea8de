"""Every real dump builds, or is refused for what it is."""

import pytest

import wikinym


@pytest.mark.parametrize(
    ("pattern", "options"),
    [
        ("ltgwiki-*", {}),
        ("enwiki-20210701", {"partial": True}),
        ("enwiki-2009-*", {"partial": True}),
        ("enwiki-2016-*", {"partial": True}),
        ("enwiki-2025-*", {"partial": True, "language": "en"}),
        ("dewiki-2014-*", {"partial": True}),
        ("dewiki-2017*", {"partial": True}),
        ("zhwiki-*", {"partial": True}),
    ],
)
def test_builds_and_finds_its_own_links_again(shared_data, tmp_path, pattern, options):
    kb = wikinym.build(list((shared_data / "dumps").glob(pattern)), tmp_path / "kb", workers=1, **options)
    linker, wiki = wikinym.load(kb), wikinym.Wiki(kb)
    article = max(wiki.articles(), key=lambda article: len(article.links))
    known = [link for link in article.links if linker.kb.find_entity(link.title) is not None]
    found = linker(article.text, spans=[(link.start, link.end) for link in known]).mentions
    assert sum(mention.title is not None for mention in found) > len(known) / 2


@pytest.mark.parametrize(
    ("pattern", "message"),
    [("aawiki-*", "no article"), ("jawiki-*", "jawiki-2023-cut-short"), ("enwiki-2025-*", "--language")],
)
def test_refused(shared_data, tmp_path, run_cli, pattern, message):
    result = run_cli("build", *(shared_data / "dumps").glob(pattern), "-o", tmp_path / "kb")
    assert result.returncode == 1 and message in result.stderr and "Traceback" not in result.stderr
    assert not (tmp_path / "kb").exists()
