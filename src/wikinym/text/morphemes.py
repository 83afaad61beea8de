"""Korean's tokens in a corpus or a CoNLL file are morphemes, where the linker's are syllables."""

import threading
from typing import Any

from wikinym.errors import import_extra

# Loading an analyser takes seconds, and a cluster or a server may work in threads.
_thread = threading.local()


def analyser() -> Any:
    if not hasattr(_thread, "analyser"):
        _thread.analyser = import_extra("kiwipiepy", "korean").Kiwi(num_workers=1)
    return _thread.analyser


def whole_words(text: str, tokens: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The tokens, with each run of syllables joined into one."""
    words: list[tuple[int, int]] = []
    for start, end in tokens:
        continues = start > 0 and all("가" <= syllable <= "힣" for syllable in text[start - 1 : start + 1])
        words.append((words.pop()[0] if continues else start, end))
    return words
