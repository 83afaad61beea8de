"""The NIF web service that GERBIL and ELEVANT call."""

from typing import Annotated, Literal

from msgspec import Meta

from wikinym.documents import Document
from wikinym.errors import WikinymError
from wikinym.formats import nif
from wikinym.linking.options import ReferenceRule, chosen_references
from wikinym.serving.calls import Call
from wikinym.serving.endpoints import Content, Endpoint, Query
from wikinym.serving.linking import MarkupChoice, Probability

TURTLE = "text/turtle"
# The reply repeats a context's IRI twice for each mention.
_MAX_IRI = 2000


class NifQuery(Query, kw_only=True):
    mode: Annotated[
        Literal["auto", "detect", "given"],
        Meta(description="Find the mentions, or link the given spans. With auto, link the spans if there are any."),
    ] = "auto"
    # GERBIL takes a Wikipedia address for an entity outside its knowledge base.
    ids: Annotated[Literal["dbpedia", "wikidata", "wikipedia"], Meta(description="Whose IRIs to use.")] = "dbpedia"
    concepts: bool = False
    references: bool = False
    reference_rule: ReferenceRule | None = None
    threshold: Probability | None = None
    markup: MarkupChoice = None


def annotate_nif(call: Call, query: NifQuery, body: str) -> Content:
    """Link the contexts of a NIF document, for any of GERBIL's tasks."""
    documents = (_linked(call, query, sent) for sent in nif.read([body], "The request"))
    return Content(call.write(documents, "nif", query.ids), TURTLE)


def _linked(call: Call, query: NifQuery, sent: Document) -> Document:
    if len(str(sent.id)) > _MAX_IRI:
        raise WikinymError(f"The IRI of a context may have at most {_MAX_IRI:,} characters.")
    spans = {(mention.start, mention.end) for mention in sent.mentions}
    uses_spans = query.mode == "given" or (query.mode == "auto" and bool(spans))
    document = call.for_text(sent.text, query.markup).link(
        sent.text,
        spans=spans if uses_spans else None,
        concepts=query.concepts,
        references=chosen_references(query.references, query.reference_rule),
        threshold=query.threshold,
        markup=query.markup,
    )
    document.id = sent.id
    return document


ENDPOINTS = [Endpoint("POST", "/nif", annotate_nif, media_types=[TURTLE])]
