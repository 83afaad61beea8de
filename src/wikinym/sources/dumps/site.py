"""What a dump's header says about its wiki."""

import re
from functools import cache
from pathlib import Path

import msgspec
from lxml import etree

from wikinym.errors import WikinymError
from wikinym.files.reading import open_bytes
from wikinym.sources.dumps.files import DumpFiles
from wikinym.sources.dumps.names import are_of_one_run, run_of

_HEADER_BYTES = 1 << 16
_SLOW_TO_READ_BYTES = 50_000_000
_CANONICAL_NAMESPACES = {
    -2: "Media", -1: "Special", 0: "", 1: "Talk", 2: "User", 3: "User talk", 4: "Project", 5: "Project talk",
    6: "File", 7: "File talk", 8: "MediaWiki", 9: "MediaWiki talk", 10: "Template", 11: "Template talk",
    12: "Help", 13: "Help talk", 14: "Category", 15: "Category talk",
}  # fmt: skip
# The Wikipedias that links reach by two prefixes, mostly their subdomain and their language's code.
_SAME_WIKI = [
    ("als", "gsw"), ("bat-smg", "sgs"), ("be-tarask", "be-x-old"), ("eml", "egl"), ("fiu-vro", "vro"), ("no", "nb"),
    ("roa-rup", "rup"), ("simple", "en-simple"), ("zh-classical", "lzh"), ("zh-min-nan", "nan"), ("zh-yue", "yue"),
]  # fmt: skip
_WIKIPEDIA = re.compile(r"https?://(?P<subdomain>[a-z-]+)\.wikipedia\.org/")


class Site(msgspec.Struct, frozen=True):
    """A text field is empty where the dump does not say."""

    # The database name, such as "simplewiki", and the language of the text, such as "en".
    wiki: str = ""
    code: str = ""
    # What a title is appended to, such as "https://en.wikipedia.org/wiki/".
    base_url: str = ""
    # YYYY-MM-DD, from the file names.
    date: str = ""
    # Whether titles ignore the case of their first letter.
    first_letter: bool = True
    namespaces: dict[int, str] = msgspec.field(default_factory=_CANONICAL_NAMESPACES.copy)

    def own_prefixes(self) -> tuple[str, ...]:
        """The language prefixes of links that stay in this wiki. In simplewiki, "en:" leads to another."""
        prefix = language_code(self.wiki) if _WIKIPEDIA.match(self.base_url) else self.code
        return next((prefixes for prefixes in _SAME_WIKI if prefix in prefixes), (prefix,))


@cache
def language_code(wiki: str) -> str:
    """The prefix of links to a Wikipedia: "zh-yue" for "zh_yuewiki"."""
    return wiki.removesuffix("wiki").replace("_", "-")


def read_site(files: DumpFiles) -> Site:
    """Read the header of every part, and refuse parts that do not belong together."""
    sites, first_pages = {}, {}
    for path in files.xml:
        root = _parse_head(path)
        sites[path] = _read_header(path, root)
        first_pages[path] = root.findtext("{*}page/{*}id", ""), root.findtext("{*}page/{*}title", "")
    for field, difference in (("wiki", "wikis"), ("code", "languages"), ("date", "dates")):
        examples = {value: path for path, site in sites.items() if (value := getattr(site, field))}
        if len(examples) > 1:
            (first, first_path), (second, second_path), *_ = examples.items()
            raise WikinymError(
                f"{first_path} ({first}) and {second_path} ({second}) are dumps of different {difference}. "
                "Build from the files of one dump."
            )
    _refuse_same_start(first_pages)
    return max(sites.values(), key=lambda site: (bool(site.wiki), bool(site.code), bool(site.date)))


def _refuse_same_start(first_pages: dict[Path, tuple[str, str]]) -> None:
    """Spare the user the reading of two large dumps, after which their pages would show the same."""
    starters: dict[tuple[str, str], Path] = {}
    for path, page in first_pages.items():
        if page[1] and path.stat().st_size >= _SLOW_TO_READ_BYTES:
            other = starters.setdefault(page, path)
            if other != path and not are_of_one_run(other, path):
                raise WikinymError(
                    f"{other} and {path} start with the same page, {page[1]!r}, so they are two dumps of one wiki. "
                    "Build from one of them."
                )


def _read_header(path: Path, root: etree._Element) -> Site:
    header = root.find("{*}siteinfo")
    code = root.get("{http://www.w3.org/XML/1998/namespace}lang", "")
    date = run_of(path)[1]
    if header is None:
        return Site(code=code, date=date)
    wiki = header.findtext("{*}dbname", "").strip()
    main_page = header.findtext("{*}base", "").strip()
    if wikipedia := _WIKIPEDIA.match(main_page):
        subdomain = wikipedia["subdomain"]
        wiki, code = wiki or f"{subdomain.replace('-', '_')}wiki", code or subdomain
        base_url = f"https://{subdomain}.wikipedia.org/wiki/"
    else:
        base_url = re.sub(r"[^/=]*$", "", main_page)
    try:
        namespaces = {int(element.get("key", "")): element.text or "" for element in header.iter("{*}namespace")}
    except ValueError as error:
        raise WikinymError(f"{path} lists a namespace without a number.") from error
    first_letter = header.findtext("{*}case") != "case-sensitive"
    return Site(wiki, code, base_url, date, first_letter, _CANONICAL_NAMESPACES | namespaces)


def _parse_head(path: Path) -> etree._Element:
    """The root element, with the start of its content. A fault further on is left for the page reader to describe."""
    with open_bytes(path) as file:
        head = file.read(_HEADER_BYTES)
    root = etree.fromstring(head, etree.XMLParser(recover=True, resolve_entities=False)) if head.strip() else None
    if root is None or root.tag.rpartition("}")[2] != "mediawiki":
        raise WikinymError(
            f"{path} is not a MediaWiki XML dump: {'it does not start with <mediawiki>' if head else 'it is empty'}. "
            "Dumps may be plain, bz2, gz or xz."
        )
    return root
