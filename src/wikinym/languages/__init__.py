"""What differs between languages, read from one TOML file each on top of `default.toml`."""

from wikinym.languages.loading import is_language_code, load_language, read_own_rules, shipped_languages
from wikinym.languages.schema import Language

__all__ = ["Language", "is_language_code", "load_language", "read_own_rules", "shipped_languages"]
