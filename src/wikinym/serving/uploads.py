"""The endpoints that take a file as their body: text, HTML, Markdown, mail, PDF, Word or Excel."""

from typing import Annotated, Any

from msgspec import Meta

from wikinym.formats.extraction import Extracted
from wikinym.serving.calls import Call
from wikinym.serving.endpoints import Endpoint, KnowledgeBaseName, Query
from wikinym.serving.extracting import extract_within
from wikinym.serving.linking import Choices, LinkedText, WithEntities, reply_with

FileName = Annotated[str, Meta(min_length=1, max_length=255, description="The file's name. Its suffix says its kind.")]


class FileQuery(Query, kw_only=True):
    name: FileName


class LinkFileQuery(Choices, kw_only=True):
    name: FileName
    kb: KnowledgeBaseName | None = None
    entities: WithEntities = False
    # A query has no lists.
    types: Annotated[str | None, Meta(description="Keep only these types, with commas.")] = None  # type: ignore[assignment]
    only: Annotated[str | None, Meta(description="Link only these ids, with commas.")] = None  # type: ignore[assignment]

    def keywords(self) -> dict[str, Any]:
        return super().keywords() | {"only": None if self.only is None else list(filter(None, self.only.split(",")))}


def extract(call: Call, query: FileQuery, body: bytes) -> Extracted:
    """Give the text of a file. The reply is a body for /link, /render or /download."""
    # Only the last lane has this much, so one such process runs at a time.
    return extract_within(body, query.name, call.allowance, call.service.limits.lanes[-1].memory // 2)


def link_file(call: Call, query: LinkFileQuery, body: bytes) -> LinkedText:
    """Link a file. Offsets are into `text`, which is the source of HTML or Markdown, and else the extracted text."""
    extracted = extract(call, FileQuery(name=query.name), body)
    call = call.for_text(extracted.text, query.markup or extracted.markup)
    document = extracted.link(call.link, **query.keywords())
    return reply_with(call, document, query.entities)


ENDPOINTS = [Endpoint("POST", "/link-file", link_file), Endpoint("POST", "/extract", extract)]
