"""How large one document may be. A small packed file can hold a text of any size, so that is limited too."""

from collections.abc import Iterable, Iterator

from wikinym.errors import WikinymError
from wikinym.text.allowance import claim

MAX_DOCUMENT_BYTES = 100_000_000
TOO_LARGE = f"it is over the limit of {MAX_DOCUMENT_BYTES // 10**6} MB for one document."


def limited(texts: Iterable[str]) -> Iterator[str]:
    """The parts of one document's text, for as long as they are within the limit together."""
    size = 0
    for text in texts:
        size += len(text) + 1
        require_within_limit(size)
        claim(len(text))
        yield text


def require_within_limit(characters: int) -> None:
    if characters > MAX_DOCUMENT_BYTES:
        raise WikinymError(f"its text is over the limit of {MAX_DOCUMENT_BYTES // 10**6} million characters.")
