"""Which predictions of one document are right: GERBIL's matching, with ELEVANT's nested and optional labels."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import msgspec

from wikinym.documents import Mention

Answer = frozenset[str]
"""What a mention says in a task. Two answers agree if they share a member, and an empty one takes no part."""

NO_ANSWER: Answer = frozenset()
_YES: Answer = frozenset(["yes"])


class Annotation(msgspec.Struct, eq=False, gc=False):
    """A gold or predicted mention, with its type and entity in terms that both sides share."""

    start: int
    end: int
    mention: Mention
    type: str | None
    entity: Answer
    optional: bool = False
    free: bool = False
    """Whatever is predicted on a free label is neither right nor wrong."""
    parts: Sequence["Annotation"] = ()

    def with_parts(self) -> Iterator["Annotation"]:
        yield self
        for part in self.parts:
            yield from part.with_parts()


Question = Callable[[Annotation], Answer]


def is_mention(annotation: Annotation) -> Answer:
    return _YES


def which_type(annotation: Annotation) -> Answer:
    return frozenset([annotation.type]) if annotation.type else NO_ANSWER


def which_entity(annotation: Annotation) -> Answer:
    return annotation.entity


def which_entity_if_any(annotation: Annotation) -> Answer:
    """Unknown entities count too, and any two of them agree."""
    return annotation.entity or _YES


def is_unknown(annotation: Annotation) -> Answer:
    return NO_ANSWER if annotation.entity else _YES


class Counts(NamedTuple):
    true_positives: int
    false_positives: int
    false_negatives: int


class Judgement(msgspec.Struct):
    right: list[tuple[Annotation, Annotation]] = []
    """Each gold mention that was found, with its prediction. If it was found in parts, the least certain of them."""
    missed: list[tuple[Annotation, Annotation | None]] = []
    """Each gold mention that was not found, with what was predicted on its span."""
    wrong: list[Annotation] = []

    @property
    def counts(self) -> Counts:
        return Counts(len(self.right), len(self.wrong), len(self.missed))


class SpanIndex:
    """Finds, among annotations sorted by start, those that share a character with another."""

    def __init__(self, annotations: Sequence[Annotation]) -> None:
        self._annotations = annotations
        self._starts = [annotation.start for annotation in annotations]
        self._longest = max((annotation.end - annotation.start for annotation in annotations), default=0)

    def overlapping(self, other: Annotation) -> list[Annotation]:
        first, stop = bisect_right(self._starts, other.start - self._longest), bisect_left(self._starts, other.end)
        return [annotation for annotation in self._annotations[first:stop] if annotation.end > other.start]

    def same(self, other: Annotation) -> list[Annotation]:
        first, stop = bisect_left(self._starts, other.start), bisect_right(self._starts, other.start)
        return [annotation for annotation in self._annotations[first:stop] if annotation.end == other.end]


def judge(
    gold: Sequence[Annotation], predicted: Sequence[Annotation], question: Question, *, weak: bool = False
) -> Judgement:
    """A strong match has the same span, and a weak one shares a character. A prediction serves one gold mention."""
    pairing = _Pairing(gold, predicted, question, weak)
    judgement = Judgement()
    for root in gold:
        pairing.settle(root, judgement)
    judgement.wrong += [each for each in predicted if each not in pairing.owners and question(each)]
    return judgement


class _Pairing:
    def __init__(
        self, gold: Sequence[Annotation], predicted: Sequence[Annotation], question: Question, weak: bool
    ) -> None:
        self._question = question
        self._paired: dict[Annotation, Annotation] = {}
        self.owners: dict[Annotation, Annotation] = {}
        index = SpanIndex(predicted)
        nearby = index.overlapping if weak else index.same
        labels = [(root, label) for root in gold for label in root.with_parts()]
        # Agreeing pairs come first, so that a wrong guess never takes a prediction that is right for another label.
        for root, label in labels:
            if answer := question(label):
                self._pair(root, label, [each for each in nearby(label) if not answer.isdisjoint(question(each))])
        for root, label in labels:
            if label not in self._paired:
                self._pair(root, label, nearby(label) if label.free else index.same(label))

    def _pair(self, root: Annotation, label: Annotation, choices: list[Annotation]) -> None:
        for prediction in choices:
            if self.owners.setdefault(prediction, root) is root:
                self._paired[label] = prediction
                return

    def _agrees(self, label: Annotation) -> bool:
        if label not in self._paired:
            return False
        expected, given = self._question(label), self._question(self._paired[label])
        return not expected.isdisjoint(given) or not (expected or given)

    def _is_attempted(self, part: Annotation, whole: Annotation) -> bool:
        has_own_span = (part.start, part.end) != (whole.start, whole.end)
        return (
            self._agrees(part)
            or (part in self._paired and has_own_span)
            or any(self._is_attempted(smaller, part) for smaller in part.parts)
        )

    def _reading(self, label: Annotation) -> list[Annotation]:
        """The label itself, or its parts if that is how the system has read it."""
        if not label.parts or self._agrees(label) or not any(self._is_attempted(part, label) for part in label.parts):
            return [label]
        return [chosen for part in label.parts for chosen in self._reading(part)]

    def settle(self, root: Annotation, judgement: Judgement) -> None:
        """However it is read, a gold mention counts once: as found if all its parts are, and else as missed."""
        right, wrong = [], []
        missed: list[tuple[Annotation, Annotation | None]] = []
        for label in self._reading(root):
            prediction = self._paired.get(label)
            if label.free:
                continue
            is_expected = bool(self._question(label)) and not label.optional
            if prediction is None:
                if is_expected or (label is root and self._question(label) and _has_required_part(label)):
                    missed.append((label, prediction))
            elif self._agrees(label):
                if is_expected:
                    right.append((label, prediction))
            else:
                if is_expected:
                    missed.append((label, prediction))
                if self._question(prediction):
                    wrong.append(prediction)
        judgement.wrong += wrong
        if missed:
            judgement.missed.append(missed[0])
        elif right and not wrong:
            judgement.right.append(min(right, key=lambda pair: pair[1].mention.score))


def _has_required_part(label: Annotation) -> bool:
    return any(not part.optional for part in label.with_parts())
