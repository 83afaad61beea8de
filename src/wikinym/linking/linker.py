"""`wikinym.load`, and the linker that it returns."""

import os
import threading
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, TypeVar, overload

from wikinym.documents import ENTITY_TYPES, Document, Mention
from wikinym.errors import WikinymError
from wikinym.formats.type_labels import built_in_type
from wikinym.kb.store import KnowledgeBase
from wikinym.linking.allowed import Allowed, as_ids, read_ids
from wikinym.linking.batches import Batches, Pairs, checked_text
from wikinym.linking.describing import EntityDescriber
from wikinym.linking.engine import Engine
from wikinym.linking.given_spans import GivenSpan, sorted_spans
from wikinym.linking.layout.reader import LayoutReader
from wikinym.linking.options import Markup, Options, References, chosen_types
from wikinym.linking.own_entities.reading import EntityList, read_entity_list

if TYPE_CHECKING:
    from wikinym.linking.lookup import Name, NameTable
    from wikinym.linking.several import Linkers
    from wikinym.linking.taught.model import Model

PathLike = str | os.PathLike[str]
Context = TypeVar("Context")

# A batch is small enough for its texts and mentions to stay in the cache, and to go before the garbage collector runs.
# Threads get larger ones, so that they seldom meet at the interpreter lock.
_BATCH_CHARACTERS, _THREAD_BATCH_CHARACTERS = 10_000, 100_000
# An engine keeps its working memory, so a text this long gets one of its own.
_LONG_TEXT = 2_000_000


@overload
def load(path: PathLike, **options: Any) -> "Linker": ...
@overload
def load(path: list[Any] | tuple[PathLike, ...], **options: Any) -> "Linkers": ...
def load(  # type: ignore[misc]
    path: PathLike | list[Any] | tuple[PathLike, ...],
    *,
    entities: PathLike | None = None,
    model: PathLike | None = None,
    only: Iterable[str] | PathLike | None = None,
    dictionary_only: bool = False,
) -> "Linker | Linkers":
    """Open a knowledge base for linking. `entities` is a CSV or JSON Lines file of your own entities.

    `model` is a file that `wikinym.train` has made. `only` is a list or a file of the ids that may be linked.
    Of a list of knowledge bases, one is chosen for each text.
    """
    ids = None if only is None else read_ids(os.fspath(only)) if isinstance(only, str | os.PathLike) else as_ids(only)
    if isinstance(path, list | tuple):
        from wikinym.linking.several import Linkers, by_name
        from wikinym.linking.taught.model import model_for_each

        linkers = [
            load(each, entities=entities, model=own, only=ids, dictionary_only=dictionary_only)
            for each, own in zip(path, model_for_each(path, model), strict=True)
        ]
        return Linkers(by_name(path, linkers))
    kb = KnowledgeBase(path)
    listed = None if entities is None else read_entity_list(os.fspath(entities))
    return Linker(kb, entities=listed, model=open_taught(model), only=ids, dictionary_only=dictionary_only)


def open_taught(path: PathLike | None) -> "Model | None":
    if path is None:
        return None
    from wikinym.linking.taught.model import read_model

    return read_model(path)


class Linker:
    """Finds, types and links names. Any number of threads may call it.

    It pickles as the knowledge base's path and the user's entities and model, whose files may have changed by then.
    """

    def __init__(
        self,
        kb: KnowledgeBase,
        *,
        entities: EntityList | None = None,
        model: "Model | None" = None,
        only: Iterable[str] | None = None,
        dictionary_only: bool = False,
    ) -> None:
        self.kb = kb
        self.dictionary_only = dictionary_only
        self._entities = entities
        self.model, self._applied = model, None
        # The types that its names can have.
        self.labels = (model and model.labels) or ENTITY_TYPES
        if model is not None:
            from wikinym.linking.taught.applied import AppliedModel

            if dictionary_only:
                raise WikinymError("A model builds on the tagger and the ranker, so it cannot go with dictionary-only.")
            self._applied = AppliedModel(kb, model)
        self.describer = EntityDescriber(kb, entities, self.labels != ENTITY_TYPES)
        self.own = self.describer.own
        self.only = None if only is None else Allowed(kb, self.own, as_ids(only))
        self._latest_only, self._default_options = self.only, Options(only=self.only)
        self._local = threading.local()
        self._engine(0)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (self.kb, self._entities, self.model, self.only and self.only.ids, self.dictionary_only)

    def __repr__(self) -> str:
        return f"Linker({str(self.kb.folder)!r})"

    def __call__(
        self,
        text: str,
        *,
        concepts: bool = False,
        references: References = False,
        spans: Iterable[GivenSpan] | None = None,
        threshold: float | None = None,
        candidates: int = 0,
        explain: bool = False,
        markup: Markup | None = None,
        types: Iterable[str] | None = None,
        only: Iterable[str] | None = None,
    ) -> Document:
        """Link one text. With `spans`, link exactly those: each a start, an end and perhaps a type, which is kept."""
        options = self._default_options
        # A call for each short text should not pay for options that it does not use.
        has_values = threshold is not None or markup is not None or types is not None or only is not None
        if has_values or concepts or references or candidates or explain:
            options = Options(
                concepts, references, threshold, candidates, explain, markup, chosen_types(types), self._allowed(only)
            )
        text = checked_text(text)
        if spans is None:
            if types is not None:
                self.check_types(options.types)
            return self._link([text], options)[0]
        given = sorted_spans(spans, len(text))
        document = self._link_spans(text, given, options)
        for mention, (_, _, label) in zip(document.mentions, given, strict=True):
            mention.type = label or mention.type
        return document if options.types is None else _of_types(document, options.types)

    @overload
    def pipe(
        self, texts: Iterable[str], *, as_tuples: Literal[False] = False, **options: Any
    ) -> Iterator[Document]: ...

    @overload
    def pipe(
        self, texts: Iterable[tuple[str, Context]], *, as_tuples: Literal[True], **options: Any
    ) -> Iterator[tuple[Document, Context]]: ...

    def pipe(  # type: ignore[misc]  # the overloads leave the options to this signature
        self,
        texts: Iterable[Any],
        *,
        as_tuples: bool = False,
        workers: int = 1,
        concepts: bool = False,
        references: References = False,
        threshold: float | None = None,
        candidates: int = 0,
        explain: bool = False,
        markup: Markup | None = None,
        types: Iterable[str] | None = None,
        only: Iterable[str] | None = None,
    ) -> Iterator[Any]:
        """Link many texts, lazily and in order. The workers are threads, which share the knowledge base.

        With `as_tuples` it takes pairs of a text and anything else, and gives pairs of a document and that.
        """
        if isinstance(texts, str):
            raise TypeError("`pipe` takes many texts. For one, call the linker itself.")
        if workers < 1:
            raise WikinymError(f"The number of workers must be at least 1, not {workers}.")
        options = Options(
            concepts, references, threshold, candidates, explain, markup, chosen_types(types), self._allowed(only)
        )
        self.check_types(options.types)
        pairs = Pairs(texts) if as_tuples else None
        batches = Batches(pairs or texts, _BATCH_CHARACTERS if workers == 1 else _THREAD_BATCH_CHARACTERS)
        linked = (
            (self._link(b, options) for b in batches) if workers == 1 else self._in_threads(batches, options, workers)
        )
        return pairs.rejoined(batches.documents(linked)) if pairs else batches.documents(linked)

    def check_types(self, types: Sequence[str] | None) -> None:
        """A misspelt type would silently keep nothing."""
        if types and (unknown := [type for type in types if type not in self.labels]):
            raise WikinymError(f"There is no type {unknown[0][:80]!r}. The types are {', '.join(self.labels)}.")

    def _allowed(self, only: Iterable[str] | None) -> Allowed | None:
        """A call's list narrows the linker's. The latest is kept, since a loop gives the same one each time."""
        if only is None:
            return self.only
        ids, latest = as_ids(only), self._latest_only
        if latest is None or latest.ids != ids:
            latest = self._latest_only = Allowed(self.kb, self.own, ids, within=self.only)
        return latest

    def link_rest(self, text: str, certain: Sequence[tuple[int, int, int]], options: Options) -> Document:
        """Link an article's text, with some mentions known: each a start, an end and an entity's row, in order."""
        text = checked_text(text)
        mentions = self._engine(len(text)).link_rest(text, certain, options)
        return Document(text, mentions, None, None, self.describer)

    def visible_text(self, text: str, markup: Markup | None = None) -> str:
        """What is linked of a text: without its markup, code and addresses."""
        return self._layout_reader(len(text)).views([text], markup)[0][0]

    def lookup(self, name: str) -> "list[Name]":
        """A name's counts and senses, followed by those of its other spellings."""
        return self.names.lookup(name)

    @property
    def names(self) -> "NameTable":
        if not hasattr(self._local, "names"):
            from wikinym.linking.lookup import NameTable

            self._local.names = NameTable(self.kb, self.own)
        return self._local.names

    def release_memory(self) -> None:
        """Free the working memory that this thread keeps for its next text."""
        vars(self._local).clear()

    def _engine(self, text_length: int) -> Engine:
        if text_length > _LONG_TEXT:
            return Engine(self.kb, self.dictionary_only, self.own, self._applied)
        try:
            return self._local.engine
        except AttributeError:
            self._local.engine = Engine(self.kb, self.dictionary_only, self.own, self._applied)
            return self._local.engine

    def _layout_reader(self, text_length: int) -> LayoutReader:
        reader = None if text_length > _LONG_TEXT else getattr(self._local, "layout_reader", None)
        if reader is None:
            reader = LayoutReader(self.kb, self.own and self.own.names)
            if text_length <= _LONG_TEXT:
                self._local.layout_reader = reader
        return reader

    def _link(self, texts: list[str], options: Options) -> list[Document]:
        length = len(texts[-1])
        shown, views = self._layout_reader(length).views(texts, options.markup)
        linked = self._engine(length).link(shown, options)
        describer = self.describer
        documents = [Document(text, found, None, None, describer) for text, found in zip(texts, linked, strict=True)]
        for number, view in views:
            view.restore(linked[number])
            documents[number].reader = partial(self._readable, view.markup)
        return documents if options.types is None else [_of_types(each, options.types) for each in documents]

    def _link_spans(self, text: str, spans: Sequence[tuple[Any, ...]], options: Options) -> Document:
        engine, view = self._engine(len(text)), self._layout_reader(len(text)).view(text, options.markup, True)
        if view is None:
            return Document(text, engine.link_spans(text, spans, options), None, None, self.describer)
        mentions = view.link_spans(spans, partial(engine.link_spans, options=options))
        document = Document(text, mentions, None, None, self.describer)
        document.reader = partial(self._readable, view.markup)
        return document

    def _readable(self, markup: Markup, document: Document, keep_plain: bool) -> Document:
        """The layout is read again, so that documents need not keep a second text that few will ask for."""
        if keep_plain and markup == "plain":
            return document
        view = self._layout_reader(len(document.text)).view(document.text, markup, False)
        if view is None:
            return document
        return Document(view.text, view.shown(document.mentions), document.id, document.fields, self.describer)

    def _in_threads(self, batches: Iterable[list[str]], options: Options, workers: int) -> Iterator[list[Document]]:
        from concurrent.futures import Future, ThreadPoolExecutor

        with ThreadPoolExecutor(workers) as pool:
            pending: deque[Future[list[Document]]] = deque()
            for batch in batches:
                pending.append(pool.submit(self._link, batch, options))
                if len(pending) > 2 * workers:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()

    def first_sentence(self, mention: Mention) -> str | None:
        return self.describer.first_sentence(mention, self.describer.wiki_row(mention))


def _unpickle(
    kb: KnowledgeBase,
    entities: EntityList | None,
    model: "Model | None",
    only: Iterable[str] | None,
    dictionary_only: bool,
) -> Linker:
    return Linker(kb, entities=entities, model=model, only=only, dictionary_only=dictionary_only)


def _of_types(document: Document, types: Sequence[str]) -> Document:
    """Concepts have no type, and are there only because the caller asked for them."""
    return document.with_only(
        [
            mention
            for mention in document.mentions
            if mention.type in types or built_in_type(mention.type) in types or mention.kind == "concept"
        ]
    )
