"""The endpoints that say what the server holds: its knowledge bases, their names and their entities."""

from itertools import islice
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from wikinym.linking.lookup import Name, Synonym
from wikinym.linking.options import DEFAULT_THRESHOLD
from wikinym.serving.calls import Call
from wikinym.serving.endpoints import Endpoint, Query, Refusal
from wikinym.serving.service import Served
from wikinym.version import __version__

_EXAMPLE_SENTENCES = 3
_EXAMPLE_SEARCH = 1000

Phrase = Annotated[str, Meta(min_length=1, max_length=1000)]
Limit = Annotated[int, Meta(ge=1, le=10_000)]


class LookupQuery(Query, kw_only=True):
    name: Phrase
    limit: Annotated[Limit, Meta(description="The most senses for each spelling.")] = 20


class EntityQuery(Query, kw_only=True):
    id: Annotated[Phrase, Meta(description="An id, a title, or a Wikipedia, DBpedia or Wikidata IRI.")]
    limit: Annotated[Limit, Meta(description="The most names.")] = 20


class Health(msgspec.Struct):
    status: Literal["ok"]


class KnowledgeBaseInfo(msgspec.Struct):
    """`example` is a few first sentences of its most linked articles. `references` is whether it can link those."""

    name: str
    wiki: str
    language: str
    dump_date: str
    licence: str
    fingerprint: str
    entities: int
    example: str
    references: bool


class Info(msgspec.Struct):
    version: str
    default_threshold: float
    max_body_bytes: int
    knowledge_bases: list[KnowledgeBaseInfo]


class Names(msgspec.Struct):
    names: list[Name]


class Entity(msgspec.Struct):
    """`links` counts the wiki's links to it, and `names` are its anchors, the most linked first."""

    id: str
    title: str
    type: str | None
    fine_type: str | None
    wikidata: str | None
    url: str | None
    first_sentence: str | None
    links: int
    names: list[Synonym]


def health(call: Call, query: Query) -> Health:
    """Check that the server answers."""
    return Health("ok")


def info(call: Call, query: Query) -> Info:
    """List the knowledge bases and the limits."""
    described = [_describe(served) for served in call.service.served.values()]
    return Info(__version__, DEFAULT_THRESHOLD, call.service.limits.max_body, described)


def lookup(call: Call, query: LookupQuery) -> Names:
    """Look up a name: its counts and senses, followed by those of its other spellings."""
    names = call.served.linker.lookup(query.name)
    return Names([msgspec.structs.replace(name, senses=name.senses[: query.limit]) for name in names])


def entity(call: Call, query: EntityQuery) -> Entity:
    """Read an entity."""
    served = call.served
    row = served.find(query.id)
    if row is None:
        raise Refusal(404, f"The knowledge base {served.name!r} has no entity {query.id!r}.")
    found = served.as_mention(row)
    return Entity(
        found.id or "",
        found.title or "",
        found.type,
        found.fine_type,
        found.wikidata,
        found.url,
        served.linker.first_sentence(found),
        served.links(row),
        served.linker.names.synonyms(row, query.limit) if served.is_in_wiki(row) else [],
    )


def _describe(served: Served) -> KnowledgeBaseInfo:
    kb, manifest = served.kb, served.kb.manifest
    sentences = filter(None, map(kb.first_sentence, range(min(kb.entity_count, _EXAMPLE_SEARCH))))
    return KnowledgeBaseInfo(
        served.name,
        manifest.wiki,
        manifest.language,
        manifest.dump_date,
        manifest.licence,
        manifest.fingerprint,
        kb.entity_count,
        "\n".join(islice(sentences, _EXAMPLE_SENTENCES)),
        bool(kb.language.references.subjects),
    )


ENDPOINTS = [
    Endpoint("GET", "/health", health),
    Endpoint("GET", "/info", info),
    Endpoint("GET", "/lookup", lookup),
    Endpoint("GET", "/entity", entity),
]
