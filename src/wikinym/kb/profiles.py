# cython: language_level=3
"""What the ranker knows of an entity beyond its names: the words of its title, and the words and links around it."""

from array import array
from collections.abc import Sequence
from typing import Any

import cython
from cython.cimports.libc.stdint import int64_t, uint8_t, uint32_t, uint64_t
from cython.cimports.wikinym.kb import profiles as records
from cython.cimports.wikinym.kb.lookup import Groups
from cython.cimports.wikinym.kb.profiles import MOST_TITLES_FOR_KEY
from cython.cimports.wikinym.text import traits
from cython.cimports.wikinym.text.hashing import AHEAD, home_slot, mix, next_slot, prefetch, slot_by_check
from cython.cimports.wikinym.text.tokens import Tokens

# A title gives the index at most this many words and two other keys.
_MOST_WORDS = cython.declare(cython.int, 10)
# An entity with fewer links is not known by an acronym or a hashtag.
_WELL_KNOWN = cython.declare(cython.uint, 3)


class TitleIndex:
    """From a word, an acronym or a run-together spelling to the most linked entities whose titles have it.

    A slot holds the upper half of a key and an entity's row plus one. A key may have several slots.
    """

    def __init__(self, slots: Any) -> None:
        self.slots = slots

    def prefetch_word(self, handle: cython.int, folded: uint64_t) -> cython.void:
        home: cython.Py_ssize_t = home_slot(mix(handle, folded), self.slots.shape[0])
        prefetch(cython.address(self.slots[home]))
        prefetch(cython.address(self.slots[home]) + 8)

    def find(self, handle: cython.int, folded: uint64_t, entities: cython.p_int) -> cython.int:
        free = cython.declare(uint64_t)
        key: uint64_t = mix(handle, folded)
        return _rows_of(cython.address(self.slots[0]), self.slots.shape[0], key, entities, cython.address(free))


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _rows_of(
    slots: cython.pointer[cython.const[uint64_t]],
    size: uint64_t,
    key: uint64_t,
    rows: cython.p_int,
    free: cython.pointer[uint64_t],
) -> cython.int:
    """Put the key's rows into `rows`, and return how many. If it may take more, `free` is the slot for the next."""
    slot: uint64_t = home_slot(key, size)
    count: cython.int
    for count in range(MOST_TITLES_FOR_KEY):
        slot = slot_by_check(slot, slots, size, key)
        if not slots[slot]:
            free[0] = slot
            return count
        rows[count] = cython.cast(uint32_t, slots[slot]) - 1
        slot = next_slot(slot, size)
    return MOST_TITLES_FOR_KEY


def run_together(tokens: Tokens, first: cython.int, end: cython.int) -> uint64_t:
    """The folded hash of the tokens without spaces and punctuation, as in a hashtag."""
    folded: uint64_t = 0
    index: cython.int
    at: cython.int
    for index in range(first, end):
        for at in range(tokens.items[index].start, tokens.items[index].end):
            character: cython.pointer[traits.Character] = tokens.characters + tokens.text[at]
            if not character.flags & traits.PUNCTUATION:
                folded = folded * character.folded_factor + character.folded_term
    return folded


def describe_titles(tokens: Tokens, titles: Sequence[str], link_counts: Any, first_row: cython.int) -> tuple[Any, ...]:
    """Four arrays: the rows and items of the titles' words, and the rows and keys for the title index."""
    links = cython.declare(cython.const[uint32_t][::1], link_counts)
    room = (_MOST_WORDS + 2) * len(titles)
    arrays = [array(code, [0]) * room for code in "IIIQ"]
    word_rows: uint32_t[::1] = arrays[0]
    items: uint32_t[::1] = arrays[1]
    key_rows: uint32_t[::1] = arrays[2]
    keys: uint64_t[::1] = arrays[3]
    words: cython.Py_ssize_t = 0
    count: cython.Py_ssize_t = 0
    number: cython.int
    index: cython.int
    for number in range(len(titles)):
        tokens.load(titles[number])
        first_word, first_key = words, count
        name_end: cython.int = tokens.count
        for index in range(tokens.count):
            token: cython.pointer[traits.Token] = tokens.items + index
            if token.flags & traits.OPENER or tokens.text[token.start] == traits.COMMA:
                name_end = min(name_end, index)
            if token.flags & traits.PUNCTUATION or tokens.is_starter(index) or words - first_word == _MOST_WORDS:
                continue
            word_rows[words] = first_row + number
            items[words] = records.word_id(token.folded) << 8
            items[words] |= records.IN_NAME if index < name_end else records.IN_QUALIFIER
            words += 1
            if index < name_end and token.flags & traits.LETTER and tokens.count > 1:
                keys[count] = mix(records.WORD_OF_TITLE, token.folded)
                count += 1
        if links[number] >= _WELL_KNOWN:
            keys[count] = mix(records.TITLE_RUN_TOGETHER, run_together(tokens, 0, name_end))
            keys[count + 1] = mix(records.INITIALS_OF_TITLE, tokens.initials(0, name_end))
            count += 2 if name_end > 2 and tokens.initials(0, name_end) else 1
        key_rows[first_key:count] = first_row + number
    return arrays[0][:words], arrays[1][:words], arrays[2][:count], arrays[3][:count]


def insert_title_keys(table: Any, row_array: Any, key_array: Any) -> None:
    """Rows must come in order, the most linked first: a key that is full takes no more."""
    slots: uint64_t[::1] = table
    rows = cython.declare(cython.const[uint32_t][::1], row_array)
    keys = cython.declare(cython.const[uint64_t][::1], key_array)
    size: uint64_t = slots.shape[0]
    taken = cython.declare(cython.int[MOST_TITLES_FOR_KEY])
    free: uint64_t = 0
    index: cython.Py_ssize_t
    for index in range(keys.shape[0]):
        prefetch(cython.address(slots[home_slot(keys[min(index + AHEAD, keys.shape[0] - 1)], size)]))
        if _rows_of(cython.address(slots[0]), size, keys[index], taken, cython.address(free)) < MOST_TITLES_FOR_KEY:
            slots[free] = keys[index] >> 32 << 32 | (rows[index] + 1)


def renumber_neighbours(neighbours: Groups, entities: Any, new_rows: Any, room: Any) -> tuple[Any, Any]:
    """The sizes and the items of the profiles of `entities`, in which each neighbour has its new row, or goes with -1.

    Each keeps as many as it has `room` for: the most often seen, and of those the least popular.
    """
    rows = cython.declare(cython.const[cython.int][::1], entities)
    renumbered = cython.declare(cython.const[cython.int][::1], new_rows)
    most = cython.declare(cython.const[uint8_t][::1], room)
    arrays = array("B", [0]) * len(entities), array("I", [0]) * (int(room.sum()) + 1)
    sizes: uint8_t[::1] = arrays[0]
    items: uint32_t[::1] = arrays[1]
    best = cython.declare(uint32_t[257])
    end: cython.Py_ssize_t = 0
    number: cython.Py_ssize_t
    place: int64_t
    for number in range(rows.shape[0]):
        count: cython.int = 0
        for place in range(neighbours.offsets[rows[number]], neighbours.offsets[rows[number] + 1]):
            item: uint32_t = neighbours.members[place]
            row: uint32_t = records.popularity_rank(item >> 8) - 1
            if row < renumbered.shape[0] and renumbered[row] >= 0:
                at: cython.int = count
                key: uint32_t = item << 24 | renumbered[row]
                while at and best[at - 1] < key:
                    best[at] = best[at - 1]
                    at -= 1
                best[at], count = key, min(count + 1, most[number])
        for place in range(count):
            items[end + place] = records.entity_id(best[place] & 0xFFFFFF) << 8 | best[place] >> 24
        sizes[number], end = count, end + count
    return arrays[0], arrays[1][:end]


def add_to_profiles(offset_array: Any, item_array: Any, observations: Any) -> None:
    """Count each observation, a row of an entity and then ids, in that entity's profile.

    A profile has a fixed size, in buckets of four places. A newcomer to a full bucket wears down its rarest item
    with a chance that falls as that item's count grows, so that the frequent items stay.
    """
    offsets = cython.declare(cython.const[int64_t][::1], offset_array)
    items: uint32_t[::1] = item_array
    rows = cython.declare(cython.const[uint32_t][:, ::1], observations)
    row: cython.Py_ssize_t
    column: cython.Py_ssize_t
    place: cython.Py_ssize_t
    for row in range(rows.shape[0]):
        if row + 2 * AHEAD < rows.shape[0]:
            prefetch(cython.address(offsets[rows[row + 2 * AHEAD, 0]]))
            for place in range(offsets[rows[row + AHEAD, 0]], offsets[rows[row + AHEAD, 0] + 1], 16):
                prefetch(cython.address(items[place]))
        start: int64_t = offsets[rows[row, 0]]
        buckets: uint32_t = (offsets[rows[row, 0] + 1] - start) // 4
        for column in range(1, rows.shape[1]):
            item: uint32_t = rows[row, column]
            if item == 0:
                continue
            bucket: int64_t = start + 4 * (item * buckets >> 24)
            weakest: cython.Py_ssize_t = bucket
            for place in range(bucket, bucket + 4):
                if items[place] >> 8 == item:
                    items[place] += items[place] & 255 < 255
                    break
                if items[place] & 255 < items[weakest] & 255:
                    weakest = place
            else:
                count: uint32_t = items[weakest] & 255
                if count <= 1:
                    items[weakest] = item << 8 | 1
                elif home_slot(mix(item, items[weakest]), count) == 0:
                    items[weakest] -= 1
