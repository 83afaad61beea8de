"""The items of a Wikidata JSON dump that concern one wiki: those with a page there, and all classes."""

import codecs
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Generic, TypeVar

import msgspec
import pyarrow as pa

from wikinym.errors import WikinymError
from wikinym.files.reading import damaged, open_bytes
from wikinym.sources.chunks import read_chunks, whole_lines
from wikinym.sources.dumps.site import language_code
from wikinym.sources.line_search import lines_with
from wikinym.sources.ranges import TAIL_BYTES, can_split, read_range, read_tail, split

# Items, classes and parents are the numbers of their Q ids. The title is null for a class without a page.
SCHEMA = pa.schema(
    {
        "wikidata": pa.uint32(),
        "title": pa.string(),
        "classes": pa.list_(pa.uint32()),
        "parents": pa.list_(pa.uint32()),
        "gender": pa.string(),
        "freebase": pa.string(),
        "language_codes": pa.list_(pa.string()),
        "language_titles": pa.list_(pa.string()),
    }
)
SHARD_BYTES = 64 << 20
_BATCH_ROWS = 5_000
# Each as such, as trans and as cisgender.
_GENDERS = dict.fromkeys((6581097, 2449503, 15145778), "male") | dict.fromkeys((6581072, 1052281, 15145779), "female")
# Sites whose names end like a Wikipedia's.
_OTHER_PROJECTS = frozenset(
    f"{project}wiki"
    for project in (
        "abstract", "commons", "foundation", "incubator", "mediawiki", "meta", "outreach", "sources", "species",
        "wikidata", "wikifunctions", "wikimania",
    )
)  # fmt: skip

_Value = TypeVar("_Value")


class _ItemId(msgspec.Struct, gc=False):
    id: str = ""
    # Old dumps have only this, and some new ones only the other.
    number: int = msgspec.field(name="numeric-id", default=0)


class _DataValue(msgspec.Struct, Generic[_Value], gc=False):
    value: _Value


class _Snak(msgspec.Struct, Generic[_Value], gc=False):
    datavalue: _DataValue[_Value] | None = None


class _Statement(msgspec.Struct, Generic[_Value], gc=False):
    mainsnak: _Snak[_Value]
    rank: str = "normal"


class _Claims(msgspec.Struct, gc=False):
    instance_of: tuple[_Statement[_ItemId], ...] = msgspec.field(name="P31", default=())
    subclass_of: tuple[_Statement[_ItemId], ...] = msgspec.field(name="P279", default=())
    gender: tuple[_Statement[_ItemId], ...] = msgspec.field(name="P21", default=())
    freebase: tuple[_Statement[str], ...] = msgspec.field(name="P646", default=())


class _Sitelink(msgspec.Struct, gc=False):
    title: str


class _Entity(msgspec.Struct, gc=False):
    id: str
    # An empty map can be written as [].
    claims: _Claims | tuple[()] = ()
    sitelinks: dict[str, _Sitelink] | tuple[()] = ()


_Row = tuple[int, str | None, Sequence[int], Sequence[int], str | None, str | None, Sequence[str], Sequence[str]]
_NO_CLAIMS = _Claims()
_decode = msgspec.json.Decoder(_Entity).decode


class WikidataShard(msgspec.Struct, frozen=True):
    source: Path
    # None for the whole of a gz or xz file, which cannot be entered in the middle.
    byte_range: tuple[int, int] | None


def plan_wikidata(path: Path, shard_bytes: int = SHARD_BYTES) -> list[WikidataShard]:
    """Shards that any process can read. A foreign file is refused, and so is one whose end shows it to be cut short."""
    _check_start(path)
    if not can_split(path):
        return [WikidataShard(path, None)]
    _check_ending(path, read_tail(path))
    return [WikidataShard(path, byte_range) for byte_range in split(path, shard_bytes)]


def read_wikidata(shard: WikidataShard, wiki: str) -> Iterator[pa.RecordBatch]:
    """The items that link to `wiki` (such as "enwiki") or are a subclass of something, in SCHEMA."""
    path = shard.source
    chunks = read_range(path, *shard.byte_range, b"\n") if shard.byte_range else read_chunks(path)
    markers = (f'"{wiki}"'.encode(), b'"P279"')
    rows: list[_Row] = []
    text = b""
    for text in whole_lines(chunks, path):
        # Most items have no marker, and searching for one is far quicker than parsing.
        for line in lines_with(markers, text):
            try:
                row = _row(_decode(line.rstrip(b", \r")), wiki)
            except ValueError as error:
                raise WikinymError(
                    f"{path} has a line that is not a Wikidata entity ({error}): {line[:60].decode(errors='replace')}"
                ) from error
            if row:
                rows.append(row)
        if len(rows) >= _BATCH_ROWS:
            yield _batch(rows)
            rows = []
    if not shard.byte_range:
        _check_ending(path, text)
    if rows:
        yield _batch(rows)


def _row(entity: _Entity, wiki: str) -> _Row | None:
    claims = entity.claims or _NO_CLAIMS
    sitelinks = entity.sitelinks or {}
    own = sitelinks.pop(wiki, None)
    if not entity.id.startswith(("Q", "q")) or not (own or claims.subclass_of):
        return None
    number, parents = int(entity.id[1:]), _item_numbers(claims.subclass_of)
    if own is None:
        return number, None, (), parents, None, None, (), ()
    sites = [site for site in sitelinks if site.endswith("wiki") and site not in _OTHER_PROJECTS] if sitelinks else ()
    return (
        number,
        own.title,
        _item_numbers(claims.instance_of),
        parents,
        _gender(claims.gender) if claims.gender else None,
        next(iter(_best_values(claims.freebase)), None) if claims.freebase else None,
        sites and [language_code(site) for site in sites],
        sites and [sitelinks[site].title for site in sites],
    )


def _gender(statements: tuple[_Statement[_ItemId], ...]) -> str | None:
    genders = {_GENDERS.get(number, "other") for number in _item_numbers(statements)}
    return "other" if len(genders) > 1 else next(iter(genders), None)


def _item_numbers(statements: tuple[_Statement[_ItemId], ...]) -> Sequence[int]:
    return [item.number or int(item.id[1:]) for item in _best_values(statements)] if statements else ()


def _best_values(statements: tuple[_Statement[_Value], ...]) -> list[_Value]:
    """The values of the preferred statements, or if there are none, of those that are not deprecated."""
    rank = "preferred" if any(statement.rank == "preferred" for statement in statements) else "normal"
    return [data.value for statement in statements if statement.rank == rank and (data := statement.mainsnak.datavalue)]


def _batch(rows: list[_Row]) -> pa.RecordBatch:
    return pa.record_batch(list(zip(*rows, strict=True)), schema=SCHEMA)


def _first_lines(path: Path) -> list[bytes]:
    with open_bytes(path) as file:
        head = file.read(TAIL_BYTES).removeprefix(codecs.BOM_UTF8)
    return [line.strip() for line in head.splitlines() if line.strip()]


def _check_start(path: Path) -> None:
    lines = _first_lines(path)
    first = next((line for line in lines if line != b"["), b"")
    if not (first.startswith(b"{") and re.search(rb'"id":\s*"[A-Za-z]\d', first)):
        raise WikinymError(f"{path} is not a Wikidata JSON dump, which is UTF-8 and has one entity on each line.")


def _check_ending(path: Path, tail: bytes) -> None:
    """Lines without a marker are never parsed, so a cut inside one would otherwise pass unseen."""
    # A selection made with grep has no brackets, and may keep its commas.
    endings = (b"\n]",) if _first_lines(path)[0] == b"[" else (b"}", b"},")
    if not (b"\n" + tail.strip()).endswith(endings):
        raise damaged(path, "it stops in the middle of the entities")
