"""The `[text]` and `[names]` sections of a language file."""

import msgspec


class TextRules(msgspec.Struct, forbid_unknown_fields=True):
    """How text is cut into tokens and sentences."""

    # Words whose final dot belongs to them and ends no sentence, written without that dot.
    abbreviations: list[str] = []
    # Capitalised function words. After "U.S." or an initial, one of these starts a new sentence.
    sentence_starters: list[str] = []
    # True where ordinal numbers are written with a dot.
    dotted_ordinals: bool = False
    # False makes names that differ in case or diacritics one name.
    case_sensitive: bool = True
    # True where common nouns are capitalised too, as in German.
    capitalises_nouns: bool = False


class NameRewrite(msgspec.Struct, forbid_unknown_fields=True):
    """A regular expression (RE2) and what replaces its match, with `\\1` for a group."""

    pattern: str
    replacement: str = ""


class NameRules(msgspec.Struct, forbid_unknown_fields=True):
    """The pipeline that every name goes through, in this order."""

    # Taken off an anchor, unless the title that it points to has it too.
    possessives: list[str] = []
    # Each rewrites the name.
    cleaners: list[NameRewrite] = []
    # Each adds its rewritten form as a further name. Anchors are not mapped.
    mappers: list[NameRewrite] = []
    # A name that matches any of these is dropped.
    filters: list[str] = []
    # A sense that has a smaller share of its name's links is dropped.
    commonness_floor: float = 0.0
    # Endings known beforehand, such as Korean particles. The build learns more from the wiki's own links.
    endings: list[str] = []
