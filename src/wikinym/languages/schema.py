"""The sections of a language file."""

import msgspec

from wikinym.languages.corpus import CorpusRules
from wikinym.languages.names import NameRules, TextRules
from wikinym.languages.references import ReferenceRules
from wikinym.languages.types import TypeRules
from wikinym.languages.wikitext import WikitextRules


class Language(msgspec.Struct, forbid_unknown_fields=True):
    code: str = ""
    text: TextRules = msgspec.field(default_factory=TextRules)
    wikitext: WikitextRules = msgspec.field(default_factory=WikitextRules)
    names: NameRules = msgspec.field(default_factory=NameRules)
    types: TypeRules = msgspec.field(default_factory=TypeRules)
    corpus: CorpusRules = msgspec.field(default_factory=CorpusRules)
    references: ReferenceRules = msgspec.field(default_factory=ReferenceRules)
