"""Code inside a document: how it is told from prose, and what stands for it."""

import re

# Stands for code or an address inside a sentence. No name reaches over it, and it ends no sentence.
PLACEHOLDER = "\ufffc"
_SIGN_OF_CODE = re.compile(r"[=_{}\[\]$\\|#]|\w\(|;$|--\w", re.MULTILINE)
_SENTENCE_END = re.compile(r"\w\w[.?!](?:\s|$)|[。？！]")


def is_prose(text: str) -> bool:
    """For text that is set as code is. Archives of mail and of books set their prose so too."""
    sentences = len(_SENTENCE_END.findall(text))
    return sentences >= 2 and len(text) < 400 * sentences and len(_SIGN_OF_CODE.findall(text)) <= len(text) // 200
