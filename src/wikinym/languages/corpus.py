"""The `[corpus]` section of a language file."""

from typing import Literal

import msgspec


class CorpusRules(msgspec.Struct, forbid_unknown_fields=True):
    """What tells names from other capitalised words. Words match whatever their case."""

    # Honorifics, ranks and offices. They stand outside a person's name.
    titles: list[str] = []
    # Words that take a capital and are no names, such as months.
    plain_words: list[str] = []
    # Endings, or whole words, that mark adjectives and demonyms made from names.
    derived_endings: list[str] = []
    # Small words that join the parts of one name.
    particles: list[str] = []
    # True where every main word of a name takes a capital, so that a word in lower case ends it.
    title_case: bool = False
    # Kinds of text that an encyclopedia lacks, for the tagger to learn from. `{PER}`, `{ORG}` and `{LOC}` stand for
    # names, `{GIVEN}` and `{SURNAME}` for parts of them, `{TITLE}` for a title, and `{TEXT}` for a sentence.
    phrases: list[str] = []
    # What cuts the corpus's words into morphemes.
    morphemes: Literal["", "kiwi"] = ""
