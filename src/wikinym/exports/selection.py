"""Which rows a user wants of an export."""

from collections.abc import Iterable
from typing import Self

import msgspec
import numpy as np
import numpy.typing as npt

from wikinym.documents import ENTITY_TYPES
from wikinym.errors import WikinymError
from wikinym.kb.entities import NAME_GRADE, TYPE_NAMES
from wikinym.kb.entity_columns import Rows
from wikinym.kb.store import KnowledgeBase


class Selection(msgspec.Struct, frozen=True):
    # Values of the arrays `entity_type` and `entity_fine_type`. If both are empty, any entity will do.
    types: tuple[int, ...]
    fine_types: tuple[int, ...]
    names_only: bool
    languages: tuple[str, ...]
    min_count: int

    @classmethod
    def of(
        cls, kb: KnowledgeBase, types: Iterable[str], names_only: bool, languages: Iterable[str], min_count: int
    ) -> Self:
        fine_names = kb.strings("fine_types")
        coarse, fine = [], []
        for name in _items(types):
            if name.upper() in ENTITY_TYPES:
                coarse.append(TYPE_NAMES.index(name.upper()))
            elif rows := [row for row in range(len(fine_names)) if fine_names[row].casefold() == name.casefold()]:
                fine += rows
            else:
                raise WikinymError(
                    f"{kb.folder} has no type {name!r}. Choose from {', '.join(ENTITY_TYPES)}, or name a fine type."
                )
        return cls(tuple(coarse), tuple(fine), names_only, tuple(map(str.lower, _items(languages))), min_count)

    def keeps(self, kb: KnowledgeBase, entities: Rows) -> npt.NDArray[np.bool_]:
        """Whether each entity is wanted. A row of -1 is no entity."""

        def values(name: str) -> Rows:
            return np.asarray(kb.array(f"entity_{name}"))[entities]

        kept = entities >= 0
        if self.names_only:
            kept &= values("is_name") >= NAME_GRADE
        if self.types or self.fine_types:
            kept &= np.isin(values("type"), self.types) | np.isin(values("fine_type"), self.fine_types)
        return kept

    @property
    def is_of_all_entities(self) -> bool:
        return not (self.types or self.fine_types or self.names_only)


def _items(values: Iterable[str]) -> list[str]:
    """Takes "PER,ORG" as well as ["PER", "ORG"]."""
    joined = values if isinstance(values, str) else ",".join(values)
    return [item.strip() for item in joined.split(",") if item.strip()]
