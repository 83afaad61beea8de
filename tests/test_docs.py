"""The examples of the README and the docs run in order, and print what they show. The server's have their own test."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from wikinym.demo import ENGLISH_WIKI
from wikinym.demo.miniature import MiniatureWiki

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TEXT = "Marie Curie left Warsaw."


def blocks(text, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", text)


def anchor_of(heading):
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def write_next_dump(folder):
    """The demo's wiki after a page has been moved, which keeps its page id and leaves a redirect."""
    wiki, old, new = MiniatureWiki.read(ENGLISH_WIKI), "University of Paris", "Sorbonne University"
    wiki.pages = {new if title == old else title: text for title, text in wiki.pages.items()}
    wiki.pages[old] = f"#REDIRECT [[{new}]]"
    wiki.write_dump(folder)


@pytest.fixture(scope="module")
def sample_files(tmp_path_factory, demo_kb, german_kb, run_cli):
    """What the examples take for granted."""
    folder = tmp_path_factory.mktemp("examples")
    for name, source in {
        "kb": demo_kb,
        "other-kb": demo_kb,
        "kb-de": german_kb,
        "dump": demo_kb.parent / "dump",
    }.items():
        shutil.copytree(source, folder / name)
    for name in ("news.jsonl", "ner.conll", "gold.ttl", "annotated.html"):
        assert run_cli("link", demo_kb, "--text", TEXT, "-o", folder / name).returncode == 0
    shutil.copy(folder / "news.jsonl", folder / "linked.jsonl")
    assert run_cli("convert", folder / "gold.ttl", "-o", folder / "theirs.jsonl").returncode == 0
    for name, page in {"entities.csv": "customising.md", "own.toml": "languages.md"}.items():
        [first, *_] = blocks((ROOT / "docs" / page).read_text("utf-8"), name.partition(".")[2])
        (folder / name).write_text(first, "utf-8")
    write_next_dump(folder / "next-dump")
    return folder


def parts_that_run():
    """A page's examples build on each other, but each recipe must stand alone."""
    for page in PAGES:
        text = page.read_text("utf-8")
        for part in re.split(r"(?m)^(?=## )", text) if page.stem == "recipes" else [text]:
            if page.stem != "server" and re.search(r"(?m)^```(sh|python)$", part):
                yield pytest.param(part, id=f"{page.stem}-{anchor_of(part.splitlines()[0].lstrip('# '))}")


@pytest.mark.parametrize("part", list(parts_that_run()))
def test_examples(sample_files, tmp_path, part):
    shutil.copytree(sample_files, tmp_path, dirs_exist_ok=True)
    shell, python = ("\n".join(blocks(part, language)) for language in ("sh", "python"))
    script = f'wikinym() {{ "$PYTHON" -m wikinym "$@"; }}\n{shell}\n"$PYTHON" -c "$EXAMPLES"'
    environment = os.environ | {"PYTHON": sys.executable, "EXAMPLES": python, "PYTHONUTF8": "1"}
    command = ["bash", "-euo", "pipefail", "-c", script]
    result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8", check=False)
    assert result.returncode == 0, result.stderr
    for shown in re.findall(r"(?ms)^```\n\n```text\n(.*?)^```", part):
        assert shown in result.stdout


def test_the_readme_repeats_only_figures_that_have_a_method():
    measured = re.findall(r"\*\*([\d.,]+)\*\*(?! s)", (ROOT / "README.md").read_text("utf-8"))
    cells = re.findall(r"\| ([\d.,]+)(?= \|)", (ROOT / "docs" / "figures.md").read_text("utf-8"))
    assert measured
    assert set(measured) <= set(cells)


def test_the_code_names_only_pages_and_the_docs_only_benchmarks_that_exist():
    sources = [*ROOT.glob("src/**/*.py"), *ROOT.glob("benchmarks/*.py"), ROOT / "Dockerfile"]
    named = {name for path in sources for name in re.findall(r"\bdocs/\w[\w-]*\.\w+", path.read_text("utf-8"))}
    named |= {name for page in PAGES for name in re.findall(r"\bbenchmarks/\w+\.py", page.read_text("utf-8"))}
    figures = (ROOT / "docs" / "figures.md").read_text("utf-8")
    named |= {f"benchmarks/{name}" for name in re.findall(r"`(\w+\.py)\b", figures)}
    assert {name for name in named if not (ROOT / name).exists()} == set()


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CONTRIBUTING.md", ROOT / "CHANGELOG.md"], ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", path.read_text("utf-8"))
            assert anchor in map(anchor_of, headings)
