"""GAP's task: for a pronoun and each marked name, do the system's clusters put the two together?"""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from wikinym.evaluation.matching import NO_ANSWER, Annotation, Judgement, SpanIndex
from wikinym.evaluation.mistakes import Finding
from wikinym.evaluation.results import Cause


def judge_antecedents(labels: Sequence[Annotation], predicted: Sequence[Annotation]) -> tuple[Judgement, list[Finding]]:
    judgement = Judgement()
    found: list[Finding] = []
    index = SpanIndex(predicted)
    for pronoun in (label for label in labels if label.mention.kind == "pronoun"):
        resolved = next((each for each in index.overlapping(pronoun) if each.mention.cluster is not None), None)
        chosen = next(_same_cluster(resolved, predicted), None)
        for name in (label for label in labels if label.mention.kind != "pronoun"):
            joined = next(_same_cluster(resolved, index.overlapping(name)), None)
            if name.mention.cluster != pronoun.mention.cluster:
                if joined:
                    judgement.wrong.append(joined)
                    found.append(("spurious", _about(pronoun, None), _about(resolved or joined, joined)))
            elif joined:
                judgement.right.append((name, joined))
            else:
                judgement.missed.append((name, None))
                is_offered = bool(index.overlapping(name))
                guess = resolved and _about(resolved, chosen)
                found.append((_cause(resolved is not None, is_offered), _about(pronoun, name), guess))
    return judgement, found


def _cause(is_resolved: bool, is_offered: bool) -> Cause:
    if not is_offered:
        return "no candidate"
    return "wrong candidate" if is_resolved else "missed"


def _same_cluster(pronoun: Annotation | None, others: Sequence[Annotation]) -> Iterator[Annotation]:
    for other in others:
        if pronoun and other.mention.kind != "pronoun" and other.mention.cluster == pronoun.mention.cluster:
            yield other


def _about(pronoun: Annotation, name: Annotation | None) -> Annotation:
    """The pronoun as a report shows it, with its antecedent for a title."""
    mention = replace(pronoun.mention, title=name.mention.text if name else None, id=None, wikidata=None, url=None)
    return replace(pronoun, mention=mention, entity=NO_ANSWER)
