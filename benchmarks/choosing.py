"""How often the right knowledge base is chosen for a text, and what choosing costs.

    python benchmarks/choosing.py KB KB...

The texts are the gold sets of the knowledge bases' languages, cut to several lengths.
"""

import json
import os
import sys
import time
from pathlib import Path

import wikinym

GOLD = Path(os.environ.get("WIKINYM_DATA", Path(__file__).parents[2] / "shared" / "data")) / "gold"
MOST_TEXTS = 300


def main() -> None:
    linkers = wikinym.load(sys.argv[1:])
    for name, linker in linkers.linkers.items():
        for path in GOLD.glob(f"ner-{linker.kb.manifest.language}-*.jsonl"):
            texts = [json.loads(line)["text"] for line in path.read_text("utf-8").splitlines()][:MOST_TEXTS]
            for words in (3, 10, 10_000):
                right = sum(linkers.choose(" ".join(text.split()[:words])) == name for text in texts)
                print(f"{path.stem}, up to {words:,} words: {right} of {len(texts)}")
            seconds = []
            for each in (linker, linker, linkers):  # the first run only warms up
                start = time.process_time()
                list(each.pipe(texts))
                seconds.append(time.process_time() - start)
            print(f"{path.stem}: choosing and linking take {seconds[2] / seconds[1]:.2f} times as long as linking")


if __name__ == "__main__":
    main()
