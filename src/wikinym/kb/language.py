"""`language.json`: the rules of the language as the build used them."""

from pathlib import Path
from typing import Any

import msgspec

from wikinym.kb.arrays import damaged, sample_checksum
from wikinym.kb.manifest import LANGUAGE_FILE, Manifest
from wikinym.languages import Language, load_language

_DEFAULTS = msgspec.to_builtins(Language())
# The hashes of an index were made by these keys, so one that is older than they are must not get their shipped values.
_FORMAT_1_FOLDING = {"compatibility_forms": False, "same_letters": {}, "similar_letters": {}}


def stored_rules(folder: Path, manifest: Manifest) -> dict[str, Any]:
    path = folder / LANGUAGE_FILE
    try:
        rules = msgspec.json.decode(path.read_bytes(), type=dict[str, Any])
    except (FileNotFoundError, msgspec.DecodeError) as error:
        raise damaged(path, f"cannot be read ({error})") from error
    if manifest.samples.get(LANGUAGE_FILE) not in (None, sample_checksum(path)):
        raise damaged(path, "has changed since the build")
    return rules


def read_language(folder: Path, manifest: Manifest) -> Language:
    return language_of(stored_rules(folder, manifest), manifest, folder)


def language_of(stored: dict[str, Any], manifest: Manifest, folder: Path) -> Language:
    """A key that is newer than the knowledge base takes its shipped value. One that this version lacks is dropped."""
    rules = known_rules(stored)
    try:
        language = msgspec.convert(rules, Language)
    except msgspec.ValidationError as error:
        raise damaged(folder / LANGUAGE_FILE, f"cannot be read ({error})") from error
    if not _lacks_keys(rules, _DEFAULTS):
        return language
    rules["text"] = _FORMAT_1_FOLDING | rules.get("text", {})
    shipped = msgspec.to_builtins(load_language(manifest.language))
    return msgspec.convert(_completed(rules, shipped, _DEFAULTS), Language)


# In `_DEFAULTS`, a section has keys, while a table whose keys are free, such as that of templates, is empty.


def known_rules(rules: Any, defaults: Any = _DEFAULTS) -> Any:
    """Without the keys that this version no longer has."""
    if not (_is_section(defaults) and isinstance(rules, dict)):
        return rules
    return {key: known_rules(value, defaults[key]) for key, value in rules.items() if key in defaults}


def _lacks_keys(rules: Any, defaults: Any) -> bool:
    return _is_section(defaults) and any(key not in rules or _lacks_keys(rules[key], defaults[key]) for key in defaults)


def _completed(rules: Any, shipped: Any, defaults: Any) -> Any:
    if not _is_section(defaults):
        return rules
    return shipped | {key: _completed(value, shipped[key], defaults[key]) for key, value in rules.items()}


def _is_section(default: Any) -> bool:
    return isinstance(default, dict) and bool(default)
