"""DBpedia Spotlight's annotate, spot and candidates."""

import re
from typing import Annotated, Literal, NamedTuple, TypeVar

import msgspec
from msgspec import UNSET, Meta, UnsetType

from wikinym.documents import Candidate, Document, Mention
from wikinym.errors import WikinymError
from wikinym.formats.iris import entity_iri
from wikinym.serving.calls import Call
from wikinym.serving.endpoints import JSON, KB_PREFIX, Content, Endpoint, KnowledgeBaseName
from wikinym.serving.gerbil import TURTLE
from wikinym.serving.linking import MAX_CANDIDATES, MarkupChoice, Probability
from wikinym.serving.spotlight_replies import (
    Annotation,
    CandidateResource,
    Resource,
    Spots,
    SpottedText,
    SurfaceForm,
    as_xml,
)

T = TypeVar("T")

_XML_TYPES = ("text/xml", "application/xml")
_DOCUMENT_FORMATS = {"text/html": "html", TURTLE: "nif"}
_CLASSES_OF_TYPE = {
    "PER": ("Schema:Person", "DBpedia:Agent", "DBpedia:Person"),
    "ORG": ("Schema:Organization", "DBpedia:Agent", "DBpedia:Organisation"),
    "LOC": ("Schema:Place", "DBpedia:Place", "DBpedia:Location"),
}
_DEFAULT_CANDIDATES = 10
# The memory of each as an object and then as JSON.
_OPTION_BYTES = 1000


class SpotQuery(msgspec.Struct, kw_only=True):
    """Spotlight's other parameters are accepted and have no effect."""

    text: Annotated[str | None, Meta(description="Required.")] = None
    url: Annotated[str, Meta(description="Refused: this server fetches nothing.")] = ""
    kb: KnowledgeBaseName | None = None
    markup: MarkupChoice = None

    def given_text(self) -> str:
        if self.url:
            raise WikinymError("This server never fetches a URL. Send the page's text as `text`.")
        if self.text is None:
            raise WikinymError("No text was given. Send `text` in the query, or in a URL-encoded form.")
        return self.text


class AnnotateQuery(SpotQuery, kw_only=True):
    confidence: Annotated[Probability, Meta(description="The lowest `score` that is linked: the threshold.")] = 0.5
    support: Annotated[int, Meta(description="The fewest links that an entity must have.")] = 0
    types: Annotated[str, Meta(max_length=10_000, description="Such as DBpedia:Person,DBpedia:Place.")] = ""
    policy: Literal["whitelist", "blacklist"] = "whitelist"
    sparql: Annotated[str, Meta(description="Refused unless empty.")] = ""


class CandidatesQuery(AnnotateQuery, kw_only=True):
    disambiguator: str = ""
    candidates: Annotated[int, Meta(ge=1, le=MAX_CANDIDATES, description="The most for each name.")] | None = None


class _Entity(NamedTuple):
    """What Spotlight says of an entity, whatever the mention."""

    title: str
    iri: str
    support: int
    classes: list[str]
    passes_filters: bool


class _Option(NamedTuple):
    entity: _Entity
    score: float
    second_share: float


class _Ranking:
    """The linked mentions of a request, each with its best entities that pass the request's filters."""

    def __init__(self, call: Call, query: AnnotateQuery, count: int) -> None:
        if query.sparql.strip():
            raise WikinymError("This server cannot filter by `sparql`. Use `types`.")
        self._served, self._query, self._count = call.served, query, count
        self._wanted = {_class_name(name) for name in query.types.split(",") if name.strip()}
        self._entities: dict[tuple[str, str | None], _Entity] = {}
        document = call.link(query.given_text(), threshold=query.confidence, candidates=count + 1, markup=query.markup)
        self.text = document.text
        self.mentions: list[tuple[Mention, list[_Option]]] = []
        for mention in document.mentions:
            best = Candidate(mention.id or "", mention.title or "", mention.type, mention.score)
            if mention.id and self._entity(best).passes_filters:
                options = self._options([best, *(each for each in mention.candidates or [] if each.id != best.id)])
                call.allowance.claim(_OPTION_BYTES * len(options))
                self.mentions.append((mention, options))

    def _options(self, ranked: list[Candidate]) -> list[_Option]:
        next_scores = [each.score for each in ranked[1:]] + [0.0]
        return [
            _Option(entity, each.score, round(min(next_score / each.score, 1.0), 4) if each.score else 0.0)
            for each, next_score in zip(ranked[: self._count], next_scores, strict=False)
            if (entity := self._entity(each)).passes_filters
        ]

    def _entity(self, candidate: Candidate) -> _Entity:
        key = candidate.id, candidate.type
        if key not in self._entities:
            self._entities[key] = self._describe(candidate)
        return self._entities[key]

    def _describe(self, candidate: Candidate) -> _Entity:
        served, query = self._served, self._query
        row = served.find(candidate.id)
        entity = Mention(0, 0, id=candidate.id, title=candidate.title) if row is None else served.as_mention(row)
        support = 0 if row is None else served.links(row)
        classes = list(_CLASSES_OF_TYPE.get(candidate.type or "", ()))
        if entity.fine_type and f"DBpedia:{entity.fine_type}" not in classes:
            classes.append(f"DBpedia:{entity.fine_type}")
        is_listed = any(_class_name(name) in self._wanted for name in classes)
        passes = support >= query.support and (not self._wanted or is_listed == (query.policy == "whitelist"))
        iri = entity_iri(entity, "dbpedia", served.write_options("dbpedia").wiki)
        return _Entity(entity.title or "", iri or "", support, classes, passes)


def annotate(call: Call, query: AnnotateQuery) -> Annotation | Content:
    """Link a text, as DBpedia Spotlight's annotate does."""
    call = call.for_text(query.given_text(), query.markup)
    media_type = _negotiate(call.accept, *_DOCUMENT_FORMATS)
    ranking = _Ranking(call, query, 1)
    if media_type in _DOCUMENT_FORMATS:
        document = Document(ranking.text, [mention for mention, _ in ranking.mentions])
        return Content(call.write([document], _DOCUMENT_FORMATS[media_type], "dbpedia"), media_type)
    resources = [
        Resource(
            entity.iri,
            str(entity.support),
            ",".join(entity.classes),
            mention.text,
            str(mention.start),
            str(score),
            str(second_share),
        )
        for mention, [(entity, score, second_share)] in ranking.mentions
    ]
    settings = (str(query.confidence), str(query.support), query.types, query.sparql, query.policy)
    reply = Annotation(ranking.text, *settings, resources or UNSET)
    return reply if media_type == JSON else Content(as_xml(reply), media_type)


def spot(call: Call, query: SpotQuery) -> Spots | Content:
    """Find the names in a text, as DBpedia Spotlight's spot does."""
    call = call.for_text(query.given_text(), query.markup)
    media_type = _negotiate(call.accept)
    document = call.link(query.given_text(), markup=query.markup)
    # Spotlight gives a single spot as an object, on which spacy-dbpedia-spotlight crashes.
    forms = [SurfaceForm(mention.text, str(mention.start)) for mention in document.mentions]
    reply = Spots(SpottedText(document.text, forms or UNSET))
    return reply if media_type == JSON else Content(as_xml(reply), media_type)


def candidates(call: Call, query: CandidatesQuery) -> Spots | Content:
    """Rank the entities for each name in a text, as DBpedia Spotlight's candidates does."""
    call = call.for_text(query.given_text(), query.markup)
    media_type = _negotiate(call.accept)
    # spacy-dbpedia-spotlight crashes on a list of resources. Unlike pyspotlight, it never names a disambiguator.
    ranking = _Ranking(call, query, query.candidates or (_DEFAULT_CANDIDATES if query.disambiguator else 1))
    all_links = max(call.served.kb.manifest.counts["links"], 1)
    forms = []
    for mention, options in ranking.mentions:
        resources = [
            CandidateResource(
                entity.title,
                entity.iri.split("dbpedia.org/resource/", 1)[-1],
                str(score),
                str(second_share),
                str(entity.support),
                f"{entity.support / all_links:.4G}",
                str(score),
                ", ".join(entity.classes),
            )
            for entity, score, second_share in options
        ]
        forms.append(SurfaceForm(mention.text, str(mention.start), _one_or_many(resources)))
    reply = Spots(SpottedText(ranking.text, _one_or_many(forms)))
    return reply if media_type == JSON else Content(as_xml(reply), media_type)


def _one_or_many(items: list[T]) -> T | list[T] | UnsetType:
    return items[0] if len(items) == 1 else items or UNSET


def _class_name(name: str) -> str:
    """The same for DBpedia:Place, Place and the class's IRI."""
    return re.split("[:/#]", name)[-1].strip().lower()


def _negotiate(accept: str, *others: str) -> str:
    """The first type in the Accept header that can be given."""
    offered = (JSON, *_XML_TYPES, *others)
    for item in (accept or JSON).lower().split(","):
        media_type = item.partition(";")[0].strip()
        if media_type in offered:
            return media_type
        if media_type in ("*/*", "application/*"):
            return JSON
    raise WikinymError(f"The Accept header must allow one of {', '.join(offered)}.")


ENDPOINTS = [
    Endpoint(method, f"{prefix}/{answer.__name__}", answer, media_types=[*_XML_TYPES, *others], is_spotlight=True)
    for prefix in ("/rest", KB_PREFIX)
    for answer, others in ((annotate, _DOCUMENT_FORMATS), (spot, {}), (candidates, {}))
    for method in ("GET", "POST")
]
