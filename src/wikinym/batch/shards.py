"""Links each input file into an output of its own, so that a stopped run can be taken up again.

A hidden folder among the outputs keeps a receipt for each: what it was made from, and what it looked like then. A
receipt is an empty file whose name says all that, so one listing reads them all and data tools pass over them.
"""

import contextlib
import hashlib
import shutil
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import BinaryIO, NamedTuple

import msgspec

from wikinym.batch.job import OUTPUT_SUFFIXES, Job
from wikinym.batch.stream import Totals, chunks_of, link_stream
from wikinym.errors import WikinymError
from wikinym.files.atomic import SHARED_ATTEMPTS
from wikinym.files.inputs import INCOMPLETE, InputFile, version_of
from wikinym.files.locations import file_system, is_url, split_name
from wikinym.files.locks import locked
from wikinym.files.reading import open_bytes
from wikinym.files.writing import create, create_stored
from wikinym.runner import Runner
from wikinym.runner.progress import Progress

RECEIPTS = ".wikinym"
_INCOMPLETE_TEXT = b"wikinym link has not finished this folder. Run the same command again to go on.\n"
# Small files go to a worker together, up to about this much input.
_TASK_BYTES = 2**20
_BYTES_PER_FILE = 2**14
# A file below this size is not worth cutting up, however few files there are.
_SPLIT_BYTES = 2**21


class Shard(msgspec.Struct, frozen=True):
    source: InputFile
    output: str
    receipts: str
    # A digest of the output's name.
    key: str
    # A digest of the input's version, the settings, the knowledge base and this program's version.
    origin: str

    @property
    def rejects(self) -> str:
        return f"{self.receipts}/{self.key}.rejects"


class _Receipt(NamedTuple):
    key: str
    origin: str
    output_state: str
    documents: str
    rejected: str

    @property
    def name(self) -> str:
        return "-".join(self)


def plan_shards(job: Job, inputs: list[InputFile], folder: str) -> list[Shard]:
    if stream := next((source for source in inputs if source.size is None), None):
        raise WikinymError(f"{stream.name} is a stream, so it cannot go to an output folder. Give -o a file's name.")
    settings = msgspec.json.encode(job)
    suffix = OUTPUT_SUFFIXES[job.output.format] + job.output.compression
    return [
        Shard(
            source,
            f"{folder}/{name}{suffix}",
            f"{folder}/{RECEIPTS}",
            _digest(ascii(name + suffix).encode()),
            _digest(settings + ascii(source).encode()),
        )
        for source, name in zip(inputs, _output_stems(inputs), strict=True)
    ]


def link_shards(
    job: Job, shards: list[Shard], folder: str, rejects: BinaryIO | None, runner: Runner
) -> tuple[Totals, int]:
    """Make the outputs that are missing or out of date. Gives the totals of all, and how many were done before."""
    with _working_in(folder, shards):
        done = dict(_take_stock(shards, f"{folder}/{RECEIPTS}"))
        totals = done | dict(_link_all(job, [shard for shard in shards if shard not in done], runner))
        for shard in shards:
            if rejects and totals[shard].rejected:
                with open_bytes(shard.rejects) as file:
                    shutil.copyfileobj(file, rejects)
    return _sum(totals), len(done)


def _link_all(job: Job, shards: list[Shard], runner: Runner) -> Iterator[tuple[Shard, Totals]]:
    """A worker reads and writes whole files itself, but for those so large that the others would wait for it."""
    if not shards:
        return
    total = sum(shard.source.size or 0 for shard in shards)
    limit = max(_SPLIT_BYTES, total // (2 * runner.slots))
    small = [shard for shard in shards if (shard.source.size or 0) <= limit]
    for group in runner.map(partial(_link_group, job), _groups(small), "Linking files"):
        yield from group
    for shard in shards:
        if (shard.source.size or 0) > limit:
            with Progress(f"Linking {shard.source.name}", shown=runner.progress, unit="documents") as progress:
                yield shard, _link_shard(job, shard, runner, progress.advance)


def _groups(shards: list[Shard]) -> list[list[Shard]]:
    groups: list[list[Shard]] = []
    size = _TASK_BYTES
    for shard in shards:
        if size >= _TASK_BYTES:
            groups.append([])
            size = 0
        groups[-1].append(shard)
        size += (shard.source.size or 0) + _BYTES_PER_FILE
    return groups


def _link_group(job: Job, shards: list[Shard]) -> list[tuple[Shard, Totals]]:
    return [(shard, _link_shard(job, shard, Runner(workers=1))) for shard in shards]


def _link_shard(job: Job, shard: Shard, runner: Runner, advance: Callable[[int], None] | None = None) -> Totals:
    with contextlib.ExitStack() as files:
        output = files.enter_context(create_stored(shard.output, one_of_many=True))
        rejects = files.enter_context(create_stored(shard.rejects, one_of_many=True)) if job.keeps_going else None
        totals = link_stream(job, chunks_of([shard.source], job), output, rejects, runner, advance)
    receipt = _Receipt(shard.key, shard.origin, _output_state(shard), str(totals.documents), str(totals.rejected))
    system, path = file_system(shard.receipts)
    system.pipe_file(f"{path}/{receipt.name}", b"")
    return totals


def _take_stock(shards: list[Shard], receipts_folder: str) -> Iterator[tuple[Shard, Totals]]:
    """The shards that are done. Stale outputs are removed, so that a run that stops leaves no mix of old and new."""
    system, path = file_system(receipts_folder)
    names = {file.rpartition("/")[2] for file in system.find(path)}
    receipts = defaultdict(list)
    for name in names:
        if len(parts := name.split("-")) == len(_Receipt._fields):
            receipts[parts[0]].append(_Receipt(*parts))
    for shard in shards:
        for receipt in receipts[shard.key]:
            is_untouched = receipt.output_state == _output_state(shard)
            has_rejects = receipt.rejected == "0" or f"{shard.key}.rejects" in names
            if is_untouched and has_rejects and receipt.origin == shard.origin:
                yield shard, Totals(int(receipt.documents), int(receipt.rejected))
                continue
            if is_untouched:
                _remove(shard.output)
            _remove(f"{receipts_folder}/{receipt.name}")


def _output_state(shard: Shard) -> str:
    return _digest(str(version_of(shard.output)).encode())


@contextlib.contextmanager
def _working_in(folder: str, shards: list[Shard]) -> Iterator[None]:
    """Marks the folder as incomplete until the work succeeds, and keeps a second local run out of it."""
    with contextlib.ExitStack() as stack:
        if not is_url(folder):
            stack.enter_context(locked(Path(folder, RECEIPTS, "lock"), f"Another run is writing to {folder}."))
            for place in {f"{folder}/{RECEIPTS}", *(shard.output.rpartition("/")[0] for shard in shards)}:
                stack.callback(shutil.rmtree, f"{place}/{SHARED_ATTEMPTS}", ignore_errors=True)
        with create(f"{folder}/{INCOMPLETE}") as file:
            file.write(_INCOMPLETE_TEXT)
        system, path = file_system(f"{folder}/{RECEIPTS}")
        system.makedirs(path, exist_ok=True)
        yield
        _remove(f"{folder}/{INCOMPLETE}")


def _output_stems(inputs: list[InputFile]) -> list[str]:
    """Each input's name without its suffixes. Names that would clash keep their suffixes, and then their folders."""

    def choices(source: InputFile) -> list[str]:
        location = source.location.replace("\\", "/")
        path = source.relative or location.rpartition("/")[2]
        folder = location.rsplit("/", path.count("/") + 1)[0].rstrip("/").rpartition("/")[2].strip(".:")
        return [path[: path.rfind("/") + 1] + split_name(path)[0], path, f"{folder}/{path}".lstrip("/")]

    options = [choices(source) for source in inputs]
    # Some file systems do not tell case apart.
    uses = [Counter(names[level].casefold() for names in options) for level in range(3)]
    stems = [
        next((n for n, use in zip(names, uses, strict=True) if use[n.casefold()] == 1), names[2]) for names in options
    ]
    seen: dict[str, InputFile] = {}
    for stem, source in zip(stems, inputs, strict=True):
        if (other := seen.setdefault(stem, source)) is not source:
            raise WikinymError(f"{other.name} and {source.name} would have the same output. Link them separately.")
    return stems


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def _remove(location: str) -> None:
    system, path = file_system(location)
    system.rm_file(path)


def _sum(totals: dict[Shard, Totals]) -> Totals:
    return Totals(sum(part.documents for part in totals.values()), sum(part.rejected for part in totals.values()))
