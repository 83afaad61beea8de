"""How many of the model-written rows in labels/context.txt come out right. Arguments: KB_PARENT DATA."""

import re
import sys
from pathlib import Path

import wikinym

ROWS = Path(__file__).parent / "labels" / "context.txt"
LABEL = re.compile(r"\[(.*?)\|(.*?)\|(.*?)\]")


def is_right(linker: wikinym.Linker, labelled: str) -> bool:
    mentions = {(mention.start, mention.text): mention for mention in linker(LABEL.sub(r"\1", labelled)).mentions}
    labels = list(LABEL.finditer(labelled))
    for label in labels:
        words, type, title = label.groups()
        mention = mentions.get((len(LABEL.sub(r"\1", labelled[: label.start()])), words))
        if not mention or type not in ("*", mention.type):
            return False
        if title not in ("*", mention.title, "+" if mention.title else "-"):
            return False
    return bool(labels) or not mentions


def main(kbs: Path) -> None:
    linker = wikinym.load(kbs / "en")
    rows = [line.split(" || ") for line in ROWS.read_text("utf-8").splitlines() if not line.startswith("#")]
    wrong = [[text for text in row if not is_right(linker, text)] for row in rows]
    texts, wrong_texts = sum(map(len, rows)), [text for row in wrong for text in row]
    print(f"Right: {wrong.count([])} of {len(rows)} rows, and {texts - len(wrong_texts)} of their {texts} texts")
    for text in wrong_texts:
        found = linker(LABEL.sub(r"\1", text)).mentions
        print(f"  {text}\n    got {[(mention.text, mention.type, mention.title) for mention in found]}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
