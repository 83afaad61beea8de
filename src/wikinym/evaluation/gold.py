"""Gold sets: read from a file, or made of the articles that a build held out."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from wikinym.documents import Document, Mention
from wikinym.errors import WikinymError
from wikinym.files.locations import Location, display_name
from wikinym.formats.annotated import Label, checked
from wikinym.formats.registry import open_documents
from wikinym.kb.store import HOLD_OUT, KnowledgeBase


@dataclass
class GoldSet:
    name: str
    documents: list[Document]
    partial: bool = False
    """Only some mentions are marked, so a prediction that touches none of them is not judged."""
    concepts: bool = False
    """Common nouns are marked too."""
    references: bool = False
    """Pronouns or descriptions are marked too."""

    def mentions(self) -> Iterator[Mention]:
        return (mention for document in self.documents for mention in document.mentions)

    @cached_property
    def types(self) -> set[str]:
        return {mention.type for mention in self.mentions() if mention.type}

    @cached_property
    def has_entities(self) -> bool:
        return any(mention.title or mention.id or mention.wikidata or mention.url for mention in self.mentions())

    @cached_property
    def asks_for_antecedents(self) -> bool:
        """As in GAP, the set says only which names a pronoun refers to."""
        has_pronouns = any(mention.kind == "pronoun" and mention.cluster is not None for mention in self.mentions())
        return has_pronouns and not self.types and not self.has_entities


def read_gold(source: Location, format: str | None = None, *, partial: bool = False) -> GoldSet:
    with open_documents(source, format, as_gold=True) as (format, documents):
        gold = GoldSet(Path(display_name(source)).name, list(documents), partial)
    kinds = {mention.kind for mention in gold.mentions()}
    if not kinds:
        raise WikinymError(f"{display_name(source)} has no annotated mention when read as {format}.")
    # WiNERLi's set marks every kind of mention, without saying which is which.
    gold.concepts = "concept" in kinds or format == "winerli"
    gold.references = not kinds.isdisjoint(["pronoun", "description"]) or format == "winerli"
    return gold


def hold_out(kb: KnowledgeBase) -> GoldSet:
    """The editors' links in the held-out articles. Editors link concepts too, and an entity only once."""
    # Only the hold-out needs Arrow, which is slow to import.
    from wikinym.kb.articles import ArticleStore

    rows = np.flatnonzero(np.asarray(kb.array("article_fold")) == HOLD_OUT)
    documents = []
    columns = ["title", "text", "link_starts", "link_ends", "link_targets"]
    for article in (row for batch in ArticleStore(kb).select(rows, columns) for row in batch.to_pylist()):
        links = zip(article["link_starts"], article["link_ends"], article["link_targets"], strict=True)
        # A red link names no entity, so no linker could get it right.
        labels = [Label(start, end, title=title) for start, end, title in links if kb.find_entity(title) is not None]
        documents.append(
            Document(article["text"], checked(labels, article["text"], article["title"]), article["title"])
        )
    if not any(document.mentions for document in documents):
        raise WikinymError(f"{kb.folder} has no held-out links. Give a gold file, or build it with --hold-out N.")
    return GoldSet("hold-out", documents, partial=True, concepts=True)
