"""The stages of a build, in order."""

from collections.abc import Callable

from wikinym.building.build import Build
from wikinym.building.counting import count_usage
from wikinym.building.entities import make_entities
from wikinym.building.names import make_names
from wikinym.building.reading import read_dump

STAGES: dict[str, Callable[[Build], None]] = {
    "read": read_dump,
    "entities": make_entities,
    "names": make_names,
    "count": count_usage,
}
