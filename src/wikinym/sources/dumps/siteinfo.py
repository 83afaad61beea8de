"""The siteinfo file of a run, which has the wiki's settings that the XML leaves out."""

import re
from pathlib import Path

import msgspec

from wikinym.errors import WikinymError
from wikinym.languages import Language
from wikinym.sources.chunks import read_chunks

# The magic words that the scanner knows, by siteinfo's name for each, and as a language file writes them.
_MAGIC_WORDS = {
    **{name: name for name in ("pagename", "fullpagename", "basepagename", "subpagename", "namespace")},
    **{
        name: f"{name}:"
        for name in ("formatnum", "lc", "uc", "lcfirst", "ucfirst", "ns", "defaultsort", "displaytitle")
    },
    **{
        name: f"#{name}:" for name in ("if", "ifeq", "ifexist", "iferror", "switch", "default", "expr", "tag", "invoke")
    },
    "formatdate": "#dateformat:",
    "disambiguation": "__DISAMBIG__",
}


class _Namespace(msgspec.Struct):
    id: int
    # Format 1 has the name under "*". Format 2 has one of the next two.
    star: str = msgspec.field(name="*", default="")
    name: str = ""
    alias: str = ""
    canonical: str = ""


class _MagicWord(msgspec.Struct):
    name: str
    aliases: list[str]


class _General(msgspec.Struct):
    linktrail: str | None = None
    linkprefixcharset: str | None = None


class _Query(msgspec.Struct):
    general: _General = msgspec.field(default_factory=_General)
    namespaces: dict[str, _Namespace] = {}
    namespacealiases: list[_Namespace] = []
    magicwords: list[_MagicWord] = []


class _Siteinfo(msgspec.Struct):
    query: _Query


def apply_siteinfo(language: Language, path: Path | None) -> Language:
    """The language with the wiki's namespace aliases and magic words added, and its own link trail and prefix."""
    if path is None:
        return language
    query = _read(path)
    rules = language.wikitext
    aliases = {
        name: namespace.id
        for namespace in (*query.namespaces.values(), *query.namespacealiases)
        for name in (namespace.star, namespace.name, namespace.alias, namespace.canonical)
        if name
    }
    words = [alias for word in query.magicwords if word.name == "redirect" for alias in word.aliases]
    trail = re.fullmatch(r"/\^\((.*)\)\(\.\*\)\$/\w*", query.general.linktrail or "", re.DOTALL)
    letters = query.general.linkprefixcharset
    rules = msgspec.structs.replace(
        rules,
        namespace_aliases=rules.namespace_aliases | aliases,
        redirect_words=list(dict.fromkeys(rules.redirect_words + words)),
        magic_words=rules.magic_words | _local_magic_words(query.magicwords),
        link_trail=_from_php(trail[1] if trail else None, rules.link_trail),
        link_prefix=_from_php(letters and f"[{letters}]+", rules.link_prefix),
    )
    return msgspec.structs.replace(language, wikitext=rules)


def _local_magic_words(words: list[_MagicWord]) -> dict[str, str]:
    """Siteinfo gives some aliases with the `#` and `:` of a function, and others without."""
    local: dict[str, str] = {}
    for word in words:
        if name := _MAGIC_WORDS.get(word.name):
            start, end = "#" * name.startswith("#"), ":" * name.endswith(":")
            local |= {start + alias.strip("#:：") + end: name for alias in word.aliases}
    return local


def siteinfo_fault(path: Path) -> str | None:
    """Why the file cannot be used. Wikimedia has published error pages under its name, with the right checksum."""
    try:
        _read(path)
    except WikinymError as error:
        return str(error).replace(str(path), path.name).rstrip(".") + "."
    return None


def _read(path: Path) -> _Query:
    try:
        return msgspec.json.decode(b"".join(read_chunks(path)).decode("utf-8-sig"), type=_Siteinfo).query
    except ValueError as error:
        raise WikinymError(f"{path} is not a wiki's siteinfo as JSON in UTF-8: {error}") from error


def _from_php(pattern: str | None, otherwise: str) -> str:
    """A few wikis use classes such as \\p{L}, which Python lacks. They keep the language file's pattern."""
    if pattern is None:
        return otherwise
    pattern = re.sub(r"\\x\{([0-9A-Fa-f]{1,8})\}", lambda code: f"\\U{code[1]:0>8}", pattern)
    try:
        return re.compile(pattern).pattern
    except re.error:
        return otherwise
