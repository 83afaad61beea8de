"""Telling whether two mentions name one entity, and giving a mention another kind of id."""

from bisect import bisect_left
from functools import cached_property, lru_cache
from typing import Any, Literal

from wikinym.documents import Mention
from wikinym.formats.annotated import DEFAULT_WIKI, parts_of
from wikinym.formats.iris import Reference, dbpedia_iri, parse_reference, wikipedia_iri
from wikinym.kb.entities import EntityTable, Identity
from wikinym.kb.store import KnowledgeBase
from wikinym.languages import Language, load_language
from wikinym.wikitext.titles import normalise_title

IdScheme = Literal["title", "wikidata", "freebase", "dbpedia", "wikipedia", "wikinym"]
_Names = tuple[str | None, str | None, str | None, str | None]
# A file of any size is converted in bounded memory.
_REMEMBERED_ENTITIES = 2**17


class Identities:
    """Without a knowledge base, entities are equal only if the files give them a title or an id in common."""

    def __init__(self, kb: KnowledgeBase | None = None, language: Language | None = None) -> None:
        self.kb = kb
        self._language = language or (kb.language if kb else load_language(DEFAULT_WIKI))
        self._entities = _Entities(kb) if kb else None
        self._resolve = lru_cache(_REMEMBERED_ENTITIES)(self._resolve_anew)
        self._ids = lru_cache(_REMEMBERED_ENTITIES)(self._ids_anew)
        self._current = lru_cache(_REMEMBERED_ENTITIES)(self._current_anew)

    def keys(self, mention: Mention) -> frozenset[str]:
        """Every id of a mention's entity, such as "title:Paris" and "wikidata:Q90". An unknown entity has none."""
        return self._resolve(_names(mention))[1]

    def row(self, mention: Mention) -> int | None:
        """The mention's entity in the knowledge base."""
        return self._resolve(_names(mention))[0]

    def _resolve_anew(self, names: _Names) -> tuple[int | None, frozenset[str]]:
        references = self._references(*names)
        rows = (self._entities.find(reference) for reference in references) if self._entities else ()
        row = next((row for row in rows if row is not None), None)
        keys = {
            f"{kind}:{value}"
            for reference in references
            for kind, value in zip(Reference._fields, reference, strict=True)
            if value is not None and kind != "wiki"
        }
        return row, frozenset(keys if row is None else {*keys, f"row:{row}"})

    def _references(self, title: str | None, wikidata: str | None, id: str | None, url: str | None) -> list[Reference]:
        """The most reliable first. That is a Wikidata id, and last is a page id, which may be another wiki's."""
        references = [parse_reference(name) for name in (wikidata, id, url, title) if name]
        if title and references[-1].wikidata:
            references.append(Reference(title=title))  # an article may be called "Q1"
        if title and id and references[bool(wikidata)].title == id.replace("_", " ") != title.replace("_", " "):
            # Beside a title, a bare id is that of a user's own entity.
            references[bool(wikidata)] = Reference(own_id=id)
        return sorted(map(self._normalised, references), key=lambda reference: reference.page_id is not None)

    def _normalised(self, reference: Reference) -> Reference:
        if reference.title and (title := normalise_title(reference.title, self._language)) != reference.title:
            return reference._replace(title=title or None)
        return reference

    def convert(self, mention: Mention, scheme: IdScheme) -> int:
        """Give a mention and its parts ids of this scheme. Those that have none stay as they are, and are counted."""
        unconverted = sum(self.convert(part, scheme) for part in parts_of(mention))
        if scheme == "wikinym":
            return unconverted + self._refresh(mention)
        ids = self._ids(_names(mention), scheme)
        if scheme not in ids or "own_id" in ids:
            return unconverted + bool(ids)
        mention.id, mention.title, mention.wikidata = ids[scheme], ids.get("title"), ids.get("wikidata")
        mention.url = mention.url or ids.get("wikipedia")
        return unconverted

    def _refresh(self, mention: Mention) -> bool:
        """Name the entity as the linker would today. True if the knowledge base does not have it."""
        names = _names(mention)
        keys = self._resolve(names)[1]
        is_own = any(key.startswith("own_id:") for key in keys)
        # An own entity's title says nothing of the wiki, unless the list tied it to an article.
        if not keys or (is_own and not mention.url):
            return False
        if (current := self._current(names)) is None:
            return True
        mention.title, mention.wikidata, mention.url = current.title, current.wikidata, current.url
        mention.id = mention.id if is_own else current.id
        return False

    def _current_anew(self, names: _Names) -> Identity | None:
        """The id goes before the title: once a page has been moved, its old title may be another article's."""
        assert self.kb
        assert self._entities
        _, _, id, _ = names
        row = self.kb.find_id(id) if id else None
        row = self._resolve(names)[0] if row is None else row
        return None if row is None else self._entities.table.identity(row)

    def _ids_anew(self, names: _Names, scheme: IdScheme) -> dict[str, str]:
        """The entity's ids by their kind, with that of this scheme if it has one."""
        row, keys = self._resolve(names)
        ids = dict(key.split(":", 1) for key in sorted(keys))
        if self._entities and row is not None:
            ids |= self._entities.ids(row, with_freebase=scheme == "freebase")
        if title := ids.get("title"):
            *_, url = names
            wiki = (parse_reference(url or "").wiki if row is None else None) or self._language.code or DEFAULT_WIKI
            ids |= {"dbpedia": dbpedia_iri(title, wiki), "wikipedia": wikipedia_iri(title, wiki)}
        return ids


def _names(mention: Mention) -> _Names:
    return mention.title, mention.wikidata, mention.id, mention.url


class _Entities:
    """Rows by each kind of id. The index of Freebase ids is made when the first is asked for."""

    def __init__(self, kb: KnowledgeBase) -> None:
        self._kb = kb

    def find(self, reference: Reference) -> int | None:
        if reference.title:
            return self._kb.find_entity(reference.title)
        if reference.wikidata:
            return self._kb.find_wikidata(reference.wikidata)
        if reference.page_id:
            return self._kb.find_page_id(reference.page_id)
        if reference.freebase:
            return self._find_freebase(reference.freebase)
        return None

    def ids(self, row: int, *, with_freebase: bool) -> dict[str, str]:
        ids = {"title": self._kb.titles[row]}
        if number := self._kb.array("entity_wikidata")[row]:
            ids["wikidata"] = f"Q{number}"
        if with_freebase and (freebase := self._freebase_ids[row]):
            ids["freebase"] = freebase
        return ids

    def _find_freebase(self, freebase: str) -> int | None:
        ids, rows = self._by_freebase
        place = bisect_left(ids, freebase, key=lambda scalar: scalar.as_py())
        return rows[place].as_py() if place < len(ids) and ids[place].as_py() == freebase else None

    @cached_property
    def table(self) -> EntityTable:
        return EntityTable(self._kb)

    @cached_property
    def _freebase_ids(self) -> Any:
        self._kb.require_full("Freebase ids")
        return self._kb.strings("wiki_freebase")

    @cached_property
    def _by_freebase(self) -> Any:
        """Arrow columns of the ids in order, and of their entities."""
        import pyarrow.compute as pc
        import pyarrow.parquet as pq

        table = pq.read_table(self._kb.table("ids"), columns=["freebase", "entity"])
        return table.filter(pc.field("freebase").is_valid()).sort_by("freebase").columns
