"""Links each input file into an output of its own, so that a stopped run can be taken up again."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import BinaryIO

import msgspec

from wikinym.batch.job import Job
from wikinym.batch.stream import Totals, chunks_of, link_stream
from wikinym.errors import WikinymError
from wikinym.files.guard import name_key
from wikinym.files.inputs import InputFile
from wikinym.files.locations import split_name
from wikinym.files.receipts import Receipt, Shard, plan
from wikinym.runner import Runner
from wikinym.runner.progress import Progress

# Small files go to a worker together, up to about this much input.
_TASK_BYTES = 2**20
_BYTES_PER_FILE = 2**14
# A file below this size is not worth cutting up, however few files there are.
_SPLIT_BYTES = 2**21


def plan_shards(job: Job, inputs: list[InputFile], folder: str) -> list[Shard]:
    if stream := next((source for source in inputs if source.size is None), None):
        raise WikinymError(f"{stream.name} is a stream, so it cannot go to an output folder. Give -o a file's name.")
    # Whether bad records stop a run changes no output that was finished.
    settings = msgspec.json.encode(msgspec.structs.replace(job, keeps_going=False))
    suffix = job.output.suffix
    return plan(inputs, [stem + suffix for stem in _output_stems(inputs)], folder, job.output.format, settings)


def link_shards(job: Job, shards: list[Shard], runner: Runner) -> Totals:
    """Write the shards that have no receipt yet. Gives the totals of all."""
    missing = {shard.key: shard for shard in shards if not shard.receipt}
    for receipt in _link_all(job, list(missing.values()), runner):
        missing[receipt.key].receipt = receipt
    receipts = [shard.receipt for shard in shards if shard.receipt]
    return Totals(sum(int(each.documents) for each in receipts), sum(int(each.rejected) for each in receipts))


def _link_all(job: Job, shards: list[Shard], runner: Runner) -> Iterator[Receipt]:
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
                yield _link_shard(job, shard, runner, progress.advance)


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


def _link_group(job: Job, shards: list[Shard]) -> list[Receipt]:
    return [_link_shard(job, shard, Runner(workers=1)) for shard in shards]


def _link_shard(job: Job, shard: Shard, runner: Runner, advance: Callable[[int], None] | None = None) -> Receipt:
    def fill(output: BinaryIO, rejects: BinaryIO) -> tuple[int, int]:
        totals = link_stream(job, chunks_of([shard.source], job), output, rejects, runner, advance)
        return totals.documents, totals.rejected

    return shard.write(fill)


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
        if (other := seen.setdefault(name_key(stem), source)) is not source:
            raise WikinymError(f"{other.name} and {source.name} would have the same output. Use two output folders.")
    return stems
