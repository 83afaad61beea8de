"""The spaCy component `wikinym`.

spaCy imports this module whenever it makes any pipeline, so wikinym's own modules are imported only on use.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
import srsly
from spacy.attrs import IDX, LENGTH, ORTH, SPACY
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import minibatch

if TYPE_CHECKING:
    from wikinym.documents import Mention
    from wikinym.linking.linker import Linker

Mode = Literal["auto", "find", "link", "add"]

# The key in `doc.spans`, and the attribute of `span._`.
KEY = "wikinym"
NIL = "NIL"
_PATHS_FILE = "paths.json"
_BUNDLED_KB = "kb"
_NUMBER_LABELS = ["CARDINAL", "DATE", "MONEY", "ORDINAL", "PERCENT", "QUANTITY", "TIME"]
_REMEMBERED_WORDS = 500_000

Span.set_extension(KEY, default=None, force=True)


@Language.factory(
    "wikinym",
    default_config={
        "entities": None,
        "mode": "auto",
        "threshold": None,
        "concepts": False,
        "references": False,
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
    mode: Mode,
    threshold: float | None,
    concepts: bool,
    references: bool,
    dictionary_only: bool,
    skip_labels: list[str],
    bundle: bool,
) -> "EntityLinker":
    options = {"threshold": threshold, "concepts": concepts, "references": references}
    return EntityLinker({"kb": kb, "entities": entities}, dictionary_only, options, mode, set(skip_labels), bundle)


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
        from wikinym.formats.files import absolute
        from wikinym.linking.options import Options

        Options(**options)  # refuses a wrong value now
        self._configured = paths
        self._paths = {key: path and absolute(path) for key, path in paths.items()}
        self._dictionary_only, self._options, self._mode = dictionary_only, options, mode
        self._skip_labels, self._bundle = skip_labels, bundle
        self._words: dict[int, str] = {}

    @cached_property
    def linker(self) -> "Linker":
        from wikinym.linking.linker import load

        return load(self._paths["kb"] or "", entities=self._paths["entities"], dictionary_only=self._dictionary_only)

    def __call__(self, doc: Doc) -> Doc:
        from msgspec import to_builtins

        is_given = self._mode in ("link", "add") or (self._mode == "auto" and doc.has_annotation("ENT_IOB"))
        earlier = doc.ents if is_given else ()
        orths, spaces, starts, lengths = doc.to_array([ORTH, SPACY, IDX, LENGTH]).reshape(-1, 4).T
        text = self._text(doc, orths.tolist(), spaces.tolist())
        linked = self._link_earlier(doc, earlier, text) if earlier else []
        kept = [span for span in earlier if not self._needs_link(span)]
        if not is_given or self._mode == "add":
            mentions = self.linker(text, **self._options).mentions
            linked += _align(doc, mentions, starts, starts + lengths, earlier)
        if earlier:
            linked.sort(key=lambda pair: pair[0].start)
        doc.set_ents([*kept, *(span for span, mention in linked if mention.kind in ("name", "concept"))])
        doc.spans[KEY] = [span for span, _ in linked]
        # Where `span._` keeps its values; setting them through it takes longer than linking does. They are plain,
        # because other processes and `DocBin` take user data as MessagePack.
        user_data: dict[Any, Any] = doc.user_data
        for (span, _), fields in zip(linked, to_builtins([mention for _, mention in linked]), strict=True):
            user_data["._.", KEY, span.start_char, span.end_char] = fields
        return doc

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        """Taking turns with the tokeniser by the batch, and not by the document, keeps each one's data in the cache."""
        for batch in minibatch(docs, batch_size):
            yield from [self(doc) for doc in batch]

    def to_disk(self, path: Path, *, exclude: Iterable[str] = ()) -> None:
        """Save where the knowledge base is, whatever the working directory. With `bundle`, save a slim copy."""
        path.mkdir(parents=True, exist_ok=True)
        paths = dict(self._paths)
        if self._bundle:
            from wikinym.exports.slim import export_slim

            export_slim(self.linker.kb, path / _BUNDLED_KB)
            paths["kb"] = _BUNDLED_KB
        srsly.write_json(path / _PATHS_FILE, {"configured": self._configured, "saved": paths})

    def from_disk(self, path: Path, *, exclude: Iterable[str] = ()) -> Self:
        stored = srsly.read_json(path / _PATHS_FILE)
        for key, saved in stored["saved"].items():
            # A path that differs was given to `spacy.load`, and wins.
            if self._configured[key] == stored["configured"][key]:
                self._paths[key] = str(path.absolute() / saved) if saved == _BUNDLED_KB else saved
        for cached in ("linker", "_function_words"):
            self.__dict__.pop(cached, None)
        return self

    def _text(self, doc: Doc, orths: list[int], spaces: list[int]) -> str:
        """`doc.text` makes an object for each token, which takes longer than linking does."""
        words, strings = self._words, doc.vocab.strings
        if len(words) > _REMEMBERED_WORDS:
            words = self._words = {}
        words.update((orth, strings[orth]) for orth in set(orths).difference(words))
        pieces = [""] * (2 * len(orths))
        pieces[::2], pieces[1::2] = map(words.__getitem__, orths), map(("", " ").__getitem__, spaces)
        return "".join(pieces)

    def _needs_link(self, span: Span) -> bool:
        return span.label_ not in self._skip_labels and span.kb_id_ in ("", NIL)

    def _link_earlier(self, doc: Doc, earlier: Iterable[Span], text: str) -> "list[tuple[Span, Mention]]":
        spans = [span for span in earlier if self._needs_link(span)]
        whole, bare = [(span.start_char, span.end_char) for span in spans], list(map(self._bare_name, spans))
        mentions = self.linker(text, spans=whole, **self._options).mentions
        if bare != whole:
            pairs = zip(mentions, self.linker(text, spans=bare, **self._options).mentions, strict=True)
            mentions = [max(pair, key=lambda mention: mention.score if mention.id else 0) for pair in pairs]
        return [
            (Span(doc, span.start, span.end, span.label, kb_id=mention.id or NIL, span_id=span.id), mention)
            for span, mention in zip(spans, mentions, strict=True)
        ]

    def _bare_name(self, span: Span) -> tuple[int, int]:
        """spaCy's models mark "the United States" and "Obama's". But "The Hague" needs its article, so try both."""
        if len(span) > 1 and span[-1].text in self.linker.kb.language.names.possessives:
            span = span[:-1]
        if len(span) > 1 and span[0].lower_ in self._function_words:
            span = span[1:]
        return span.start_char, span.end_char

    @cached_property
    def _function_words(self) -> set[str]:
        return {word.lower() for word in self.linker.kb.language.text.sentence_starters}


def _align(
    doc: Doc, mentions: "list[Mention]", token_starts: Any, token_ends: Any, earlier: Iterable[Span]
) -> "list[tuple[Span, Mention]]":
    """Widen each mention to whole tokens. Of those that then overlap, an earlier component's or the first stays."""
    firsts = token_ends.searchsorted(np.array([mention.start for mention in mentions], np.uint64), "right")
    ends = token_starts.searchsorted(np.array([mention.end for mention in mentions], np.uint64), "left")
    taken = {token for span in earlier for token in range(span.start, span.end)}
    aligned, free = [], 0
    for mention, first, end in zip(mentions, firsts.tolist(), ends.tolist(), strict=True):
        if free <= first < end and not (taken and taken.intersection(range(first, end))):
            # A span without a label would vanish from `doc.ents`.
            label = mention.type if mention.kind == "name" and mention.type else mention.kind.upper()
            aligned.append((Span(doc, first, end, label, kb_id=mention.id or NIL), mention))
            free = end
    return aligned
