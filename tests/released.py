"""The last release, compiled from the repository's history, and how to compare it with today's code.

Run as a script, it only compiles. WIKINYM_RELEASED may name the `src` folder of a copy that is compiled already.
"""

import json
import os
import resource
import shutil
import subprocess
import sys
from pathlib import Path

import filelock

RELEASE = "a5f5137"
OPEN_FILES = 1024
REPOSITORY = Path(__file__).parents[1]
# Which figure of which gold set stands for NER, and which for linking.
FIGURES = {"wikigold-dev.conll": "typing", "msnbc.jsonl": "linking"}
MORE_FIGURES = {"uner-en-ewt-dev.iob2": "typing", "ner-en-wnut-dev.jsonl": "typing", "tweeki.jsonl": "linking"}
READ_ARTICLES = """
import hashlib, sys, wikinym
digest = hashlib.sha256()
for article in wikinym.Wiki(sys.argv[1]).articles():
    links = [(link.start, link.end, link.title) for link in article.links]
    digest.update(repr([article.title, article.text, links, article.categories.titles, article.redirects]).encode())
print(digest.hexdigest())"""


def released_source():
    if given := os.environ.get("WIKINYM_RELEASED"):
        return Path(given)
    folder = REPOSITORY / "build" / f"released-{RELEASE}-{sys.implementation.cache_tag}"
    folder.parent.mkdir(exist_ok=True)
    with filelock.FileLock(folder.with_name("released.lock")):
        if not (folder / "compiled").exists():
            compile_release(folder)
    return folder / "src"


def compile_release(folder):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    archive = subprocess.check_output(["git", "archive", RELEASE, ":!tests", ":!docs"], cwd=REPOSITORY)
    subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
    # It runs for seconds only, so it is compiled without optimisation, and on all cores.
    setup = (folder / "setup.py").read_text().replace('"-O3"', '"-O0"')
    (folder / "setup.py").write_text(setup.replace("quiet=True,", "quiet=True, nthreads=os.cpu_count(),"))
    command = [sys.executable, "setup.py", "--quiet", "build_ext", "--inplace"]
    subprocess.run(command, cwd=folder, env=os.environ | {"PYTHONPATH": ""}, check=True)
    shutil.rmtree(folder / "build")
    (folder / "compiled").touch()


def allow_more_files():
    """The release keeps a file open for each array, which is more than the tests' limit."""
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (OPEN_FILES, hard if hard < 0 else max(hard, OPEN_FILES)))


def python(*arguments, released=False):
    """Run Python on today's code or on the release's, and return what it prints."""
    environment = os.environ | ({"PYTHONPATH": str(released_source())} if released else {})
    command, prepare = [sys.executable, *map(str, arguments)], allow_more_files if released else None
    result = subprocess.run(command, env=environment, preexec_fn=prepare, capture_output=True, check=False)
    assert result.returncode == 0, result.stderr.decode()
    return result.stdout.decode()


def released_command(*arguments):
    return python("-m", "wikinym", *arguments, released=True)


def articles_digest(kb, *, released=False):
    return python("-c", READ_ARTICLES, kb, released=released)


def scores(kb, gold_folder, scratch, *, released=False, figures=FIGURES):
    """F1 in percent by gold set. Either version links the texts, and today's scorer judges both."""
    from wikinym.evaluation import evaluate_predictions, read_gold

    golds = [read_gold(gold_folder / name) for name in figures]
    texts, linked = scratch / "texts.jsonl", scratch / "linked.jsonl"
    texts.write_text("".join(json.dumps({"text": each.text}) + "\n" for gold in golds for each in gold.documents))
    lines = iter(python("-m", "wikinym", "link", kb, texts, "--workers", 1, released=released).encode().splitlines())
    found = {}
    for gold in golds:
        linked.write_bytes(b"".join(next(lines) + b"\n" for _ in gold.documents))
        found[gold.name] = 100 * evaluate_predictions(linked, gold).scores[figures[gold.name]].f1
    return found


if __name__ == "__main__":
    print(released_source())
