"""How far links survive when clean texts are set as documents, and what reading a layout costs."""

import argparse
import json
import os
import random
import sys
import time
from collections import deque
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from functools import partial
from pathlib import Path
from typing import Any

import wikinym
from wikinym.formats.extraction import extract
from wikinym.text.tokens import Tokens

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests"))
import dressing  # noqa: E402

DRESSES: dict[str, tuple[Callable[..., Any], str | None]] = {
    "40 columns, hyphenated": (dressing.column, None),
    "The same without blank lines": (partial(dressing.column, between="\n"), None),
    "Quoted mail": (dressing.mail, None),
    "HTML": (dressing.page, "html"),
    "Markdown": (dressing.markdown, "markdown"),
    "Two-column PDF": (dressing.pdf, "plain"),
}
AGREEMENT_ARTICLES, TIMED_ARTICLES = 20, 150
# Each is repeated to 1 MB and to 10 MB.
HARD_INPUTS = {
    "html": ["<div>", "<b>Oslo ", "<a href='", "<!--", "<pre>", "<code>", "&amp", "<sup><i>"],
    "markdown": ["[", "[Oslo](", "*a ", "> ", "- a\n  ", "`a``", "<b>", "|a"],
    "plain": ["Oslo\n", "Os-\n", "a", "a.", "#Oslo ", "C:\\a ", "> ", "Oslo\t", "a@", "/a", "Oslo1 "],
}


def read_texts(path: Path) -> list[str]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line)["text"] for line in lines]


def links(linker: wikinym.Linker, text: str, markup: Any) -> list[str]:
    return [mention.id for mention in linker(text, markup=markup).mentions if mention.id]


def agreement(clean: list[list[str]], dressed: list[list[str]]) -> float:
    """The F1 of the links that both have in the same order. A lost link and a new one both count."""
    matchers = [SequenceMatcher(None, *pair, autojunk=False) for pair in zip(clean, dressed, strict=True)]
    common = sum(block.size for matcher in matchers for block in matcher.get_matching_blocks())
    return 2 * common / sum(map(len, clean + dressed))


def print_agreement(linker: wikinym.Linker, name: str, texts: list[str]) -> None:
    print(f"{name + f', {len(texts)} texts':44}{'agree':>8}{'markup=none':>14}")
    for label, (dress, markup) in DRESSES.items():
        clean = texts
        if dress is dressing.pdf:
            clean = [text.encode("cp1252", "ignore").decode("cp1252") for text in texts]
            if sum(map(len, clean)) < 0.9 * sum(map(len, texts)):
                continue
        sources = [dress(text, random.Random(number)) for number, text in enumerate(clean)]
        if dress is dressing.pdf:
            sources = [extract(source, "text.pdf").text for source in sources]
        wanted = [links(linker, text, None) for text in clean]
        read, unread = (agreement(wanted, [links(linker, each, how) for each in sources]) for how in (markup, "none"))
        print(f"  {label:42}{read:8.1%}{unread:14.1%}", flush=True)


def seconds(linker: wikinym.Linker, texts: Sequence[str], markups: Sequence[Any], rounds: int = 5) -> list[float]:
    """The least CPU time for each markup. They take turns, so that a change of load meets all alike."""
    times: list[list[float]] = [[] for _ in markups]
    for _ in range(rounds):
        for markup, taken in zip(markups, times, strict=True):
            start = time.process_time()
            deque(linker.pipe(texts, markup=markup), maxlen=0)
            taken.append(time.process_time() - start)
    return [min(taken) for taken in times]


def print_speed(linker: wikinym.Linker, articles: list[str], files: list[Path]) -> None:
    tokens, sentences = Tokens(linker.kb.language), []
    for text in articles:
        tokens.load(text)
        sentences += [text[start:end] for start, end in tokens.sentences()]
    for unit, texts in (("articles", articles), ("sentences", sentences)):
        read, unread = seconds(linker, texts, [None, "none"], 9)
        print(f"Clean {unit}: {1 - unread / read:.1%} of the speed is lost")
    groups = {
        "Dressed 40 columns": ([dressing.column(text, random.Random(0)) for text in articles], None),
        "Dressed Markdown": ([dressing.markdown(text, random.Random(0)) for text in articles], "markdown"),
        "Dressed HTML": ([dressing.page(text, random.Random(0)) for text in articles], "html"),
        "Real Markdown": ([file.read_text(errors="replace") for file in files if file.suffix == ".md"], "markdown"),
        "Real HTML": ([file.read_text(errors="replace") for file in files if file.suffix == ".html"], "html"),
    }
    for label, (texts, markup) in groups.items():
        if texts:
            (taken,) = seconds(linker, texts, [markup], 3)
            words, size = sum(len(text.split()) for text in texts), sum(len(text.encode()) for text in texts)
            print(f"{label}, {len(texts)} texts: {words / taken:,.0f} words/s, {size / taken / 1e6:.1f} MB/s")


def print_growth(linker: wikinym.Linker, articles: list[str]) -> None:
    whole = "\n".join(articles)
    dressed = {"html": dressing.page, "markdown": dressing.markdown, "plain": dressing.column}
    for markup, units in HARD_INPUTS.items():
        for unit in [dressed[markup](whole, random.Random(0)), *units]:
            texts = [(unit * (size // len(unit) + 1))[:size] for size in (10**6, 10**7)]
            small, large = (seconds(linker, [text], [markup], 1)[0] for text in texts)
            label = repr(unit) if len(unit) < 20 else "articles"
            print(f"{markup:9}{label:14}1 MB: {small:5.2f} s   10 MB: {large:5.2f} s", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["agreement", "speed", "growth"])
    parser.add_argument("files", nargs="*", type=Path, help="real .html and .md files to time as well")
    parser.add_argument("--data", type=Path, default=os.environ.get("WIKINYM_DATA", ROOT.parent / "shared" / "data"))
    parser.add_argument("--kb", type=Path, default=ROOT / "build" / "kb" / "en")
    options = parser.parse_intermixed_args()
    linker, gold = wikinym.load(options.kb), options.data / "gold"
    code = linker.kb.language.code
    articles = read_texts(gold / f"{code}wiki-links-dev.jsonl")
    if options.what == "agreement":
        if code == "en":
            print_agreement(linker, "msnbc", read_texts(gold / "msnbc.jsonl"))
        print_agreement(linker, "Unseen articles", articles[:AGREEMENT_ARTICLES])
    elif options.what == "speed":
        print_speed(linker, articles[:TIMED_ARTICLES], options.files)
    else:
        print_growth(linker, articles[:TIMED_ARTICLES])


if __name__ == "__main__":
    main()
