"""The programs that wikinym is timed against. Each is installed on first use, in a folder of its own."""

import bz2
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any


def _environment(peers: Path, requirement: str) -> Path:
    """The folder of programs of a virtual environment that has only this peer."""
    folder = peers / requirement.partition("=")[0]
    if not (folder / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin" / "python", "-m", "pip", "install", "--quiet", requirement], check=True)
        (folder / "ready").touch()
    return folder / "bin"


def _one_dump(dumps: list[Path], peers: Path) -> Path:
    """The peers read a single file, so the parts are joined into one document."""
    joined = peers / "sample.xml.bz2"
    if not joined.exists():
        with bz2.open(joined.with_suffix(".part"), "wb") as output:
            for dump in dumps:
                content = bz2.decompress(dump.read_bytes())
                start = 0 if dump == dumps[0] else content.index(b"  <page>")
                output.write(content[start : None if dump == dumps[-1] else content.rindex(b"</mediawiki>")])
        joined.with_suffix(".part").rename(joined)
    return joined


def _timed(*commands: list[Any]) -> float:
    start = time.perf_counter()
    for command in commands:
        subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def run_wikiextractor(dumps: list[Path], peers: Path, scratch: Path) -> float:
    """Plain text with links, without expanding templates."""
    program = _environment(peers, "wikiextractor==3.1.*") / "wikiextractor"
    return _timed([program, _one_dump(dumps, peers), "--no-templates", "--links", "--processes", "2", "-o", scratch])


def run_wikipedia2vec(dumps: list[Path], peers: Path, scratch: Path) -> float:
    """Up to its table of mentions."""
    program = _environment(peers, "wikipedia2vec==2.0.*") / "wikipedia2vec"
    pages, dictionary = scratch / "pages", scratch / "dictionary"
    return _timed(
        [program, "build-dump-db", _one_dump(dumps, peers), pages, "--pool-size", "2"],
        [program, "build-dictionary", pages, dictionary, "--pool-size", "2"],
        [program, "build-mention-db", pages, dictionary, scratch / "mentions", "--pool-size", "2"],
    )


def bare_matcher(kb: Path) -> Callable[[str], Any]:
    """`ahocorasick_rs` over the capitalised names. With all names it is slower, since it finds them inside words."""
    import pyarrow.parquet as pq
    from ahocorasick_rs import AhoCorasick, MatchKind

    names = pq.read_table(kb / "tables" / "names.parquet", columns=["name"])["name"].to_pylist()
    capitalised = [name for name in names if name[0].isupper() and len(name) > 2]
    return AhoCorasick(capitalised, matchkind=MatchKind.LeftmostLongest).find_matches_as_indexes


def load_spacy_ner(peers: Path, name: str = "en_core_web_sm") -> Any:
    """The model with only its NER: the installed one, else conda-forge's."""
    import spacy

    model: str | Path = name
    if not spacy.util.is_package(name):
        folder = peers / name
        if not folder.exists():
            if not shutil.which("micromamba"):
                sys.exit(f"Install spaCy's model (python -m spacy download {name}), or micromamba.")
            create = ["micromamba", "create", "--yes", "--quiet", "--no-deps", "--channel", "conda-forge"]
            subprocess.run([*create, "--prefix", folder, f"spacy-model-{name}"], check=True)
        model = next(folder.rglob("config.cfg")).parent
    others = ["tok2vec", "tagger", "morphologizer", "parser", "senter", "attribute_ruler", "lemmatizer"]
    return spacy.load(model, exclude=others)
