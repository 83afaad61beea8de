"""Stored models. Each describes itself, so it goes on running when later versions learn other features."""

import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import msgspec

from wikinym.errors import WikinymError
from wikinym.kb.arrays import array_path, damaged
from wikinym.kb.layout import LARGEST_WEIGHT
from wikinym.kb.store import KnowledgeBase

if TYPE_CHECKING:
    from wikinym.kb.writing import Array

# A model of format 1 has no description of its own. This file has them.
_FORMAT_1 = Path(__file__).with_name("format_1_models.toml")
_Length = Annotated[int, msgspec.Meta(ge=-1, lt=1 << 32)]
_Setting = Annotated[float, msgspec.Meta(ge=-LARGEST_WEIGHT, le=LARGEST_WEIGHT)]


class Description(msgspec.Struct, frozen=True):
    """Stored as JSON in the array `NAME_description`. Each of the model's own arrays is `NAME_PART`."""

    features: list[str]
    # By part. One length may be -1, for whatever the array has.
    shapes: dict[str, Annotated[list[_Length], msgspec.Meta(min_length=1, max_length=8)]]
    settings: dict[str, _Setting] = {}


class StoredModel:
    def __init__(self, kb: KnowledgeBase, name: str, description: Description) -> None:
        self._kb, self._name, self._shapes = kb, name, description.shapes
        self.features, self._settings = description.features, description.settings

    def has(self, part: str) -> bool:
        return part in self._shapes

    def array(self, part: str, typecode: str, *lengths: int | None) -> "memoryview[Any]":
        """The flat values, if they have this type code and shape. None stands for any length."""
        name = f"{self._name}_{part}"
        if not (self.has(part) and self._kb.has(name)):
            raise self.damaged(part, "is missing")
        values, shape = self._kb.array(name), self.shape(part)
        fits = len(shape) == len(lengths) and all(want in (None, has) for want, has in zip(lengths, shape, strict=True))
        if not fits or values.format != typecode or len(values) != math.prod(shape):
            raise self.damaged(part, f"does not have the shape that the model '{self._name}' needs")
        return values

    def shape(self, part: str) -> list[int]:
        if not self.has(part):
            raise self.damaged(part, "is missing")
        shape = self._shapes[part]
        rest = max(1, math.prod(length for length in shape if length >= 0))
        return [length if length >= 0 else len(self._kb.array(f"{self._name}_{part}")) // rest for length in shape]

    def setting(self, name: str, default: float | None = None) -> float:
        value = self._settings.get(name, default)
        if value is None:
            raise self.damaged("description", f"lacks the setting '{name}'")
        return value

    def numbers(self, known: Sequence[str]) -> list[int]:
        """The place of each of the model's features among those that this version can compute."""
        if unknown := set(self.features) - set(known):
            raise self.lacking(min(unknown))
        return [known.index(feature) for feature in self.features]

    def lacking(self, feature: str) -> WikinymError:
        return WikinymError(
            f"The model '{self._name}' of {self._kb.folder} uses the feature '{feature}', which this version lacks. "
            "Upgrade wikinym."
        )

    def damaged(self, part: str, fault: str) -> WikinymError:
        return damaged(array_path(self._kb.folder, f"{self._name}_{part}"), fault)


def open_model(kb: KnowledgeBase, name: str) -> StoredModel | None:
    """None if the knowledge base has no such model, as when its wiki is too small to train one."""
    if kb.has(f"{name}_description"):
        try:
            return StoredModel(kb, name, msgspec.json.decode(kb.array(f"{name}_description"), type=Description))
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise damaged(array_path(kb.folder, f"{name}_description"), f"cannot be read ({error})") from error
    if not any(array.startswith(f"{name}_") for array in kb.manifest.arrays):
        return None
    described = msgspec.toml.decode(_FORMAT_1.read_bytes(), type=dict[str, Description])
    if kb.manifest.wikinym_format > 1 or name not in described:
        raise damaged(array_path(kb.folder, f"{name}_description"), "is missing")
    return StoredModel(kb, name, described[name])


def forget_models(folder: Path) -> None:
    """For training that starts over. Its later models must not feed its earlier ones, or the result would differ."""
    pattern = array_path(folder, "*_description")
    for path in list(pattern.parent.glob(pattern.name)):
        path.unlink()


def write_model(
    folder: Path,
    name: str,
    features: Iterable[str],
    arrays: "Mapping[str, Array]",
    settings: Mapping[str, float] | None = None,
) -> None:
    """The description comes last, so that a model is there only once it is whole."""
    import numpy as np

    from wikinym.kb.writing import write_array

    for part, values in arrays.items():
        write_array(folder, f"{name}_{part}", values)
    shapes = {part: list(values.shape) for part, values in arrays.items()}
    description = Description(list(features), shapes, {key: float(value) for key, value in (settings or {}).items()})
    write_array(folder, f"{name}_description", np.frombuffer(msgspec.json.encode(description), np.uint8))
