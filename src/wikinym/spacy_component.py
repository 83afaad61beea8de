"""The spaCy component `wikinym`.

spaCy imports this module whenever it makes any pipeline, so wikinym's own modules are imported only on use.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import compress, islice, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

import srsly
from spacy.attrs import ORTH, SPACY
from spacy.language import Language
from spacy.strings import StringStore
from spacy.tokens import Doc, Span

if TYPE_CHECKING:
    from wikinym.documents import Mention
    from wikinym.linking.linker import Linker

Mode = Literal["auto", "find", "link", "add"]

# The key in `doc.spans`, and the attribute of `span._`.
KEY = "wikinym"
NIL = "NIL"
_PATHS_FILE = "paths.json"
_BUNDLED = _BUNDLED_KB, _BUNDLED_FILE, _BUNDLED_MODEL = "kb", "kb.wikinym", "model"
_NUMBER_LABELS = ["CARDINAL", "DATE", "MONEY", "ORDINAL", "PERCENT", "QUANTITY", "TIME"]
_ANNOTATIONS = ("TAG", "POS", "MORPH", "LEMMA", "DEP", "SENT_START", "ENT_IOB")
_REMEMBERED_WORDS = 500_000

Span.set_extension(KEY, default=None, force=True)


@Language.factory(
    "wikinym",
    default_config={
        "entities": None,
        "model": None,
        "mode": "auto",
        "threshold": None,
        "concepts": False,
        "references": False,
        "markup": None,
        "types": None,
        "only": None,
        "dictionary_only": False,
        "skip_labels": _NUMBER_LABELS,
        "bundle": False,
    },
    assigns=["doc.ents", "doc.spans", "token.ent_iob", "token.ent_type", "token.ent_kb_id"],
)
def make_component(
    nlp: Language,
    name: str,
    kb: str,
    entities: str | None,
    model: str | None,
    mode: Mode,
    threshold: float | None,
    concepts: bool,
    references: bool | Literal["last"],
    markup: str | None,
    types: list[str] | None,
    only: list[str] | None,
    dictionary_only: bool,
    skip_labels: list[str],
    bundle: bool,
) -> "EntityLinker":
    options = {
        "threshold": threshold,
        "concepts": concepts,
        "references": references,
        "markup": markup,
        "types": types,
        "only": only,
    }
    return EntityLinker(
        {"kb": kb, "entities": entities, "model": model}, dictionary_only, options, mode, set(skip_labels), bundle
    )


class EntityLinker:
    """The knowledge base is opened at the first document, since `from_disk` may yet say where it is."""

    def __init__(
        self,
        paths: dict[str, str | None],
        dictionary_only: bool,
        options: dict[str, Any],
        mode: Mode,
        skip_labels: set[str],
        bundle: bool,
    ) -> None:
        from wikinym.files.locations import absolute
        from wikinym.linking.options import Options

        Options(**options)  # refuses a wrong value now
        self._configured = paths
        self._paths = {key: path and absolute(path) for key, path in paths.items()}
        self._dictionary_only, self._options, self._mode = dictionary_only, options, mode
        self._skip_labels, self._bundle = skip_labels, bundle
        self._words = _Words()

    @cached_property
    def linker(self) -> "Linker":
        from wikinym.linking.linker import load

        return load(
            self._paths["kb"] or "",
            entities=self._paths["entities"],
            model=self._paths["model"],
            dictionary_only=self._dictionary_only,
        )

    def __call__(self, doc: Doc) -> Doc:
        return self._annotate([doc])[0]

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        remaining = iter(docs)
        while batch := list(islice(remaining, batch_size)):
            yield from self._annotate(batch)

    def to_disk(self, path: Path, *, exclude: Iterable[str] = ()) -> None:
        """Save where the knowledge base is, whatever the working directory. With `bundle`, save copies."""
        path.mkdir(parents=True, exist_ok=True)
        paths = dict(self._paths)
        if self._bundle:
            from wikinym.exports.slim import export_file, export_slim

            if self.linker.kb.file:
                export_file(self.linker.kb, str(path / _BUNDLED_FILE))
            else:
                export_slim(self.linker.kb, path / _BUNDLED_KB)
            paths["kb"] = _BUNDLED_FILE if self.linker.kb.file else _BUNDLED_KB
            if self.linker.model:
                (path / _BUNDLED_MODEL).write_bytes(self.linker.model.encode())
                paths["model"] = _BUNDLED_MODEL
        srsly.write_json(path / _PATHS_FILE, {"configured": self._configured, "saved": paths})

    def from_disk(self, path: Path, *, exclude: Iterable[str] = ()) -> Self:
        stored = srsly.read_json(path / _PATHS_FILE)
        for key, saved in stored["saved"].items():
            # A path that differs was given to `spacy.load`, and wins.
            if self._configured[key] == stored["configured"][key]:
                self._paths[key] = str(path.absolute() / saved) if saved in _BUNDLED else saved
        for cached in ("linker", "_function_words"):
            self.__dict__.pop(cached, None)
        return self

    def _annotate(self, docs: list[Doc]) -> list[Doc]:
        """Step by step for the whole batch, which keeps each step's data in the cache."""
        from msgspec import to_builtins

        texts, are_given = list(map(self._words.text_of, docs)), list(map(self._is_given, docs))
        are_searched = [not is_given or self._mode == "add" for is_given in are_given]
        searched = list(compress(texts, are_searched))
        found = iter(list(self.linker.pipe(searched, **self._options)) if searched else ())
        annotated = []
        for doc, text, is_given, is_searched in zip(docs, texts, are_given, are_searched, strict=True):
            earlier = doc.ents if is_given else ()
            linked = []
            if is_searched:
                document = next(found)
                if document.reader is not None:
                    doc = _cut_at(doc, text, document.mentions)
                linked = _align(doc, document.mentions, earlier)
            if earlier:
                linked = sorted(linked + self._link_earlier(doc, earlier, text), key=lambda pair: pair[0].start)
            ents = [span for span in earlier if not self._needs_link(span)]
            spans = []
            user_data: dict[Any, Any] = doc.user_data
            for span, mention in linked:
                spans.append(span)
                if mention.kind in ("name", "concept"):
                    ents.append(span)
                # Where `span._` keeps its values; setting them through it takes longer than linking does. They are
                # plain, because other processes and `DocBin` take user data as MessagePack.
                user_data["._.", KEY, span.start_char, span.end_char] = to_builtins(mention)
            doc.set_ents(ents)
            if self._options["references"]:
                doc.spans[KEY] = spans
            annotated.append(doc)
        return annotated

    def _is_given(self, doc: Doc) -> bool:
        return doc.has_annotation("ENT_IOB") if self._mode == "auto" else self._mode != "find"

    def _needs_link(self, span: Span) -> bool:
        from wikinym.formats.type_labels import built_in_type

        types = self._options["types"]
        is_wanted = types is None or span.label_ in types or built_in_type(span.label_) in types
        return is_wanted and span.label_ not in self._skip_labels and span.kb_id_ in ("", NIL)

    def _link_earlier(self, doc: Doc, earlier: Iterable[Span], text: str) -> "list[tuple[Span, Mention]]":
        spans = [span for span in earlier if self._needs_link(span)]
        whole, bare = (
            [(span.start_char, span.end_char, span.label_) for span in spans],
            list(map(self._bare_name, spans)),
        )
        mentions = self.linker(text, spans=whole, **self._options).mentions
        if bare != whole:
            pairs = zip(mentions, self.linker(text, spans=bare, **self._options).mentions, strict=True)
            mentions = [max(pair, key=lambda mention: mention.score if mention.id else 0) for pair in pairs]
        return [
            (Span(doc, span.start, span.end, span.label, kb_id=mention.id or NIL, span_id=span.id), mention)
            for span, mention in zip(spans, mentions, strict=True)
        ]

    def _bare_name(self, span: Span) -> tuple[int, int, str]:
        """spaCy's models mark "the United States" and "Obama's". But "The Hague" needs its article, so try both."""
        label = span.label_
        if len(span) > 1 and span[-1].text in self.linker.kb.language.names.possessives:
            span = span[:-1]
        if len(span) > 1 and span[0].lower_ in self._function_words:
            span = span[1:]
        return span.start_char, span.end_char, label

    @cached_property
    def _function_words(self) -> set[str]:
        return {word.lower() for word in self.linker.kb.language.text.sentence_starters}


class _Words(dict[int, str]):
    """Gives a document's text. `doc.text` makes an object for each token, which takes longer than linking does."""

    # Of the latest document. A word has the same hash in every vocabulary.
    _strings: StringStore

    def __missing__(self, orth: int) -> str:
        if len(self) >= _REMEMBERED_WORDS:
            self.clear()
        word = self[orth] = self._strings[orth]
        return word

    def text_of(self, doc: Doc) -> str:
        self._strings = doc.vocab.strings
        hashes: Any = doc.to_array([ORTH, SPACY])
        hashes[:, 1] *= self._strings.add(" ")  # 0 stands for the empty string
        return "".join(map(self.__getitem__, hashes.ravel().tolist()))


def _cut_at(doc: Doc, text: str, mentions: "list[Mention]") -> Doc:
    """spaCy takes "<td>Oslo</td><td>Rome" for one token. Cut such tokens, unless something is noted on them yet.

    The document is made anew, since splitting in place takes a pass over all its tokens for each cut.
    """
    if doc.spans or doc.tensor.size or any(map(doc.has_annotation, _ANNOTATIONS)):
        return doc
    if all(doc.char_span(mention.start, mention.end) is not None for mention in mentions):
        return doc
    starts, spaces = {token.idx for token in doc}, {token.idx + len(token) for token in doc if token.whitespace_}
    cuts = starts | {at + (at in spaces) for mention in mentions for at in (mention.start, mention.end)}
    bounds = list(pairwise(sorted(cuts | {len(text)})))
    words = [text[start : end - (end - 1 in spaces)] for start, end in bounds]
    cut = Doc(doc.vocab, words, [end - 1 in spaces for _, end in bounds], user_data=doc.user_data)
    cut.cats, cut._context = doc.cats, doc._context
    return cut


def _align(doc: Doc, mentions: "list[Mention]", earlier: Iterable[Span]) -> "list[tuple[Span, Mention]]":
    """Widen each mention to whole tokens. Of those that then overlap, an earlier component's or the first stays."""
    taken = {token for span in earlier for token in range(span.start, span.end)}
    aligned, free = [], 0
    for mention in mentions:
        # A span without a label would vanish from `doc.ents`.
        label = mention.type if mention.kind == "name" and mention.type else mention.kind.upper()
        span = doc.char_span(mention.start, mention.end, label, mention.id or NIL, alignment_mode="expand")
        if span is not None and free <= span.start and not (taken and taken.intersection(range(span.start, span.end))):
            aligned.append((span, mention))
            free = span.end
    return aligned
