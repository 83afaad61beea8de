"""Reading and merging language files."""

import os
import re
import tomllib
from pathlib import Path
from typing import Any

import msgspec

from wikinym.errors import WikinymError
from wikinym.languages.schema import Language
from wikinym.languages.scripts import chinese_letters, serbian_letters

_FOLDER = Path(__file__).parent


def is_language_code(text: object) -> bool:
    return isinstance(text, str) and bool(re.fullmatch(r"[a-z]{2,12}(-[a-zA-Z]+)*", text))


def shipped_languages() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.toml") if path.stem != "default")


def read_own_rules(path: str | os.PathLike[str]) -> dict[str, Any]:
    """A user's language file, checked."""
    own = _read(Path(path))
    if "code" in own and not is_language_code(own["code"]):
        raise WikinymError(f"{path}: {own['code']!r} is not a language code, such as 'de'.")
    _convert(own, path)
    return own


def load_language(code: str, own: str | os.PathLike[str] | dict[str, Any] | None = None) -> Language:
    """Merge the default file, the shipped file for `code`, and a user's own file or the rules read from it.

    Tables merge, lists add up, and a later single value replaces an earlier one. A `code` in the user's file wins.
    """
    if not isinstance(own, dict):
        own = read_own_rules(own) if own else {}
    code = own.get("code", code)
    settings = _read(_FOLDER / "default.toml")
    if code in shipped_languages():
        settings = _merged(settings, _read(_FOLDER / f"{code}.toml"))
    language = _convert(_merged(settings, own) | {"code": code}, code)
    text = language.text
    if code in text.chinese_script_languages:
        text.same_letters = chinese_letters() | text.same_letters
    if code in text.serbian_script_languages:
        text.same_letters = serbian_letters() | text.same_letters
    return language


def _convert(settings: dict[str, Any], source: object) -> Language:
    try:
        return msgspec.convert(settings, Language)
    except msgspec.ValidationError as error:
        raise WikinymError(f"{source} is not a valid language file: {error}") from error


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise WikinymError(f"{path} is not a TOML file in UTF-8: {error}") from error


def _merged(base: Any, addition: Any) -> Any:
    if isinstance(base, dict) and isinstance(addition, dict):
        return base | {key: _merged(base.get(key), value) for key, value in addition.items()}
    if isinstance(base, list) and isinstance(addition, list):
        return base + addition
    return addition
