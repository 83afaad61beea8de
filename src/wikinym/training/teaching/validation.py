"""Cross-validation: each example is scored by a model that has not seen it, and by the built-in one."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Self

import msgspec

from wikinym.documents import Mention
from wikinym.linking.linker import Linker
from wikinym.training.teaching.examples import Example, Mark
from wikinym.training.teaching.lexicon import Lesson

FOLDS = 5


class Counts(msgspec.Struct):
    right: int = 0
    found: int = 0
    marked: int = 0

    @property
    def f1(self) -> float:
        """In percent."""
        return 200 * self.right / max(1, self.found + self.marked)

    @property
    def precision(self) -> float:
        return 100 * self.right / max(1, self.found)

    @property
    def recall(self) -> float:
        return 100 * self.right / max(1, self.marked)

    def add(self, found: set[Any], marked: set[Any]) -> None:
        self.right += len(found & marked)
        self.found += len(found)
        self.marked += len(marked)


class Scores(msgspec.Struct):
    """A mention is right if its start and end are exact. `links` counts only those that are marked with an entity."""

    spans: Counts
    labels: Counts
    links: Counts
    by_label: dict[str, Counts]

    @classmethod
    def empty(cls, labels: Iterable[str]) -> Self:
        return cls(Counts(), Counts(), Counts(), {label: Counts() for label in labels})

    def add(self, example: Example, found: list[Mark]) -> None:
        marks = example.marks
        if example.is_partial:
            is_marked = bytearray(len(example.text))
            for mark in marks:
                is_marked[mark.start : mark.end] = b"\1" * (mark.end - mark.start)
            found = [each for each in found if any(is_marked[each.start : each.end])]
        self.spans.add({each[:2] for each in found}, {mark[:2] for mark in marks})
        linked = {(mark.start, mark.end, mark.entity) for mark in marks if mark.entity is not None}
        places = {link[:2] for link in linked}
        self.links.add(
            {(*each[:2], each.entity) for each in found if each[:2] in places and each.entity is not None}, linked
        )
        unlabelled = {mark[:2] for mark in marks if not mark.label}
        ours = {each[:3] for each in found if each[:2] not in unlabelled}
        theirs = {mark[:3] for mark in marks if mark.label}
        self.labels.add(ours, theirs)
        for label in self.by_label.keys() & {each[2] for each in ours | theirs}:
            self.by_label[label].add(*({each for each in side if each[2] == label} for side in (ours, theirs)))


def cross_validate(
    built_in: Linker, lessons: Sequence[Lesson], labels: Sequence[str], fit: Callable[[Sequence[Lesson]], Linker]
) -> tuple[Scores, Scores]:
    """The scores of the new model and of the built-in one."""
    examples = [lesson.example for lesson in lessons]
    new, old, usual = Scores.empty(labels), Scores.empty(labels), _link(built_in, examples)
    folds = _folds(examples)
    for fold in set(folds):
        inside = [number for number, each in enumerate(folds) if each == fold]
        outside = [number for number, each in enumerate(folds) if each != fold]
        found = _link(fit([lessons[number] for number in outside]), [examples[number] for number in inside])
        renamed = _renaming((examples[number], usual[number]) for number in outside)
        for number, marks in zip(inside, found, strict=True):
            new.add(examples[number], marks)
            kept = [mark._replace(label=renamed[mark.label]) for mark in usual[number] if mark.label in renamed]
            old.add(examples[number], kept if labels else usual[number])
    return new, old


def can_validate(examples: Sequence[Example]) -> bool:
    return len({example.text for example in examples if example.marks}) >= FOLDS


def _folds(examples: Sequence[Example]) -> list[int]:
    """Runs of neighbours, since those are often sentences of one text. Copies of a text go together."""
    numbers: dict[str, int] = {}
    for example in examples:
        numbers.setdefault(example.text, len(numbers))
    return [FOLDS * numbers[example.text] // len(numbers) for example in examples]


def _link(linker: Linker, examples: Sequence[Example]) -> list[list[Mark]]:
    def as_mark(mention: Mention) -> Mark:
        return Mark(mention.start, mention.end, mention.type, linker.kb.find_id(mention.id) if mention.id else None)

    documents = linker.pipe((example.text for example in examples), markup="none")
    return [list(map(as_mark, document.mentions)) for document in documents]


def _renaming(pairs: Iterable[tuple[Example, list[Mark]]]) -> dict[str | None, str | None]:
    """The best that renaming can do for the built-in types: each becomes the label that it most often meets, and one
    that is seldom marked is left out."""
    met: defaultdict[str | None, Counter[str | None]] = defaultdict(Counter)
    found: Counter[str | None] = Counter()
    for example, marks in pairs:
        labels = {mark[:2]: mark.label for mark in example.marks}
        for mark in marks:
            if mark[:2] in labels:
                met[mark.label][labels[mark[:2]]] += 1
            found[mark.label] += mark[:2] in labels or not example.is_partial
    return {type: labels.most_common(1)[0][0] for type, labels in met.items() if 3 * labels.total() > found[type]}
