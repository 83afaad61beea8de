"""The `[wikitext]` section of a language file."""

import msgspec


class WikitextRules(msgspec.Struct, forbid_unknown_fields=True):
    """How the wiki spells its markup, and which templates carry words."""
