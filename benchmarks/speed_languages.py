"""Time building, linking and corpora in French, Russian and Chinese, on one core. Argument: DATA."""

import bz2
import sys
import tempfile
from pathlib import Path

from speed import seconds_of

import wikinym

DUMPS = {"fr": "frwiki-sample.xml.bz2", "ru": "ruwiki-sample.xml.bz2", "zh": "dumps/zhwiki-2018-head.xml.bz2"}


def report(language: str, dump: Path, folder: Path) -> None:
    unpacking = seconds_of(lambda: bz2.decompress(dump.read_bytes()))
    linker = wikinym.load(wikinym.build(dump, folder / "kb", partial=True, workers=1, notify=lambda _: None))
    stages = dict(linker.kb.manifest.seconds)
    training = stages.pop("train")
    articles = [article.text for article in wikinym.Wiki(folder / "kb").articles()]
    lines = [line for text in articles for line in text.splitlines()]
    millions = sum(map(len, articles)) / 1e6
    speeds = [millions / seconds_of(lambda t=texts: list(linker.pipe(t)), 3) for texts in (articles, lines)]
    corpus = seconds_of(lambda: wikinym.make_corpus(folder / "kb", folder / "corpus", workers=1))
    print(
        f"{language}: {millions:.1f} M characters; unpacking {unpacking:.2f} s, build {sum(stages.values()):.1f} s, "
        f"training {training:.1f} s, corpus {corpus:.1f} s; linking {speeds[0]:.1f} M characters/s on articles and "
        f"{speeds[1]:.1f} on paragraphs, {'with' if linker.kb.has('ranker_splits') else 'without'} a ranker"
    )


if __name__ == "__main__":
    for code, name in DUMPS.items():
        with tempfile.TemporaryDirectory() as scratch:
            report(code, Path(sys.argv[1]) / name, Path(scratch))
