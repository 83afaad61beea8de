"""The ways in which files name an entity: titles, Wikidata and Freebase ids, and the IRIs made of them."""

import re
from typing import NamedTuple
from urllib.parse import quote, unquote

from wikinym.documents import Mention
from wikinym.formats.annotated import Namespace
from wikinym.formats.urls import article_url

UNKNOWN_PREFIX = "http://aksw.org/notInWiki/"
WIKIDATA_PREFIX = "http://www.wikidata.org/entity/"
FREEBASE_PREFIX = "http://rdf.freebase.com/ns/m."
_OWN_PREFIX = "urn:wikinym:entity:"
_UNKNOWN_WORDS = frozenset(["", "NIL", "<NIL>", "<NO_MAPPING>", "--NME--"])

_WIKIDATA = re.compile(r"(?:https?://(?:www\.)?wikidata\.org/(?:entity|wiki)/)?(Q[1-9]\d*)")
_FREEBASE = re.compile(r"(?:/m/|(?:https?://rdf\.freebase\.com/ns/)?m\.)(0[0-9a-z_]+)")
_WIKIPEDIA = re.compile(r"(?:https?:)?//([\w-]+)\.(?:m\.)?wikipedia\.org/wiki/([^#]+)(?:#.*)?")
_DBPEDIA = re.compile(r"https?://(?:([\w-]+)\.)?dbpedia\.org/(?:resource|page)/([^#]+)(?:#.*)?")
_WIKI_ID = re.compile(r"[a-z_]+wiki:(?:(\d+)|(.+))")
_SCHEME = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*://|urn:")
_NOT_IN_IRI = re.compile(r'[\x00-\x20\x7f-\x9f"<>\\^`{|}]')
_NOT_IN_DBPEDIA = re.compile(r'[\x00-\x1f\x7f-\x9f"#%<>?\[\\\]^`{|}]')


class Reference(NamedTuple):
    """What a string says of an entity. It says nothing if the entity is unknown."""

    title: str | None = None
    wikidata: str | None = None
    freebase: str | None = None
    page_id: int | None = None
    own_id: str | None = None
    wiki: str | None = None


_UNKNOWN = Reference()


def is_iri(text: str) -> bool:
    return _SCHEME.match(text) is not None and _NOT_IN_IRI.search(text) is None


def parse_reference(text: str) -> Reference:
    """Read an id, an IRI or a title. As in GERBIL, an IRI of any other site stands for an unknown entity."""
    if text in _UNKNOWN_WORDS:
        return _UNKNOWN
    if match := _WIKIDATA.fullmatch(text):
        return Reference(wikidata=match[1])
    if match := _FREEBASE.fullmatch(text):
        return Reference(freebase=f"/m/{match[1]}")
    if match := _WIKIPEDIA.fullmatch(text) or _DBPEDIA.fullmatch(text):
        return Reference(title=unquote(match[2]).replace("_", " "), wiki=match[1] or "en")
    if match := _WIKI_ID.fullmatch(text):
        return Reference(page_id=int(match[1])) if match[1] else Reference(title=match[2])
    if text.startswith(_OWN_PREFIX):
        return Reference(own_id=unquote(text.removeprefix(_OWN_PREFIX)))
    return _UNKNOWN if _SCHEME.match(text) else Reference(title=text.replace("_", " "))


def name_entity(mention: Mention, text: str) -> None:
    """Add to a mention what an id, an IRI or a title says of its entity."""
    reference = parse_reference(text)
    mention.title = mention.title or reference.title
    mention.wikidata = mention.wikidata or reference.wikidata
    mention.id = mention.id or reference.wikidata or reference.freebase or reference.own_id
    if reference.page_id is not None:
        mention.id = mention.id or text
    if reference.wiki:
        mention.url = mention.url or text


def wikipedia_iri(title: str, wiki: str) -> str:
    return article_url(f"https://{wiki}.wikipedia.org/wiki/", title)


def dbpedia_iri(title: str, wiki: str) -> str:
    host = "dbpedia.org" if wiki in ("en", "simple") else f"{wiki}.dbpedia.org"
    return f"http://{host}/resource/" + _NOT_IN_DBPEDIA.sub(_escape, title.replace(" ", "_"))


def entity_iri(mention: Mention, namespace: Namespace | None, wiki: str) -> str | None:
    """The mention's entity in `namespace`, or failing that in any other. None if the entity is unknown."""
    url = mention.url and _NOT_IN_IRI.sub(_escape, mention.url)
    has_address = bool(url and _SCHEME.match(url))
    if has_address and namespace is None:
        return url
    if not (mention.id or mention.title or mention.wikidata or url):
        return None
    by_id = parse_reference(mention.id or "")
    wikidata = mention.wikidata or by_id.wikidata
    by_number = {
        "wikidata": wikidata and WIKIDATA_PREFIX + quote(wikidata),
        "freebase": by_id.freebase and FREEBASE_PREFIX + by_id.freebase.removeprefix("/m/"),
    }
    if namespace in by_number and (iri := by_number[namespace] or (url if has_address else None)):
        return iri

    by_url = parse_reference(mention.url or "")
    title = mention.title or by_url.title or (by_id.wiki and by_id.title)
    is_public = url or wikidata or by_id.freebase or by_id.wiki or mention.id == title
    if mention.id and not is_public and not _WIKI_ID.fullmatch(mention.id):
        # An entity of the user's own has a title, but no page on any wiki.
        return mention.id if is_iri(mention.id) else _OWN_PREFIX + quote(mention.id, safe=":/")
    if has_address and not by_url.wiki:
        # The page is on some other site, so its title means nothing to Wikipedia or DBpedia.
        return url
    if title:
        iri = (dbpedia_iri if namespace == "dbpedia" else wikipedia_iri)(title, by_url.wiki or by_id.wiki or wiki)
        if is_iri(iri):
            return iri
    return (url if has_address else None) or by_number["wikidata"] or by_number["freebase"] or None


def _escape(match: re.Match[str]) -> str:
    return quote(match[0])
