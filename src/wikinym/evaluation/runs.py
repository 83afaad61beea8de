"""Scoring a linker, or another system's stored output, on a gold set."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wikinym.documents import Mention
from wikinym.errors import WikinymError
from wikinym.evaluation.annotations import Annotator
from wikinym.evaluation.gold import GoldSet, hold_out
from wikinym.evaluation.labels import TypeMap, standard_type_map
from wikinym.evaluation.predictions import align
from wikinym.evaluation.results import Result
from wikinym.evaluation.scoring import Scorer
from wikinym.files.locations import Location, display_name
from wikinym.formats.registry import read_documents
from wikinym.kb.identities import Identities
from wikinym.kb.store import KnowledgeBase
from wikinym.linking.options import References

if TYPE_CHECKING:
    from wikinym.linking.linker import Linker

_CANDIDATES = 50


@dataclass(frozen=True, kw_only=True)
class Settings:
    concepts: bool | None = None
    """None leaves this, and `references`, to what the gold set marks."""
    references: References | None = None
    threshold: float | None = None
    given_spans_only: bool = False
    known_only: bool = False
    """Leave out gold mentions of entities that the knowledge base does not hold."""
    types: TypeMap = field(default_factory=dict)
    details: bool = False
    """Also list the errors and work out the curves."""


def evaluate_knowledge_base(
    path: Location,
    golds: Sequence[GoldSet] = (),
    settings: Settings | None = None,
    *,
    model: Location | None = None,
    dictionary_only: bool = False,
) -> list[Result]:
    """A result for each gold set, or without any, for the articles that the build held out."""
    from wikinym.linking.linker import Linker, open_taught

    kb = KnowledgeBase(path)
    if not golds:
        kb.require_full("hold-out articles to score without a gold file")
    linker = Linker(kb if golds else kb.withheld(), model=open_taught(model), dictionary_only=dictionary_only)
    name = f"{path} (dictionary only)" if dictionary_only else f"{path} with {model}" if model else str(path)
    return [evaluate_linker(linker, gold, settings, name) for gold in golds or [hold_out(kb)]]


def evaluate_linker(linker: "Linker", gold: GoldSet, settings: Settings | None = None, name: str = "wikinym") -> Result:
    settings = settings or Settings()
    types = standard_type_map(gold.types)
    if linker.model and linker.model.labels:
        labels = set(linker.labels)
        types = standard_type_map(labels | gold.types) if labels.isdisjoint(gold.types) else {}
    scorer = _scorer(gold, Identities(linker.kb), types, settings, name)
    options: dict[str, Any] = {
        "concepts": gold.concepts if settings.concepts is None else settings.concepts,
        "references": gold.references if settings.references is None else settings.references,
        "threshold": settings.threshold,
    }

    def link(**changes: Any) -> list[list[Mention]]:
        return [linker(document.text, **options | changes).mentions for document in gold.documents]

    if gold.asks_for_antecedents:
        scorer.score_antecedents(link())
        return scorer.result
    candidates = _CANDIDATES if gold.has_entities else 0
    if not settings.given_spans_only:
        scorer.score_found_spans(link(candidates=candidates if settings.details else 0))
        if settings.details:
            scorer.score_thresholds(link(threshold=0.0))
    given = [
        linker(document.text, spans=set(spans), candidates=candidates, **options).mentions
        for document, spans in zip(gold.documents, scorer.given_spans(), strict=True)
    ]
    scorer.score_given_spans(given)
    if gold.has_entities:
        scorer.score_coverage()
    return scorer.result


def evaluate_predictions(
    source: Location, gold: GoldSet, settings: Settings | None = None, kb: KnowledgeBase | None = None
) -> Result:
    """A knowledge base is needed only to follow redirects, or to compare ids of one kind with another."""
    settings = settings or Settings()
    name = display_name(source)
    aligned = align(gold.documents, list(read_documents(source)), name)
    lowest = settings.threshold or float("-inf")
    predicted = [[mention for mention in mentions or [] if mention.certainty >= lowest] for mentions in aligned]
    mentions = [mention for each in predicted for mention in each]
    identities = Identities(kb)
    # A system that uses the gold set's own labels is scored on them as they are.
    labels = {mention.type for mention in mentions if mention.type}
    types = standard_type_map(labels | gold.types) if _differ_in_scheme(labels, gold.types) else {}
    scorer = _scorer(gold, identities, types, settings, Path(name).name)
    if absent := aligned.count(None):
        scorer.result.notes.append(f"{absent} gold documents are not in {name}, and count as having no predictions.")
    if gold.asks_for_antecedents:
        scorer.score_antecedents(predicted)
        return scorer.result
    if not settings.given_spans_only:
        scorer.score_found_spans(predicted)
        if settings.details:
            scorer.score_thresholds([mentions or [] for mentions in aligned])
    scorer.score_given_spans(predicted)
    if gold.has_entities and kb:
        scorer.score_coverage()
    elif gold.has_entities:
        ours, theirs = _id_kinds(gold.mentions(), identities), _id_kinds(mentions, identities)
        if theirs and ours.isdisjoint(theirs):
            raise WikinymError(
                f"{gold.name} names its entities by {' and '.join(sorted(ours))}, and {name} by "
                f"{' and '.join(sorted(theirs))}. Put a knowledge base before the gold file to translate between them."
            )
    return scorer.result


def _differ_in_scheme(predicted: set[str], gold: set[str]) -> bool:
    """Whether the standard types would let labels agree that do not agree as they are."""
    ours, theirs = standard_type_map(gold), standard_type_map(predicted - gold)
    return any(type is None or type in ours.values() for type in theirs.values())


def _scorer(gold: GoldSet, identities: Identities, types: TypeMap, settings: Settings, name: str) -> Scorer:
    if settings.known_only and identities.kb is None:
        raise WikinymError("Scoring only the known entities needs a knowledge base.")
    types = types | settings.types
    scorer = Scorer(Annotator(gold, identities, types, settings.known_only), name, details=settings.details)
    notes = scorer.result.notes
    if changes := [
        f"{label}={types[label] or 'O'}" for label in sorted(gold.types) if types.get(label, label) != label
    ]:
        notes.append(f"Gold labels are mapped: {', '.join(changes)}.")
    if gold.partial and not settings.given_spans_only:
        notes.append("Only some mentions are marked, so predictions that touch none of them are not counted.")
    if settings.known_only and gold.has_entities:
        notes.append("Gold mentions of entities that the knowledge base does not hold are not counted.")
    return scorer


def _id_kinds(mentions: Iterable[Mention], identities: Identities) -> set[str]:
    return {key.partition(":")[0] for mention in mentions for key in identities.keys(mention)}
