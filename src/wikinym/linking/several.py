"""Several knowledge bases as one linker, which chooses one of them for each text."""

import re
import threading
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from wikinym.documents import Document
from wikinym.errors import WikinymError
from wikinym.files.locations import split_name
from wikinym.kb.store import KnowledgeBase
from wikinym.linking.batches import Batches, Pairs, checked_text
from wikinym.linking.familiarity import Familiarity
from wikinym.linking.linker import Linker, PathLike
from wikinym.linking.options import Markup

# The field of a document that names the knowledge base that was chosen for it.
KB_FIELD = "kb"
# A name may be a part of a server's path, where these two words have a meaning of their own.
_NAME = re.compile(r"(?!rest$|auto$)\w[\w.-]*")
# A long text is judged by some stretches of it, since its start may be a header or an abstract in another language.
_STRETCHES, _STRETCH = 5, 200
_BATCH_CHARACTERS = 300_000


def by_name(paths: Sequence[PathLike], linkers: Sequence[Linker]) -> dict[str, Linker]:
    """Each is named by its language, or by its folder or file if another has the same language."""
    languages = Counter(linker.kb.manifest.language for linker in linkers)
    named: dict[str, Linker] = {}
    for path, linker in zip(paths, linkers, strict=True):
        language = linker.kb.manifest.language
        own_name = split_name(path)[0] if linker.kb.file else Path(path).absolute().name
        name = language if languages[language] == 1 and _NAME.fullmatch(language) else own_name
        if name in named or not _NAME.fullmatch(name):
            raise WikinymError(f"{path} cannot go under the name {name!r}. Give it another name.")
        named[name] = linker
    return named


class Linkers:
    """Links each text with the knowledge base whose words it has, and names that in the document's field "kb".

    The first of `linkers` wins a tie. Any number of threads may call it.
    """

    def __init__(self, linkers: dict[str, Linker]) -> None:
        if not linkers:
            raise WikinymError("There is no knowledge base to choose from. Give at least one.")
        self.linkers = linkers
        self._first = next(iter(linkers.values()))
        self._local = threading.local()

    def __reduce__(self) -> tuple[Any, ...]:
        return Linkers, (self.linkers,)

    def __repr__(self) -> str:
        return f"Linkers({self.linkers})"

    @property
    def kb(self) -> KnowledgeBase:
        """The first knowledge base."""
        return self._first.kb

    def choose(self, text: str, markup: Markup | None = None) -> str:
        """The name of the knowledge base for this text."""
        if not hasattr(self._local, "models"):
            self._local.models = {name: Familiarity(linker.kb) for name, linker in self.linkers.items()}
        sample = _sample(self._first.visible_text(checked_text(text), markup))
        return max(self.linkers, key=lambda name: self._local.models[name].of(sample))

    def __call__(self, text: str, **options: Any) -> Document:
        """As a `Linker` does it."""
        name = self.choose(text, options.get("markup"))
        document = self.linkers[name](text, **options)
        document.fields[KB_FIELD] = name
        return document

    def pipe(self, texts: Iterable[Any], *, as_tuples: bool = False, workers: int = 1, **options: Any) -> Iterator[Any]:
        """As a `Linker` does it: lazily and in order."""
        if isinstance(texts, str):
            raise TypeError("`pipe` takes many texts. For one, call the linker itself.")
        self._first.pipe((), workers=workers, **options)  # refuses wrong options now
        pairs = Pairs(texts) if as_tuples else None
        batches = Batches(pairs or texts, _BATCH_CHARACTERS * workers)
        documents = batches.documents(self._link(batch, workers=workers, **options) for batch in batches)
        return pairs.rejoined(documents) if pairs else documents

    def _link(self, texts: list[str], **options: Any) -> list[Document]:
        names = [self.choose(text, options.get("markup")) for text in texts]
        linked = {
            name: self.linkers[name].pipe([t for t, n in zip(texts, names, strict=True) if n == name], **options)
            for name in set(names)
        }
        documents = [next(linked[name]) for name in names]
        for document, name in zip(documents, names, strict=True):
            document.fields[KB_FIELD] = name
        return documents


def _sample(text: str) -> str:
    if len(text) <= _STRETCHES * _STRETCH:
        return text
    middles = (len(text) * (2 * number + 1) // (2 * _STRETCHES) for number in range(_STRETCHES))
    return "\n".join(text[middle - _STRETCH // 2 : middle + _STRETCH // 2] for middle in middles)
