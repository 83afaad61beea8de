"""What one server holds: its knowledge bases by name, and its settings."""

from collections.abc import Sequence

import msgspec

from wikinym.documents import Mention
from wikinym.errors import WikinymError
from wikinym.files.locations import Location
from wikinym.formats.annotated import Namespace, WriteOptions
from wikinym.kb.entities import EntityTable
from wikinym.linking.allowed import find_reference
from wikinym.linking.linker import Linker, load
from wikinym.linking.several import Linkers, by_name
from wikinym.linking.taught.model import model_for_each
from wikinym.serving.limits import Limits

# In place of a name: the knowledge base is chosen for each text.
AUTO = "auto"
_IDENTITY_FIELDS = ("id", "title", "type", "fine_type", "wikidata", "url")


class Served:
    """A knowledge base under its name. Only its mapped index is read, so a rebuild of its folder changes no answer."""

    def __init__(self, name: str, linker: Linker) -> None:
        self.name = name
        self.linker = linker
        self.kb = linker.kb
        self._entities = linker.own or EntityTable(linker.kb)

    def __reduce__(self) -> tuple[type["Served"], tuple[str, Linker]]:
        return Served, (self.name, self.linker)

    def write_options(self, namespace: Namespace | None) -> WriteOptions:
        return WriteOptions(namespace, self.kb.language)

    def find(self, reference: str) -> int | None:
        return find_reference(self.kb, self.linker.own, reference)

    def is_in_wiki(self, entity: int) -> bool:
        return entity < self.kb.entity_count

    def links(self, entity: int) -> int:
        return self.kb.array("entity_links")[entity] if self.is_in_wiki(entity) else 0

    def as_mention(self, entity: int) -> Mention:
        """An empty span with the fields that every mention of the entity has."""
        identity = self._entities.identity(entity)
        return Mention(0, 0, **{name: getattr(identity, name) for name in _IDENTITY_FIELDS})


class Service(msgspec.Struct, frozen=True):
    """`host_names` are the names that a request's Host header may give, and None allows any.

    `origins` are the other sites whose pages may call the server.
    """

    served: dict[str, Served]
    chooser: Linkers
    limits: Limits
    host_names: frozenset[str] | None
    origins: frozenset[str]

    def choose(self, name: str | None) -> Served:
        if name is None or name == AUTO:
            return next(iter(self.served.values()))
        if name not in self.served:
            raise WikinymError(f"There is no knowledge base {name!r}. This server has {', '.join(self.served)}.")
        return self.served[name]


def open_all(
    paths: Sequence[Location], entities: str | None, dictionary_only: bool, model: str | None = None
) -> dict[str, Served]:
    """Each is named by its language, or by its folder if another has the same language."""
    pairs = zip(paths, model_for_each(paths, model), strict=True)
    linkers = [load(path, entities=entities, model=own, dictionary_only=dictionary_only) for path, own in pairs]
    return {name: Served(name, linker) for name, linker in by_name(paths, linkers).items()}
