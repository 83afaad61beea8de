"""DBpedia Spotlight's annotate, spot and candidates."""

import re
from typing import Annotated, Literal, NamedTuple, TypeVar

import msgspec
from msgspec import UNSET, Meta, UnsetType
from msgspec.structs import replace

from wikinym.documents import Document, Mention
from wikinym.errors import WikinymError
from wikinym.formats import registry
from wikinym.formats.iris import entity_iri
from wikinym.serving.endpoints import JSON, Call, Content, Endpoint, KnowledgeBaseName
from wikinym.serving.gerbil import TURTLE
from wikinym.serving.linking import MAX_CANDIDATES, Probability
from wikinym.serving.service import Served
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


class SpotQuery(msgspec.Struct, kw_only=True):
    """Spotlight's other parameters are accepted and have no effect."""

    text: Annotated[str | None, Meta(description="Required.")] = None
    url: Annotated[str, Meta(description="Refused: this server fetches nothing.")] = ""
    kb: KnowledgeBaseName | None = None

    def given_text(self) -> str:
        if self.url:
            raise WikinymError("This server never fetches a URL. Send the page's text as `text`.")
        if self.text is None:
            raise WikinymError("No text was given. Send `text` in the query, or in a URL-encoded form.")
        return self.text


class AnnotateQuery(SpotQuery, kw_only=True):
    confidence: Annotated[Probability, Meta(description="The lowest score that is linked.")] = 0.5
    support: Annotated[int, Meta(description="The fewest links that an entity must have.")] = 0
    types: Annotated[str, Meta(max_length=10_000, description="Such as DBpedia:Person,DBpedia:Place.")] = ""
    policy: Literal["whitelist", "blacklist"] = "whitelist"
    sparql: Annotated[str, Meta(description="Refused unless empty.")] = ""


class CandidatesQuery(AnnotateQuery, kw_only=True):
    disambiguator: str = ""
    candidates: Annotated[int, Meta(ge=1, le=MAX_CANDIDATES, description="The most for each name.")] | None = None


class _Option(NamedTuple):
    """An entity for a mention, with what Spotlight says of it."""

    mention: Mention
    support: int
    classes: list[str]
    second_share: float


class _Ranking:
    """The linked mentions of a request, each with its best entities that pass the request's filters."""

    def __init__(self, served: Served, query: AnnotateQuery, count: int) -> None:
        if query.sparql.strip():
            raise WikinymError("This server cannot filter by `sparql`. Use `types`.")
        self._served, self._query = served, query
        self._wanted = {_class_name(name) for name in query.types.split(",") if name.strip()}
        self.document = served.linker(query.given_text(), threshold=query.confidence, candidates=count + 1)
        self.options: list[list[_Option]] = []
        for mention in self.document.mentions:
            if mention.id:
                ranked = [mention, *self._runners_up(mention)]
                scores = [each.score for each in ranked[1:]] + [0.0]
                options = list(map(self._option, ranked[:count], scores))
                if self._passes(options[0]):
                    self.options.append(list(filter(self._passes, options)))

    def iri(self, mention: Mention) -> str:
        return entity_iri(mention, "dbpedia", self._served.write_options("dbpedia").wiki) or ""

    def _runners_up(self, mention: Mention) -> list[Mention]:
        return [
            replace(self._served.as_mention(row), score=each.score)
            for each in mention.candidates or []
            if each.id != mention.id and (row := self._served.find(each.id)) is not None
        ]

    def _option(self, mention: Mention, next_score: float) -> _Option:
        row = self._served.find(mention.id or "")
        classes = list(_CLASSES_OF_TYPE.get(mention.type or "", ()))
        if mention.fine_type and f"DBpedia:{mention.fine_type}" not in classes:
            classes.append(f"DBpedia:{mention.fine_type}")
        share = round(min(next_score / mention.score, 1.0), 4) if mention.score else 0.0
        return _Option(mention, 0 if row is None else self._served.links(row), classes, share)

    def _passes(self, option: _Option) -> bool:
        if option.support < self._query.support:
            return False
        is_listed = any(_class_name(name) in self._wanted for name in option.classes)
        return not self._wanted or is_listed == (self._query.policy == "whitelist")


def annotate(call: Call, query: AnnotateQuery) -> Annotation | Content:
    """Link a text, as DBpedia Spotlight's annotate does."""
    media_type = _negotiate(call.accept, *_DOCUMENT_FORMATS)
    ranking = _Ranking(call.served, query, 1)
    best = [options[0] for options in ranking.options]
    if media_type in _DOCUMENT_FORMATS:
        writer = registry.writer(_DOCUMENT_FORMATS[media_type], call.served.write_options("dbpedia"))
        document = Document(ranking.document.text, [option.mention for option in best])
        return Content(writer.encode_all([document]), media_type)
    resources = [
        Resource(
            ranking.iri(mention),
            str(support),
            ",".join(classes),
            mention.text,
            str(mention.start),
            str(mention.score),
            str(second_share),
        )
        for mention, support, classes, second_share in best
    ]
    settings = (str(query.confidence), str(query.support), query.types, query.sparql, query.policy)
    reply = Annotation(ranking.document.text, *settings, resources or UNSET)
    return reply if media_type == JSON else Content(as_xml(reply), media_type)


def spot(call: Call, query: SpotQuery) -> Spots | Content:
    """Find the names in a text, as DBpedia Spotlight's spot does."""
    media_type = _negotiate(call.accept)
    document = call.served.linker(query.given_text())
    # Spotlight gives a single spot as an object, on which spacy-dbpedia-spotlight crashes.
    forms = [SurfaceForm(mention.text, str(mention.start)) for mention in document.mentions]
    reply = Spots(SpottedText(document.text, forms or UNSET))
    return reply if media_type == JSON else Content(as_xml(reply), media_type)


def candidates(call: Call, query: CandidatesQuery) -> Spots | Content:
    """Rank the entities for each name in a text, as DBpedia Spotlight's candidates does."""
    media_type = _negotiate(call.accept)
    # spacy-dbpedia-spotlight crashes on a list of resources. Unlike pyspotlight, it never names a disambiguator.
    ranking = _Ranking(call.served, query, query.candidates or (_DEFAULT_CANDIDATES if query.disambiguator else 1))
    all_links = max(call.served.kb.manifest.counts["links"], 1)
    forms = []
    for options in ranking.options:
        resources = [
            CandidateResource(
                mention.title or "",
                ranking.iri(mention).split("dbpedia.org/resource/", 1)[-1],
                str(mention.score),
                str(second_share),
                str(support),
                f"{support / all_links:.4G}",
                str(mention.score),
                ", ".join(classes),
            )
            for mention, support, classes, second_share in options
        ]
        forms.append(SurfaceForm(options[0].mention.text, str(options[0].mention.start), _one_or_many(resources)))
    reply = Spots(SpottedText(ranking.document.text, _one_or_many(forms)))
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
    for prefix in ("/rest", "/{kb}")
    for answer, others in ((annotate, _DOCUMENT_FORMATS), (spot, {}), (candidates, {}))
    for method in ("GET", "POST")
]
