"""The file of a user's model: a line of JSON that describes it, its packed parts, and a checksum of both."""

import zlib
from collections.abc import Sequence
from typing import Annotated

import msgspec

from wikinym.errors import WikinymError
from wikinym.files.locations import Location, display_name
from wikinym.files.reading import damaged, open_bytes
from wikinym.kb.store import KnowledgeBase
from wikinym.linking.taught.labeller import MOST_LABELS  # type: ignore[attr-defined]

# A model lacks weights for a feature that came later, and so runs as it did. Any other change needs a new number.
FORMAT = 1
LEXICON_WIDTH = 3
_START = b'{"wikinym_model":'
_MOST_BYTES = 1 << 30
_Unit = Annotated[float, msgspec.Meta(ge=1e-12, le=1e12)]


class Description(msgspec.Struct, kw_only=True):
    wikinym_model: int = FORMAT
    trained_by: str
    wiki: str
    language: str
    dump_date: str
    documents: int
    # How many mentions had each. Without any, the built-in types stay.
    labels: Annotated[dict[str, int], msgspec.Meta(max_length=MOST_LABELS)]
    # For each task, the cross-validated F1 of this model and of the built-in one.
    scores: dict[str, dict[str, float]] = {}

    @property
    def width(self) -> int:
        """A feature of the labeller has a weight for each label, and one for being no mention."""
        return len(self.labels) + 1


class Rows(msgspec.Struct):
    """Keys of 64 bits, and for each as many numbers of 16 bits."""

    keys: bytes = b""
    rows: bytes = b""


class EntityName(msgspec.Struct, array_like=True, frozen=True):
    id: str
    title: str

    def row_in(self, kb: KnowledgeBase) -> int | None:
        """An id outlasts a rename, and a title is left where a build has other ids."""
        row = kb.find_id(self.id)
        return kb.find_entity(self.title) if row is None else row


class Sense(msgspec.Struct, array_like=True):
    """How often the examples link a name, given by its key, to an entity."""

    name: Annotated[int, msgspec.Meta(ge=0)]
    # -1 in a model without labels.
    label: Annotated[int, msgspec.Meta(ge=-1, lt=MOST_LABELS)]
    entity: EntityName
    count: Annotated[int, msgspec.Meta(gt=0, lt=1 << 30)]


class Anchors(msgspec.Struct):
    """Each build learns its word classes and vectors anew. These samples of them say what the model's meant."""

    class_checksum: int | None = None
    # Words of the wiki, under the class that each had.
    words: dict[Annotated[int, msgspec.Meta(gt=0, lt=1 << 16)], list[str]] = {}
    vector_checksum: int | None = None
    entities: list[EntityName] = []
    vectors: bytes = b""
    # What one step counts in the product of an entity's vector and a context's: beside a mention, and of its topic.
    units: tuple[_Unit, _Unit] = (1, 1)


class Parts(msgspec.Struct):
    lower_case: bool
    lexicon: Rows
    bounds: Rows
    labels: Rows
    senses: list[Sense]
    anchors: Anchors


class Model(msgspec.Struct):
    description: Description
    parts: Parts
    # For messages.
    name: str = "The model"

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.description.labels)

    def encode(self) -> bytes:
        content = msgspec.json.encode(self.description) + b"\n" + zlib.compress(msgspec.msgpack.encode(self.parts))
        return content + zlib.crc32(content).to_bytes(4)


class _Version(msgspec.Struct):
    wikinym_model: int


def is_model(source: Location) -> bool:
    with open_bytes(source) as file:
        return file.read(len(_START)) == _START


def model_for_each(kbs: Sequence[Location], model: Location | None) -> list[Location | None]:
    """A model goes to the knowledge bases of its language. If there is none, all get it, and refuse it."""
    language = model and read_model(model).description.language
    chosen = [model if model and KnowledgeBase(kb).manifest.language == language else None for kb in kbs]
    return chosen if any(chosen) else [model] * len(kbs)


def read_model(source: Location) -> Model:
    name = display_name(source)
    with open_bytes(source) as file:
        if file.read(len(_START)) != _START:
            raise WikinymError(f"{name} is not a model. `wikinym train` makes one.")
        content = _START + file.read(_MOST_BYTES)
    head, _, packed = content[:-4].partition(b"\n")
    try:
        if msgspec.json.decode(head, type=_Version).wikinym_model > FORMAT:
            raise WikinymError(f"{name} was trained by a later version of wikinym. Upgrade wikinym.")
        if zlib.crc32(content[:-4]).to_bytes(4) != content[-4:]:
            raise damaged(name, "it does not match its checksum")
        description = msgspec.json.decode(head, type=Description)
        parts = msgspec.msgpack.decode(zlib.decompressobj().decompress(packed, _MOST_BYTES), type=Parts)
    except (msgspec.DecodeError, UnicodeDecodeError, zlib.error) as error:
        raise damaged(name, error) from error
    for rows, width in ((parts.lexicon, LEXICON_WIDTH), (parts.bounds, 4), (parts.labels, description.width)):
        if len(rows.keys) % 8 or 4 * len(rows.rows) != width * len(rows.keys):
            raise damaged(name, "a table has not one row for each key")
    return Model(description, parts, name)
