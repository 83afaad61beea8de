"""The work of `wikinym link` on one batch of records: decode, link, encode and compress."""

import threading
from typing import Any, Self

import msgspec

from wikinym.documents import Document
from wikinym.errors import WikinymError
from wikinym.formats import registry, terminal
from wikinym.formats.annotated import Namespace, WriteOptions, Writer
from wikinym.formats.files import absolute, compress
from wikinym.formats.inputs import version_of
from wikinym.formats.records import BadRecord, Chunk, Reading, as_document
from wikinym.linking.linker import Linker, load

# The suffix for a new file, by format.
OUTPUT_SUFFIXES = {
    "text": ".txt",
    "parquet": ".parquet",
    **{name: registry.FORMATS[name].suffixes[0] for name in registry.WRITABLE},
}

# A Dask worker runs tasks in several threads, and each needs a linker of its own.
_loaded = threading.local()


class LinkerSource(msgspec.Struct, frozen=True):
    """Where a worker finds the linker, and how it can tell that it is the one the job began with."""

    kb: str
    entities: str | None
    dictionary_only: bool
    fingerprint: str = ""
    entities_version: str | None = None

    @classmethod
    def open(cls, kb: str, entities: str | None, dictionary_only: bool) -> Self:
        linker = load(kb, entities=entities, dictionary_only=dictionary_only)
        entities = entities and absolute(entities)
        version = entities and version_of(entities)
        source = cls(absolute(kb), entities, dictionary_only, linker.kb.manifest.fingerprint, version)
        _loaded.source, _loaded.linker = source, linker
        return source

    def linker(self) -> Linker:
        if getattr(_loaded, "source", None) != self and self.open(self.kb, self.entities, self.dictionary_only) != self:
            raise WikinymError(f"{self.kb} or the entity list has changed since this run began. Run it again.")
        return _loaded.linker


class Output(msgspec.Struct, frozen=True):
    format: str
    compression: str = ""
    namespace: Namespace | None = None
    on_terminal: bool = False


class Linked(msgspec.Struct):
    """`data` is bytes, or an Arrow batch for Parquet. A `failure` comes after the documents in it."""

    data: Any
    documents: int
    rejects: list[BadRecord]
    failure: str | None


class Job(msgspec.Struct, frozen=True):
    """Everything but the input that decides the output. `options` are keywords for the linker's call."""

    source: LinkerSource
    options: dict[str, Any]
    reading: Reading
    output: Output
    keeps_going: bool = False

    def writer(self) -> Writer:
        """For every format but Parquet, which is not a stream of bytes."""
        if self.output.format == "text":
            return terminal.writer(self.output.on_terminal)
        options = WriteOptions(self.output.namespace, self.source.linker().kb.language)
        return registry.writer(self.output.format, options)

    def link(self, batch: list[Chunk]) -> Linked:
        linker = self.source.linker()
        documents: list[Document] = []
        rejects: list[BadRecord] = []
        for chunk in batch:
            for line, record in chunk.records():
                try:
                    documents.append(self._link_record(linker, record))
                except WikinymError as error:
                    if not self.keeps_going:
                        place = chunk.file if line is None else f"{chunk.file}, {chunk.unit} {line}"
                        failure = f"{place}: {error} (--rejects FILE sets bad records aside.)"
                        return Linked(self._encode(documents), len(documents), [], failure)
                    rejects.append(_reject(chunk.file, line, record, error))
        return Linked(self._encode(documents), len(documents), rejects, None)

    def _link_record(self, linker: Linker, record: Any) -> Document:
        given = as_document(record, self.reading)
        spans = [(mention.start, mention.end) for mention in given.mentions] if self.reading.given_spans else None
        document = linker(given.text, spans=spans, **self.options)
        document.id, document.fields = given.id, given.fields
        return document

    def _encode(self, documents: list[Document]) -> Any:
        if self.output.format == "parquet":
            from wikinym.formats.arrow import to_batch

            return to_batch(documents)
        return compress(b"".join(map(self.writer().encode, documents)), self.output.compression)


def _reject(file: str, line: int | None, record: Any, error: WikinymError) -> BadRecord:
    if isinstance(record, BadRecord):
        return record
    return BadRecord(file, line, str(error), record.text if isinstance(record, Document) else record)
