"""What differs between languages, read from one TOML file each on top of `default.toml`."""

from wikinym.languages.loading import load_language, shipped_languages
from wikinym.languages.schema import Language

__all__ = ["Language", "load_language", "shipped_languages"]
