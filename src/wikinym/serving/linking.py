"""The endpoints that link texts sent as JSON."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta

from wikinym.documents import Document, Mention
from wikinym.formats import html, registry
from wikinym.formats.annotated import Namespace, require_few_overlaps
from wikinym.linking.options import References
from wikinym.serving.calls import Call
from wikinym.serving.endpoints import Content, Endpoint, Query

MAX_CANDIDATES = 50
MAX_TEXTS = 100_000
_FILE = "application/octet-stream"

Probability = Annotated[float, Meta(ge=0, le=1)]


class Choices(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    concepts: Annotated[bool, Meta(description="Also link common nouns.")] = False
    references: Annotated[References, Meta(description="Also link pronouns and descriptions.")] = False
    threshold: Annotated[Probability | None, Meta(description="The lowest score that is linked.")] = None
    candidates: Annotated[int, Meta(ge=0, le=MAX_CANDIDATES, description="List this many for each mention.")] = 0
    explain: Annotated[bool, Meta(description="Show what each score rests on.")] = False

    def keywords(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in Choices.__struct_fields__}


class LinkRequest(Choices, kw_only=True):
    text: str
    spans: Annotated[
        list[tuple[int, int]] | None, Meta(description="Link exactly these pairs of start and end, in code points.")
    ] = None


class BatchRequest(Choices, kw_only=True):
    texts: Annotated[list[str], Meta(max_length=MAX_TEXTS)]


class DownloadQuery(Query, kw_only=True):
    format: Annotated[str, Meta(extra_json_schema={"enum": list(registry.WRITABLE)})]
    ids: Annotated[Namespace | None, Meta(description="Whose IRIs name the entities.")] = None


class LinkedText(msgspec.Struct, gc=False):
    text: str
    mentions: list[Mention]


class LinkedBatch(msgspec.Struct):
    documents: list[LinkedText]


class Rendering(msgspec.Struct):
    """The elements of class "mention" in `html` are `mentions`, in order. `first_sentences` is by entity id."""

    html: str
    mentions: list[Mention]
    first_sentences: dict[str, str]


def link(call: Call, query: Query, body: LinkRequest) -> LinkedText:
    """Link one text."""
    return LinkedText(body.text, _linked(call, body).mentions)


def batch(call: Call, query: Query, body: BatchRequest) -> LinkedBatch:
    """Link many texts. The documents are in the order of the texts."""
    documents = call.link_all(body.texts, **body.keywords())
    return LinkedBatch([LinkedText(document.text, document.mentions) for document in documents])


def render(call: Call, query: Query, body: LinkRequest) -> Rendering:
    """Link one text and give it as HTML, for a page that includes /mentions.css."""
    document = _linked(call, body)
    sentences = {each.id: each.first_sentence for each in document.entities if each.id and each.first_sentence}
    return Rendering(html.render(document, call.served.write_options(None)), document.mentions, sentences)


def download(call: Call, query: DownloadQuery, body: LinkRequest) -> Content:
    """Link one text and give it as a file."""
    data = call.write([_linked(call, body)], query.format, query.ids)
    return Content(data, _FILE, "wikinym" + registry.FORMATS[query.format].suffixes[0])


def _linked(call: Call, request: LinkRequest) -> Document:
    if request.spans:
        covered = sum(min(max(end - start, 0), len(request.text)) for start, end in request.spans)
        require_few_overlaps(covered, request.text, "The request")
    return call.link(request.text, spans=request.spans, **request.keywords())


ENDPOINTS = [
    Endpoint("POST", "/link", link),
    Endpoint("POST", "/batch", batch),
    Endpoint("POST", "/render", render),
    Endpoint("POST", "/download", download, media_types=[_FILE]),
]
