"""What an endpoint works with: the chosen knowledge base, and linking that keeps to the request's allowance."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from msgspec import UNSET, UnsetType

from wikinym.documents import Document, DocumentEntity
from wikinym.formats import registry
from wikinym.formats.annotated import Namespace
from wikinym.linking.options import Markup
from wikinym.serving.service import Served, Service
from wikinym.text.allowance import Allowance, Overdrawn

# The memory of each as an object and then as JSON.
_DOCUMENT_BYTES, _MENTION_BYTES, _CANDIDATE_BYTES, _EXPLANATION_BYTES = 400, 700, 250, 700
_ENTITY_BYTES = 2000
_WRITTEN_MENTION_BYTES, _WRITTEN_ID_COPIES, _TOKENISED_BYTES = 2500, 12, 100
# For each character, in a format that makes an object of each token.
_TOKEN_OBJECT_BYTES = 400
# A thread keeps its working memory for the next request, unless this one made it grow by more.
_KEPT_GROWTH = 16_000_000


class Call(NamedTuple):
    service: Service
    served: Served
    accept: str
    allowance: Allowance
    # The request leaves the knowledge base to be chosen for each text.
    chooses: bool = False

    def for_text(self, text: str, markup: Markup | None) -> "Call":
        if not self.chooses:
            return self
        with self._released_if_stopped():
            return self._replace(served=self.service.served[self.service.chooser.choose(text, markup)])

    @property
    def chosen(self) -> str | UnsetType:
        """What a reply says of the knowledge base."""
        return self.served.name if self.chooses else UNSET

    def link(self, text: str, **choices: Any) -> Document:
        before = self.allowance.used
        with self._released_if_stopped():
            document = self.served.linker(text, **choices)
        self._release_if_grown(before)
        self.allowance.claim(_size(document))
        return document

    def link_all(self, texts: list[str], **choices: Any) -> list[Document]:
        documents, without_linker = [], self.allowance.used
        with self._released_if_stopped():
            for document in self.served.linker.pipe(texts, **choices):
                documents.append(document)
                size = _size(document)
                self.allowance.claim(size)
                without_linker += size
                self._release_if_grown(without_linker)
        return documents

    def entities(self, document: Document) -> list[DocumentEntity]:
        """The reply then has each mention twice, and there may be an entity for each."""
        self.allowance.claim(_size(document) + _ENTITY_BYTES * len(document.mentions))
        return document.entities

    def write(self, documents: Iterable[Document], format: str, ids: Namespace | None) -> bytes:
        """The documents as a file."""

        def claimed(document: Document) -> Document:
            # NIF repeats the document's id twice for each mention, and the pieces are copied once more when joined.
            each_mention = _WRITTEN_MENTION_BYTES + _WRITTEN_ID_COPIES * len(str(document.id))
            each_character = _TOKENISED_BYTES if registry.FORMATS[format].reader.startswith("conll:") else 0
            each_character += _TOKEN_OBJECT_BYTES if format in ("prodigy", "spacy") else 0
            self.allowance.claim(each_mention * len(document.mentions) + each_character * len(document.text))
            return document

        return registry.writer(format, self.served.write_options(ids)).encode_all(map(claimed, documents))

    def _release_if_grown(self, without_linker: int) -> None:
        if self.allowance.used - without_linker > _KEPT_GROWTH:
            self.served.linker.release_memory()
            self.allowance.used = without_linker

    @contextmanager
    def _released_if_stopped(self) -> Iterator[None]:
        try:
            yield
        except (Overdrawn, MemoryError):
            self.served.linker.release_memory()
            raise


def _size(document: Document) -> int:
    size = _DOCUMENT_BYTES + _MENTION_BYTES * len(document.mentions)
    for mention in document.mentions:
        if mention.candidates:
            size += _CANDIDATE_BYTES * len(mention.candidates)
        if mention.explanation:
            size += _EXPLANATION_BYTES
    return size
