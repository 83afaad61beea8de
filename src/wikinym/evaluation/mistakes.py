"""Each error with its cause and its context."""

from collections.abc import Callable, Iterator, Sequence
from typing import get_args

from wikinym.documents import Candidate, Document, Mention
from wikinym.evaluation.matching import Annotation, Judgement, SpanIndex
from wikinym.evaluation.results import Cause, Mistake
from wikinym.kb.identities import Identities

_CONTEXT = 70

Finding = tuple[Cause, Annotation | None, Annotation | None]
"""A cause, the gold mention and the prediction. At least one of the two is there."""


def is_candidate(label: Annotation, prediction: Annotation | None, identities: Identities) -> bool:
    if prediction is None:
        return False
    candidates = prediction.mention.candidates or []
    return not label.entity.isdisjoint(prediction.entity) or any(
        not label.entity.isdisjoint(identities.keys(_as_mention(candidate))) for candidate in candidates
    )


def _as_mention(candidate: Candidate) -> Mention:
    return Mention(0, 0, id=candidate.id, title=candidate.title or None)


def linking_cause(label: Annotation, prediction: Annotation, identities: Identities) -> Cause:
    """Where a system does not list its candidates, a wrong link is taken for a wrong choice among them."""
    is_unlisted = prediction.entity and not isinstance(prediction.mention.candidates, list)
    return "wrong candidate" if is_unlisted or is_candidate(label, prediction, identities) else "no candidate"


def findings(
    judgement: Judgement,
    predicted: Sequence[Annotation],
    cause_on_same_span: Callable[[Annotation, Annotation], Cause],
    cause_if_absent: Cause = "missed",
) -> Iterator[Finding]:
    """A miss and the wrong prediction that goes with it are one error."""
    index = SpanIndex(predicted)
    explained = set()
    for label, prediction in judgement.missed:
        if prediction is not None:
            explained.add(prediction)
            yield cause_on_same_span(label, prediction), label, prediction
        elif others := [
            each for each in index.overlapping(label) if (each.start, each.end) != (label.start, label.end)
        ]:
            explained.update(others)
            yield "wrong boundary", label, others[0]
        else:
            yield cause_if_absent, label, None
    yield from (("spurious", None, prediction) for prediction in judgement.wrong if prediction not in explained)


def by_cause(
    documents: Sequence[Document],
    found: Sequence[Iterator[Finding]],
    describe: Callable[[Annotation], str | None],
    identities: Identities,
) -> dict[Cause, list[Mistake]]:
    groups: dict[Cause, list[Mistake]] = {cause: [] for cause in get_args(Cause)}
    for number, (document, its_findings) in enumerate(zip(documents, found, strict=True), 1):
        text = document.text
        for cause, label, prediction in its_findings:
            shown = label or prediction
            assert shown is not None
            can_tell = label is not None and label.entity and identities.kb
            groups[cause].append(
                Mistake(
                    document=number if document.id is None else document.id,
                    start=shown.start,
                    end=shown.end,
                    before=text[max(shown.start - _CONTEXT, 0) : shown.start],
                    text=text[shown.start : shown.end],
                    after=text[shown.end : shown.end + _CONTEXT],
                    gold=describe(label) if label else None,
                    predicted=describe(prediction) if prediction else None,
                    predicted_text=prediction.mention.text if prediction else None,
                    predicted_start=prediction.start if prediction else None,
                    score=prediction.mention.certainty if prediction else None,
                    gold_in_kb=identities.row(shown.mention) is not None if can_tell else None,
                )
            )
    return {cause: groups[cause] for cause in sorted(groups, key=lambda cause: -len(groups[cause])) if groups[cause]}
