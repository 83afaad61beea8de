"""A folder with one output for each input. It is filled file by file, and may hold other people's files too.

A hidden folder among the outputs keeps a receipt for each: what it was made from, and what it looked like then. A
receipt is an empty file whose name says all that, so one listing reads them all and data tools pass over them. No
file without a receipt is touched, and an output that is to replace another waits there until the whole run is done.
"""

import contextlib
import errno
import hashlib
import io
import os
import shutil
import tempfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, cast

import msgspec

from wikinym.errors import WikinymError
from wikinym.files.atomic import SHARED_ATTEMPTS, atomic, copy_access, keep_private
from wikinym.files.guard import name_key
from wikinym.files.inputs import INCOMPLETE, InputFile, version_of
from wikinym.files.locations import file_system, is_url
from wikinym.files.locks import locked
from wikinym.files.reading import open_bytes
from wikinym.files.writing import create, create_stored

RECEIPTS = ".wikinym"
_INCOMPLETE_TEXT = b"wikinym link has not finished this folder. Run the same command again to go on.\n"
_BLOCK_BYTES = 2**20


class Receipt(NamedTuple):
    # A digest of the output's name.
    key: str
    # A digest of the input's version and of the settings.
    origin: str
    # A digest of the output's size and time stamps. It is empty until the output is in its place.
    stamp: str
    documents: str
    rejected: str
    # A digest of the input's place and the output's format. Version 0.1.0 wrote neither this nor the checksum.
    owner: str = ""
    checksum: str = ""

    @property
    def name(self) -> str:
        return "-".join(self).rstrip("-")


class Shard(msgspec.Struct):
    """One input and its output. A worker gets this to write it."""

    source: InputFile
    folder: str
    name: str
    key: str
    origin: str
    owner: str
    # Whether it replaces an earlier output, and so waits for the end of the run.
    waits: bool = False
    # Set once it is written.
    receipt: Receipt | None = None

    @property
    def output(self) -> str:
        return f"{self.folder}/{self.name}"

    @property
    def waiting_place(self) -> str:
        return f"{self.folder}/{RECEIPTS}/{self.key}.{self.origin}.waiting"

    @property
    def rejects(self) -> str:
        return f"{self.folder}/{RECEIPTS}/{self.key}.{self.origin}.rejects"

    def write(self, fill: Callable[[BinaryIO, BinaryIO], tuple[int, int]]) -> Receipt:
        """`fill` writes the output and the rejects, and returns how many documents went to each."""
        place = self.waiting_place if self.waits else self.output
        with create_stored(place, one_of_many=True) as file, tempfile.SpooledTemporaryFile(_BLOCK_BYTES) as rejects:
            output = _Checksummed(file)
            documents, rejected = fill(cast(BinaryIO, output), cast(BinaryIO, rejects))
            if rejected:
                rejects.seek(0)
                with create_stored(self.rejects, one_of_many=True) as kept:
                    shutil.copyfileobj(rejects, kept)
            # First the receipt, so that a run that is killed here leaves no output that looks like a stranger's.
            receipt = Receipt(self.key, self.origin, "", str(documents), str(rejected), self.owner, output.checksum)
            system, path = file_system(f"{self.folder}/{RECEIPTS}/{receipt.name}")
            system.pipe_file(path, b"")
        return receipt if self.waits else self.stamped(receipt)

    def stamped(self, receipt: Receipt) -> Receipt:
        new = receipt._replace(stamp=_stamp(self.output))
        if new != receipt:
            _move(f"{self.folder}/{RECEIPTS}/{receipt.name}", f"{self.folder}/{RECEIPTS}/{new.name}")
        return new


def plan(inputs: Sequence[InputFile], names: Sequence[str], folder: str, format: str, settings: bytes) -> list[Shard]:
    """`settings` is everything but the input that decides an output."""
    place_of = cache(partial(_place, folder))
    shards = []
    for source, name in zip(inputs, names, strict=True):
        parent, file = os.path.split(source.location)
        owner = _digest(ascii((place_of(parent), name_key(file), format)).encode(), 16)
        shards.append(Shard(source, folder, name, _key(name), _digest(settings + ascii(source).encode(), 16), owner))
    return shards


class OutputFolder:
    """Use it in this order: `claimed`, `take_stock`, `begin`, write the shards without a receipt, `publish`."""

    def __init__(self, location: str, shards: Sequence[Shard]) -> None:
        self.location, self.shards = location, shards
        self._hidden = f"{location}/{RECEIPTS}"
        self._receipts: defaultdict[str, list[Receipt]] = defaultdict(list)
        # The keys of earlier outputs of these inputs, which now get other names.
        self._renamed: set[str] = set()

    @contextlib.contextmanager
    def claimed(self) -> Iterator[None]:
        """Keep a second run out of a local folder. A run that is refused leaves no trace in it."""
        if is_url(self.location):
            yield
            return
        hidden = Path(self._hidden)
        with contextlib.ExitStack() as stack:
            is_new = not hidden.exists()
            hidden.mkdir(parents=True, exist_ok=True)
            after_unlocking = stack.enter_context(contextlib.ExitStack())
            stack.enter_context(locked(hidden / "lock", f"Another run is writing to {self.location}."))
            for place in {self._hidden, *(shard.output.rpartition("/")[0] for shard in self.shards)}:
                stack.callback(shutil.rmtree, f"{place}/{SHARED_ATTEMPTS}", ignore_errors=True)
            try:
                yield
            except WikinymError:
                if is_new and not Path(self.location, INCOMPLETE).exists():
                    after_unlocking.callback(shutil.rmtree, hidden, ignore_errors=True)
                raise

    def take_stock(self, allows_rejects: bool) -> list[str]:
        """Give each shard that is done its receipt, and refuse a name that is taken. Return what will be removed."""
        names = self._hidden_names()
        for name in names:
            if len(parts := name.split("-")) in (5, len(Receipt._fields)):
                self._receipts[parts[0]].append(Receipt(*parts))
        owners = {shard.owner for shard in self.shards}
        holders = {key: {each.owner for each in _of_the_file(receipts)} for key, receipts in self._receipts.items()}
        self._renamed = {key for key in holders if holders[key] <= owners} - {shard.key for shard in self.shards}
        moving = {owner for key in self._renamed for owner in holders[key]}
        for shard in self.shards:
            exists = self._exists(shard)
            if exists:
                self._require_own(shard, owners)
            else:
                self._forget_the_deleted(shard)
            shard.waits = exists or shard.owner in moving
            for receipt in self._receipts[shard.key]:
                has_rejects = receipt.rejected == "0" or (allows_rejects and _base_name(shard.rejects) in names)
                if receipt.origin != shard.origin or not has_rejects:
                    continue
                if not receipt.stamp and _base_name(shard.waiting_place) in names:
                    shard.receipt, shard.waits = receipt, True
                    break
                if exists and _is_as_written(shard.output, [receipt]):
                    shard.receipt, shard.waits = shard.stamped(receipt), False
                    break
        return [self._outputs[key] for key in self._renamed if key in self._outputs]

    def begin(self) -> None:
        """Mark the folder as incomplete."""
        with create(f"{self.location}/{INCOMPLETE}") as file:
            file.write(_INCOMPLETE_TEXT)
        system, path = file_system(self._hidden)
        system.makedirs(path, exist_ok=True)
        if not is_url(self.location):
            for shard in self.shards:
                if shard.waits:
                    keep_private(Path(self._hidden), Path(shard.output))

    def copy_rejects(self, rejects: BinaryIO) -> None:
        for shard in self.shards:
            if shard.receipt and int(shard.receipt.rejected):
                with open_bytes(shard.rejects) as file:
                    shutil.copyfileobj(file, rejects)

    def publish(self) -> list[str]:
        """Put the waiting outputs in their places. Return where earlier ones went that had been edited since."""
        edited = []
        earlier = {r.owner: self._outputs.get(key) for key in self._renamed for r in self._receipts[key]}
        for shard in self.shards:
            if shard.waits and shard.receipt:
                exists = version_of(shard.output) is not None
                if (old := shard.output if exists else earlier.get(shard.owner)) and not is_url(old):
                    copy_access(Path(old), Path(shard.waiting_place))
                if exists and not _is_as_written(shard.output, [*self._receipts[shard.key], shard.receipt]):
                    edited.append(self._set_aside(shard.output))
                _move(shard.waiting_place, shard.output)
                shard.receipt = shard.stamped(shard.receipt)
        for key in self._renamed:
            if (output := self._outputs.get(key)) and _is_as_written(output, self._receipts[key]):
                _remove(output)
            elif output and any(receipt.stamp for receipt in self._receipts[key]):
                edited.append(self._set_aside(output))
        self._forget_the_replaced()
        _remove(f"{self.location}/{INCOMPLETE}")
        return edited

    def _require_own(self, shard: Shard, owners: set[str]) -> None:
        receipts = self._receipts[shard.key]
        if not receipts or (not is_url(self.location) and Path(shard.output).is_dir()):
            raise WikinymError(
                f"{shard.output} was not written by wikinym into this folder, so the output of {shard.source.name} "
                "does not replace it. Move it, or choose another folder."
            )
        if any(receipt.owner and receipt.owner not in owners for receipt in _of_the_file(receipts)):
            raise WikinymError(
                f"{shard.output} is the output of another input than {shard.source.name}. "
                "Link both in one command, choose another folder, or delete it."
            )

    def _forget_the_deleted(self, shard: Shard) -> None:
        """The name of an output that the user has deleted is free again."""
        for receipt in [receipt for receipt in self._receipts[shard.key] if receipt.stamp]:
            self._receipts[shard.key].remove(receipt)
            _remove(f"{self._hidden}/{receipt.name}")

    def _forget_the_replaced(self) -> None:
        keys = self._renamed | {shard.key for shard in self.shards}
        current = {shard.receipt.name for shard in self.shards if shard.receipt}
        current |= {_base_name(shard.rejects) for shard in self.shards}
        for name in self._hidden_names() - current:
            if name.replace(".", "-").partition("-")[0] in keys:
                _remove(f"{self._hidden}/{name}")

    def _set_aside(self, output: str) -> str:
        place = f"{self._hidden}/edited/{os.urandom(4).hex()}/{_base_name(output)[:200]}.edited"
        _move(output, place)
        return place

    def _hidden_names(self) -> set[str]:
        system, path = file_system(self._hidden)
        system.invalidate_cache(path)
        return {_base_name(file) for file in system.find(path, maxdepth=1)}

    def _exists(self, shard: Shard) -> bool:
        """One listing of a remote folder is faster than a request for each file."""
        return shard.key in self._outputs if is_url(self.location) else os.path.lexists(shard.output)

    @cached_property
    def _outputs(self) -> dict[str, str]:
        """Every file that the folder had before this run, by its key."""
        if is_url(self.location):
            system, path = file_system(self.location)
            names = [file.removeprefix(path).lstrip("/") for file in system.find(path)]
        else:
            names = [file.relative_to(self.location).as_posix() for file in Path(self.location).rglob("*")]
        return {_key(name): f"{self.location}/{name}" for name in names}


class _Checksummed(io.RawIOBase):
    def __init__(self, file: BinaryIO | None = None) -> None:
        self._file, self._sum = file, 0

    @property
    def checksum(self) -> str:
        return f"{self._sum:08x}"

    def write(self, data: Any) -> int:
        self._sum = zlib.crc32(data, self._sum)
        return self._file.write(data) if self._file else len(data)


def _of_the_file(receipts: list[Receipt]) -> list[Receipt]:
    """Of the receipts for one name, those that are not left from a run that failed."""
    return [receipt for receipt in receipts if receipt.stamp] or receipts


def _is_as_written(output: str, receipts: Sequence[Receipt]) -> bool:
    """Copying a file or changing its mode changes its stamp, and then its content decides."""
    if _stamp(output) in (receipt.stamp for receipt in receipts):
        return True
    system, path = file_system(output)
    content = _Checksummed()
    with contextlib.suppress(FileNotFoundError), system.open(path, "rb") as file:
        shutil.copyfileobj(file, content, _BLOCK_BYTES)
        return content.checksum in (receipt.checksum for receipt in receipts)
    return False


def _place(folder: str, source: str) -> str:
    """An input's folder, as seen from the output folder, so that a project may be moved with both."""
    if is_url(source):
        return source
    path = Path(source).resolve()
    if not is_url(folder):
        with contextlib.suppress(ValueError):  # on Windows, another drive
            path = Path(os.path.relpath(path, Path(folder).resolve()))
    return name_key(path.as_posix())


def _key(name: str) -> str:
    return _digest(ascii(name).encode())


def _stamp(location: str) -> str:
    return _digest(str(version_of(location)).encode())


def _digest(data: bytes, length: int = 32) -> str:
    return hashlib.sha256(data).hexdigest()[:length]


def _base_name(location: str) -> str:
    return location.rpartition("/")[2]


def _move(source: str, target: str) -> None:
    if is_url(target):
        system, path = file_system(target)
        system.makedirs(path.rpartition("/")[0], exist_ok=True)
        # `mv` would take the brackets of a name for a pattern.
        system.cp_file(file_system(source)[1], path)
        _remove(source)
    else:
        Path(target).parent.mkdir(parents=True, exist_ok=True)
        try:
            Path(source).replace(target)
        except OSError as error:
            if error.errno != errno.EXDEV:
                raise
            with atomic(target) as temporary:  # a subfolder is on another disk
                shutil.move(source, temporary)


def _remove(location: str) -> None:
    system, path = file_system(location)
    system.rm_file(path)
