"""The examples of the README and the docs run, in order, page by page. The server's have their own test."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TEXT = "Marie Curie left Warsaw."


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text("utf-8"))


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
    (folder / "entities.csv").write_text(blocks(ROOT / "docs" / "own-entities.md", "csv")[0], "utf-8")
    (folder / "own.toml").write_text(blocks(ROOT / "docs" / "languages.md", "toml")[0], "utf-8")
    return folder


@pytest.mark.parametrize(
    ("page", "language"),
    [
        pytest.param(page, language, id=f"{page.stem}-{language}")
        for page in PAGES
        for language in ("sh", "python")
        if page.stem != "server" and blocks(page, language)
    ],
)
def test_examples(sample_files, tmp_path, page, language):
    shutil.copytree(sample_files, tmp_path, dirs_exist_ok=True)
    script = "\n".join(blocks(page, language))
    commands = {
        "sh": ["bash", "-euo", "pipefail", "-c", f'wikinym() {{ "$PYTHON" -m wikinym "$@"; }}\n{script}'],
        "python": [sys.executable, "-c", script],
    }
    environment = os.environ | {"PYTHON": sys.executable}
    result = subprocess.run(
        commands[language], cwd=tmp_path, env=environment, capture_output=True, text=True, check=False
    )
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CONTRIBUTING.md"], ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", path.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
