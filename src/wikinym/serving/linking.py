"""The endpoints that link texts sent as JSON."""

from typing import Annotated, Any

import msgspec
from msgspec import UNSET, Meta, UnsetType

from wikinym.documents import Document, DocumentEntity, Mention
from wikinym.formats import html, registry
from wikinym.formats.annotated import Namespace, require_few_overlaps
from wikinym.formats.extraction import Extracted
from wikinym.linking.options import Markup, References
from wikinym.serving.calls import Call
from wikinym.serving.endpoints import FILE, Content, Endpoint, Query

MAX_CANDIDATES = 50
MAX_TEXTS = 100_000

Probability = Annotated[float, Meta(ge=0, le=1)]
WithEntities = Annotated[bool, Meta(description="Also list each entity once, with its name and salience.")]
Chosen = Annotated[str, Meta(description="With `kb=auto`, the knowledge base that was chosen.")] | UnsetType
MarkupChoice = Annotated[
    Markup | None, Meta(description="How the text is laid out. Offsets are always into it as sent.")
]


class Choices(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    concepts: Annotated[bool, Meta(description="Also link common nouns.")] = False
    references: Annotated[References, Meta(description="Also link pronouns and descriptions.")] = False
    threshold: Annotated[Probability | None, Meta(description="The lowest score that is linked.")] = None
    candidates: Annotated[int, Meta(ge=0, le=MAX_CANDIDATES, description="List this many for each mention.")] = 0
    explain: Annotated[bool, Meta(description="Show what each score rests on.")] = False
    markup: MarkupChoice = None
    types: Annotated[list[str] | None, Meta(description="Keep only mentions of these types.")] = None
    only: Annotated[list[str] | None, Meta(description="The ids or titles of the entities that may be linked.")] = None

    def keywords(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in Choices.__struct_fields__}


class GivenSpan(msgspec.Struct, array_like=True, forbid_unknown_fields=True, gc=False):
    start: int
    end: int
    type: str | None = None


class LinkRequest(Choices, kw_only=True):
    text: str
    spans: Annotated[
        list[GivenSpan] | None,
        Meta(description="Link exactly these: each a start and an end in code points, and perhaps a type."),
    ] = None
    entities: WithEntities = False
    page_starts: Annotated[list[int], Meta(description="As /extract gives them. Each mention then says its page.")] = []
    code: Annotated[
        list[tuple[int, int]], Meta(description="As /extract gives them. These ranges hold no mentions.")
    ] = []


class BatchRequest(Choices, kw_only=True):
    texts: Annotated[list[str], Meta(max_length=MAX_TEXTS)]
    entities: WithEntities = False


class DownloadQuery(Query, kw_only=True):
    format: Annotated[str, Meta(extra_json_schema={"enum": list(registry.WRITABLE)})]
    ids: Annotated[Namespace | None, Meta(description="Whose IRIs name the entities.")] = None


class LinkedText(msgspec.Struct, gc=False):
    text: str
    mentions: list[Mention]
    entities: list[DocumentEntity] | UnsetType = UNSET
    kb: Chosen = UNSET


class LinkedBatch(msgspec.Struct):
    documents: list[LinkedText]


class Rendering(msgspec.Struct):
    """The elements of class "mention" in `html` are `mentions`, in order. `first_sentences` is by entity id.

    `wordings` has, by their index, the mentions that a reader sees otherwise than as their `text`.
    """

    html: str
    mentions: list[Mention]
    first_sentences: dict[str, str]
    wordings: dict[int, str]
    kb: Chosen = UNSET


def link(call: Call, query: Query, body: LinkRequest) -> LinkedText:
    """Link one text."""
    call = call.for_text(body.text, body.markup)
    return reply_with(call, _linked(call, body), body.entities)


def batch(call: Call, query: Query, body: BatchRequest) -> LinkedBatch:
    """Link many texts. The documents are in the order of the texts."""
    if call.chooses:
        requests = (LinkRequest(text=text, entities=body.entities, **body.keywords()) for text in body.texts)
        return LinkedBatch([link(call, query, request) for request in requests])
    documents = call.link_all(body.texts, **body.keywords())
    return LinkedBatch([reply_with(call, document, body.entities) for document in documents])


def render(call: Call, query: Query, body: LinkRequest) -> Rendering:
    """Link one text and give it as HTML, for a page that includes /mentions.css."""
    call = call.for_text(body.text, body.markup)
    document = _linked(call, body)
    sentences = {each.id: each.first_sentence for each in document.entities if each.id and each.first_sentence}
    page = html.render(document, call.served.write_options(None))
    return Rendering(page, document.mentions, sentences, _wordings(document), call.chosen)


def download(call: Call, query: DownloadQuery, body: LinkRequest) -> Content:
    """Link one text and give it as a file."""
    call = call.for_text(body.text, body.markup)
    data = call.write([_linked(call, body)], query.format, query.ids)
    return Content(data, FILE, "wikinym" + registry.FORMATS[query.format].suffixes[0])


def reply_with(call: Call, document: Document, with_entities: bool) -> LinkedText:
    return LinkedText(
        document.text, document.mentions, call.entities(document) if with_entities else UNSET, call.chosen
    )


def _wordings(document: Document) -> dict[int, str]:
    written, read = document.mentions, document.readable().mentions
    # A reader may not see a given span at all, and the two lists then do not match.
    pairs = zip(written, read, strict=True) if len(read) == len(written) else ()
    return {index: seen.text for index, (mention, seen) in enumerate(pairs) if seen.text != mention.text}


def _linked(call: Call, request: LinkRequest) -> Document:
    spans = None if request.spans is None else [msgspec.structs.astuple(span) for span in request.spans]
    if spans:
        covered = sum(min(max(end - start, 0), len(request.text)) for start, end, _ in spans)
        require_few_overlaps(covered, request.text, "The request")
    extracted = Extracted(request.text, page_starts=request.page_starts, code=request.code)
    return extracted.link(call.link, spans=spans, **request.keywords())


ENDPOINTS = [
    Endpoint("POST", "/link", link),
    Endpoint("POST", "/batch", batch),
    Endpoint("POST", "/render", render),
    Endpoint("POST", "/download", download, media_types=[FILE]),
]
