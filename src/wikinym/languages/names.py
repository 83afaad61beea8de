"""The `[text]` and `[names]` sections of a language file."""

import re
from typing import Annotated

import msgspec

_Character = Annotated[str, msgspec.Meta(min_length=1, max_length=1)]
_Opening = Annotated[str, msgspec.Meta(min_length=1)]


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
    # Unicode's variants of shape, such as wide letters and ligatures, and the digits of all scripts, count as plain.
    compatibility_forms: bool = False
    # A character, and the usual spelling that it only varies.
    same_letters: dict[_Character, str] = {}
    # A character in lower case, and one that writers put for it. Like a diacritic, it still tells two names apart.
    similar_letters: dict[_Character, str] = {}
    # The languages whose two scripts are added to `same_letters`.
    chinese_script_languages: list[str] = []
    serbian_script_languages: list[str] = []


class NameRewrite(msgspec.Struct, forbid_unknown_fields=True):
    """A regular expression (RE2) and what replaces its match, with `\\1` for a group."""

    pattern: str
    replacement: str = ""


class NameRules(msgspec.Struct, forbid_unknown_fields=True):
    """The pipeline that every name goes through, in this order."""

    # What stands before and after the qualifier at the end of a title, as in "Mercury (planet)".
    qualifier_brackets: list[tuple[_Opening, str]] = []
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
    # The same for prefixes, such as the prepositions that Arabic joins to a word. A pair is a prefix and what it
    # replaces.
    prefixes: list[str | tuple[str, str]] = []
    # True where a person's surname comes before the given name in running text.
    surname_first: bool = False

    def without_qualifier(self, title: str) -> str:
        for opening, closing in self.qualifier_brackets:
            if title.endswith(closing) and (start := title.rfind(opening)) > 0:
                return title[:start].rstrip()
        return title

    def qualifier_pattern(self) -> str:
        """For RE2: the qualifier with its brackets and the space before them."""
        return f" ?(?:{'|'.join(self._qualifier_forms().values())})$"

    def qualifier_rewrites(self) -> list[NameRewrite]:
        """What puts a title's qualifier into round brackets, for the code that reads titles of every language."""
        forms = self._qualifier_forms()
        return [NameRewrite(f" ?{forms[pair]}$", r" (\1)") for pair in forms if pair != ("(", ")")]

    def _qualifier_forms(self) -> dict[tuple[str, str], str]:
        marks = re.escape("".join(sorted(set("".join(map("".join, self.qualifier_brackets))) - {" "})))
        return {pair: f"{re.escape(pair[0])}([^{marks}]*){re.escape(pair[1])}" for pair in self.qualifier_brackets}
