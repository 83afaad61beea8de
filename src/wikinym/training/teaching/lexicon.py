"""What is counted in the examples, not fitted: the roles of words, the labels of names, and what ties neighbours."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from wikinym.linking.taught.finder import IS_FAMILIAR, MAY_END, MAY_FOLLOW, MAY_START  # type: ignore[attr-defined]
from wikinym.linking.taught.model import LEXICON_WIDTH, Rows
from wikinym.linking.taught.table import WEIGHT_STEPS
from wikinym.training.teaching.examples import Example
from wikinym.training.teaching.recorder import Reading

Array = npt.NDArray[Any]

# A word or a kind of word gets a role that it has in at least this share of its chances. Each role costs time.
_LEAST_SHARE = 0.07
_FAMILIAR = 8
# The log-odds that a name adds to the label that the examples always give it.
_TAUGHT_LABEL = 2.0
# A mention's context already tells something of its neighbours, so a tie counts only in part.
_TIE = 0.4


class Lesson(NamedTuple):
    """An example, what was read in it, and the number of each read mention's label, or -1."""

    example: Example
    reading: Reading
    labels: list[int]


def make_lexicon(lessons: Sequence[Lesson]) -> Rows:
    entries = _roles(lessons) | _names(lessons) | _ties(lessons)
    rows = np.array(list(entries.values()), np.int16).reshape(-1, LEXICON_WIDTH)
    return Rows(np.array(list(entries), np.uint64).tobytes(), rows.tobytes())


def _roles(lessons: Sequence[Lesson]) -> dict[int, tuple[int, int, int]]:
    """The roles of the words in mentions and of the familiar ones, and those of each kind among the other words."""
    words, kinds = np.frombuffer(b"".join(each.reading.token_keys for each in lessons), np.uint64).reshape(-1, 2).T
    roles = np.frombuffer(b"".join(each.reading.token_roles for each in lessons), np.uint8)
    follows_mark = np.roll(roles, 1) > 0
    distinct, places, counts = np.unique(words, return_inverse=True, return_counts=True)
    granted = _granted(places, roles, follows_mark) | IS_FAMILIAR * (counts >= _FAMILIAR)
    entries = dict(zip(distinct[granted > 0].tolist(), granted[granted > 0].tolist(), strict=True))
    is_rare = counts[places] < _FAMILIAR
    distinct, places = np.unique(kinds[is_rare], return_inverse=True)
    entries |= zip(distinct.tolist(), _granted(places, roles[is_rare], follows_mark[is_rare]).tolist(), strict=True)
    return {key: (role, 0, 0) for key, role in entries.items() if role}


def _granted(places: Array, roles: Array, follows_mark: Array) -> Array:
    """`places` has for each token the number of its word or kind."""
    chances = np.bincount(places)

    def counted(chosen: Array) -> Array:
        return np.bincount(places[chosen], minlength=len(chances))

    granted = MAY_FOLLOW * (counted(roles & MAY_FOLLOW > 0) > _LEAST_SHARE * counted(follows_mark))
    for role in (MAY_START, MAY_END):
        granted |= role * (counted(roles & role > 0) > _LEAST_SHARE * chances)
    return granted


def _names(lessons: Sequence[Lesson]) -> dict[int, tuple[int, int, int]]:
    """For each: 1, its usual label, and what that label gains."""
    labels: defaultdict[int, dict[int, int]] = defaultdict(dict)
    for lesson in lessons:
        for (_, _, name, _), label in zip(lesson.reading.mentions, lesson.labels, strict=True):
            labels[name][label] = labels[name].get(label, 0) + 1
    entries = {}
    for name, counts in labels.items():
        usual = max(counts, key=counts.__getitem__)
        lead = max(0, 2 * counts[usual] / sum(counts.values()) - 1)
        entries[name] = (1, usual, round(_TAUGHT_LABEL * WEIGHT_STEPS * lead**2))
    return entries


def _ties(lessons: Sequence[Lesson]) -> dict[int, tuple[int, int, int]]:
    """For each gap between mentions: how much more often than by chance they share a label, in percent."""
    pairs, alike, labels = Counter[int](), Counter[int](), Counter[int]()
    for lesson in lessons:
        for (_, _, _, gap), (left, right) in zip(lesson.reading.mentions[1:], pairwise(lesson.labels), strict=True):
            if left >= 0 and right >= 0:
                pairs[gap] += 1
                alike[gap] += left == right
                labels[right] += 1
    chance = min(0.99, sum((count / labels.total()) ** 2 for count in labels.values()))
    ties = {gap: (alike[gap] - chance * count) / (1 - chance) / (count + 3) for gap, count in pairs.items()}
    return {gap: (int(100 * _TIE * tie), 0, 0) for gap, tie in ties.items() if tie > 0.05}
