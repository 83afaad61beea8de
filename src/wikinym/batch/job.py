"""The work of `wikinym link` on one batch of records: decode, link, encode and compress."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any, Self

import msgspec

from wikinym.documents import Document
from wikinym.errors import WikinymError
from wikinym.files.compression import compress
from wikinym.files.inputs import version_of
from wikinym.files.locations import absolute
from wikinym.formats import entity_rows, registry, terminal
from wikinym.formats.annotated import Namespace, WriteOptions, Writer
from wikinym.formats.fields import free_name
from wikinym.formats.records import BadRecord, Chunk, FileDocument, Reading, as_document
from wikinym.linking.linker import Linker, load
from wikinym.linking.options import Markup, Options
from wikinym.linking.several import KB_FIELD, Linkers

if TYPE_CHECKING:
    from wikinym.batch.qlever import Encoder

# The one format that is a folder of files, whatever the number of inputs.
QLEVER = "qlever"
# The suffix for a new file, by format.
OUTPUT_SUFFIXES = {
    "text": ".txt",
    "parquet": ".parquet",
    **{name: registry.FORMATS[name].suffixes[0] for name in registry.WRITABLE},
}

# Only the latest, so that a cluster's worker does not hold on to the knowledge bases of earlier jobs.
_loaded: "dict[LinkerSource, Linker | Linkers]" = {}


class LinkerSource(msgspec.Struct, frozen=True):
    """Where a worker finds the linker, and how it can tell that it is the one the job began with."""

    kbs: tuple[str, ...]
    entities: str | None
    dictionary_only: bool
    fingerprint: str
    entities_version: str | None
    model: str | None
    model_version: str | None
    only: str | None
    only_version: str | None

    @classmethod
    def open(
        cls,
        kbs: Sequence[str],
        entities: str | None,
        dictionary_only: bool,
        model: str | None = None,
        only: str | None = None,
    ) -> Self:
        return cls._load(kbs, entities, dictionary_only, model, only)[0]

    @classmethod
    def _load(
        cls, kbs: Sequence[str], entities: str | None, dictionary_only: bool, model: str | None, only: str | None
    ) -> tuple[Self, Linker | Linkers]:
        linker = load(
            kbs[0] if len(kbs) == 1 else tuple(kbs),
            entities=entities,
            model=model,
            only=only,
            dictionary_only=dictionary_only,
        )
        each = linker.linkers.values() if isinstance(linker, Linkers) else [linker]
        entities, model = entities and absolute(entities), model and absolute(model)
        version = entities and version_of(entities)
        source = cls(
            tuple(map(absolute, kbs)),
            entities,
            dictionary_only,
            " ".join(one.kb.manifest.fingerprint for one in each),
            version,
            model,
            model and version_of(model),
            only and absolute(only),
            only and version_of(absolute(only)),
        )
        _loaded.clear()
        _loaded[source] = linker
        return source, linker

    def linker(self) -> Linker | Linkers:
        if linker := _loaded.get(self):
            return linker
        found, linker = self._load(self.kbs, self.entities, self.dictionary_only, self.model, self.only)
        if found != self:
            raise WikinymError(
                f"{', '.join(self.kbs)}, an entity list or the model has changed since this run began. Run it again."
            )
        return linker


class Output(msgspec.Struct, frozen=True):
    format: str
    compression: str = ""
    namespace: Namespace | None = None
    on_terminal: bool = False
    per_entity: bool = False

    @property
    def suffix(self) -> str:
        return (entity_rows.SUFFIXES if self.per_entity else OUTPUT_SUFFIXES)[self.format] + self.compression


class Linked(msgspec.Struct):
    """`data` is bytes, an Arrow batch or QLever's records. A `failure` comes after the documents in it."""

    data: Any
    documents: int
    rejects: list[BadRecord]
    failure: str | None


class Job(msgspec.Struct, frozen=True):
    """Everything but the input that decides the output."""

    source: LinkerSource
    options: Options
    reading: Reading
    output: Output
    # Set bad records aside instead of stopping.
    keeps_going: bool
    wikinym_version: str

    def writer(self) -> Writer:
        """For every format but Parquet and QLever, which are not a stream of bytes."""
        if self.output.per_entity:
            return entity_rows.writer(self.output.format)
        if self.output.format == "text":
            return terminal.writer(self.output.on_terminal)
        options = WriteOptions(self.output.namespace, self.source.linker().kb.language)
        return registry.writer(self.output.format, options)

    def qlever_encoder(self) -> "Encoder":
        from wikinym.batch.qlever import Encoder

        return Encoder(self.source.linker().kb, self.output.namespace)

    def link(self, batch: list[Chunk]) -> Linked:
        rejects: list[BadRecord] = []
        documents, failure = self._decode(batch, rejects)
        for document, linked in zip(documents, self._link(documents), strict=True):
            document.take_links(linked)
            if KB_FIELD in linked.fields:
                if KB_FIELD in document.fields:
                    name = free_name(KB_FIELD, document.fields)
                    document.fields[name] = document.fields.pop(KB_FIELD)
                document.fields.update(linked.fields)
            if isinstance(document, FileDocument):
                document.extracted.mark_pages(document.mentions)
        return Linked(self._encode(documents), len(documents), rejects, failure)

    def _decode(self, batch: list[Chunk], rejects: list[BadRecord]) -> tuple[list[Document], str | None]:
        """The good documents, and why decoding stopped if it did."""
        documents: list[Document] = []
        for chunk in batch:
            for line, record in chunk.records():
                try:
                    documents.append(as_document(record, self.reading))
                    if self.output.per_entity and documents[-1].id is None:  # a row must say whose it is
                        documents[-1].id = chunk.file if line is None else f"{chunk.file}:{line}"
                except WikinymError as error:
                    if not self.keeps_going:
                        place = chunk.file if line is None else f"{chunk.file}, {chunk.unit} {line}"
                        return documents, f"{place}: {error} (--rejects FILE sets bad records aside.)"
                    is_decoded = not isinstance(record, BadRecord)
                    rejects.append(BadRecord(chunk.file, line, str(error), record) if is_decoded else record)
        return documents, None

    def _link(self, documents: list[Document]) -> Iterator[Document]:
        linker = self.source.linker()
        for markup, group in groupby(documents, self._markup):
            options = msgspec.structs.asdict(msgspec.structs.replace(self.options, markup=markup))
            if self.reading.given_spans:
                yield from (
                    linker(d.text, spans=[(m.start, m.end, m.type) for m in d.mentions], **options) for d in group
                )
            else:
                yield from linker.pipe((self._text(document) for document in group), **options)

    def _text(self, document: Document) -> str:
        if isinstance(document, FileDocument) and self.options.markup != "none":
            return document.extracted.without_code()
        return document.text

    def _markup(self, document: Document) -> Markup | None:
        """The option wins over a file's suffix. But text that was extracted has no markup left."""
        found = document.extracted.markup if isinstance(document, FileDocument) else None
        return found if found == "plain" and self.options.markup != "none" else self.options.markup or found

    def _encode(self, documents: list[Document]) -> Any:
        if self.output.format == "parquet":
            from wikinym.formats.arrow import to_batch

            return entity_rows.to_batch(documents) if self.output.per_entity else to_batch(documents)
        if self.output.format == QLEVER:
            return self.qlever_encoder().encode(documents)
        writer = self.writer()
        return compress(b"".join(map(writer.encode, documents)), "" if writer.finish else self.output.compression)
