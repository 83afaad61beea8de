"""The texts that `pipe` is given, checked and in batches."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any

from wikinym.documents import Document


def checked_text(text: str) -> str:
    if type(text) is str:
        return text
    if not isinstance(text, str):
        raise TypeError(f"A text must be a str, not {type(text).__name__}.")
    return str.__str__(text)


class Pairs:
    """Iterating gives the texts of pairs. Their contexts wait for the documents."""

    def __init__(self, pairs: Iterable[Any]) -> None:
        self._pairs = pairs
        self._contexts: deque[Any] = deque()

    def __iter__(self) -> Iterator[str]:
        for pair in self._pairs:
            if isinstance(pair, str) or len(pair) != 2:
                raise TypeError("With `as_tuples`, `pipe` takes pairs of a text and its context.")
            text, context = pair
            self._contexts.append(context)
            yield text

    def rejoined(self, documents: Iterable[Document]) -> Iterator[tuple[Document, Any]]:
        return ((document, self._contexts.popleft()) for document in documents)


class Batches:
    """The texts in batches. Reading runs ahead, so its error waits until the texts before it are handed out."""

    def __init__(self, texts: Iterable[str], characters: int) -> None:
        self._texts, self._characters = texts, characters
        self._error: Exception | None = None

    def __iter__(self) -> Iterator[list[str]]:
        batch, size = [], 0
        try:
            for text in self._texts:
                batch.append(checked_text(text))
                size += len(text) + 100
                if size >= self._characters:
                    yield batch
                    batch, size = [], 0
        except Exception as error:  # noqa: BLE001 (`documents` raises it)
            self._error = error
        if batch:
            yield batch

    def documents(self, linked: Iterable[list[Document]]) -> Iterator[Document]:
        for documents in linked:
            yield from documents
        if self._error is not None:
            raise self._error
