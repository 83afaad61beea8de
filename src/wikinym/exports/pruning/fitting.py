"""Finding the most that fits into a file of a given size."""

import hashlib
import zlib
from typing import Any, NamedTuple

import msgspec

from wikinym.errors import WikinymError
from wikinym.exports.linker_file import Packing
from wikinym.exports.pruning.choice import Chooser
from wikinym.exports.pruning.cost import measure_cost
from wikinym.exports.pruning.index import PrunedIndex
from wikinym.exports.pruning.models import folded_tables, kept_word_slots
from wikinym.exports.pruning.worth import learn_factors
from wikinym.kb.manifest import Manifest
from wikinym.kb.store import HOLD_OUT, KnowledgeBase
from wikinym.kb.writing import Array, mapped_rows

# For the report in the manifest, which is written last.
_RESERVE = 1024
_FULL_ENOUGH, _MOST_TRIES = 0.99, 8


class Pruned(NamedTuple):
    manifest: Manifest
    arrays: "dict[str, memoryview[Any]]"


def prune(kb: KnowledgeBase, slim: Manifest, whole_size: int, size: int) -> Pruned:
    """`slim` and `whole_size` are those of the whole file. The new manifest's last notice says what it has lost."""
    withheld = kb.withheld()
    factors = learn_factors(kb, withheld)
    bar, pruned = _Pruner(kb, slim, factors, size).fit(whole_size)
    # The linker has learnt from the held-out articles. So the cost is that of the same cut to one that has not.
    cost = None
    if (mapped_rows(kb, "article_fold") == HOLD_OUT).any():
        cost = measure_cost(withheld, withheld.with_index(*_Pruner(withheld, slim, factors, size).at(bar)))
    manifest = pruned.manifest
    kept = " and ".join(f"{manifest.counts[rows]:,} of {slim.counts[rows]:,} {rows}" for rows in ("names", "entities"))
    outcome = cost or "The knowledge base has no held-out links to measure the cost on."
    manifest.notices = [*manifest.notices, f"To fit into {size / 1e6:,g} MB, it keeps {kept}. {outcome}"]
    # The build's own reports count entities that have gone.
    manifest.reports = {"pruning": {"max_size": size, "cost": msgspec.to_builtins(cost)}}
    return pruned


class _Pruner:
    def __init__(self, kb: KnowledgeBase, slim: Manifest, factors: Array, size: int) -> None:
        self._kb, self._slim, self._size, self._chooser = kb, slim, size, Chooser(kb, factors)
        self._word_slots, self._folded = kept_word_slots(kb, size), folded_tables(kb, size)

    def at(self, bar: float) -> Pruned:
        choice = self._chooser.choose(bar)
        index = PrunedIndex(self._kb, choice, self._word_slots, self._folded)
        arrays = index.arrays()
        checksums = {name: zlib.crc32(values) for name, values in arrays.items()}
        manifest = msgspec.structs.replace(
            self._slim,
            arrays=checksums,
            counts=self._slim.counts | index.counts(),
            sorted_titles=choice.bare,
            fingerprint=hashlib.sha256(msgspec.json.encode([self._slim.fingerprint, checksums])).hexdigest()[:32],
        )
        return Pruned(manifest, arrays)

    def fit(self, whole_size: int) -> tuple[float, Pruned]:
        """The size is nearly linear in the place among the bars, so a line through the last two tries leads to it."""
        bars, room = self._chooser.bars(), self._size - _RESERVE
        best = self.at(bars[0])
        if (least := self._size_of(best)) > room:
            raise WikinymError(
                f"No linker of {self._kb.folder} fits into {self._size:,} bytes. With its models cut down and next "
                f"to no names, it takes {least + _RESERVE:,}. Give a larger --max-size."
            )
        fits, too_large = 0, len(bars)
        tries = [(len(bars), whole_size), (0, least)]
        for _ in range(_MOST_TRIES):
            (before, size_before), (place, size) = tries[-2:]
            if too_large - fits <= 1 or (place == fits and size >= _FULL_ENOUGH * room):
                break
            aim = room * (1 + _FULL_ENOUGH) / 2
            place += round((aim - size) * (place - before) / (size - size_before or 1))
            place = place if fits < place < too_large else (fits + too_large) // 2
            pruned = self.at(bars[place])
            tries.append((place, self._size_of(pruned)))
            if tries[-1][1] <= room:
                fits, best = place, pruned
            else:
                too_large = place
            del pruned  # or a try that was too large would stay in memory beside the next
        return float(bars[fits]), best

    def _size_of(self, pruned: Pruned) -> int:
        return Packing(pruned.manifest, self._kb.language, pruned.arrays).size
