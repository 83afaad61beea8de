"""Another system's output, lined up with the documents of a gold set."""

from bisect import bisect_left, bisect_right
from collections import defaultdict, deque
from collections.abc import Sequence
from itertools import accumulate

from msgspec.structs import replace

from wikinym.documents import Document, Mention
from wikinym.errors import WikinymError
from wikinym.formats.annotated import checked


def align(gold: Sequence[Document], predicted: Sequence[Document], name: str) -> list[list[Mention] | None]:
    """The predicted mentions of each gold document, or None where the file lacks the document.

    Documents are matched by their text, whatever its white space, so order, ids and tokenisation do not matter.
    """
    if not any(document.text for document in predicted):
        if len(gold) != len(predicted):
            raise WikinymError(f"{name} has {len(predicted)} documents without text, and the gold set has {len(gold)}.")
        pairs = enumerate(zip(gold, predicted, strict=True), 1)
        return [checked(theirs.mentions, ours.text, f"{name}, line {number}") for number, (ours, theirs) in pairs]
    waiting: defaultdict[str, deque[int]] = defaultdict(deque)
    for position, document in enumerate(gold):
        waiting[_squeezed(document.text)].append(position)
    aligned: list[list[Mention] | None] = [None] * len(gold)
    for number, document in enumerate(predicted, 1):
        if not (positions := waiting[_squeezed(document.text)]):
            if _squeezed("".join(each.text for each in gold)) == _squeezed("".join(each.text for each in predicted)):
                return list(_moved(predicted, gold))
            raise WikinymError(
                f"{name}, document {number}: the gold set has no further document with the text {document.text[:60]!r}."
            )
        position = positions.popleft()
        is_same = document.text == gold[position].text
        aligned[position] = document.mentions if is_same else _moved([document], [gold[position]])[0]
    return aligned


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _visible(text: str) -> list[int]:
    return [position for position, character in enumerate(text) if not character.isspace()]


def _moved(sources: Sequence[Document], targets: Sequence[Document]) -> list[list[Mention]]:
    """Carry mentions over to the same visible characters in texts that are spaced, or cut into documents, otherwise."""
    places = [_visible(target.text) for target in targets]
    firsts = [0, *accumulate(map(len, places))]
    moved: list[list[Mention]] = [[] for _ in targets]
    offset = 0
    for source in sources:
        visible = _visible(source.text)
        for mention in source.mentions:
            first, stop = (offset + bisect_left(visible, position) for position in (mention.start, mention.end))
            if first < stop:
                target = bisect_right(firsts, first) - 1
                covered = places[target][first - firsts[target] : stop - firsts[target]]
                start, end = covered[0], covered[-1] + 1
                moved[target].append(replace(mention, start=start, end=end, text=targets[target].text[start:end]))
        offset += len(visible)
    return moved
