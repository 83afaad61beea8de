from libc.stdint cimport uint64_t
from libc.string cimport memcpy

# Waiting for memory is most of the cost of a large table. Asking for it some steps ahead lets the waits overlap.
cdef extern from *:
    void prefetch "__builtin_prefetch"(const void* address) noexcept nogil

cdef enum:
    AHEAD = 12

# Inline functions must live in a declaration file to be inlined across modules. Stored indexes depend on these.

cdef inline uint64_t mix(uint64_t key, uint64_t part) noexcept nogil:
    """The key of a sequence, from the key of its start and the hash of its next part."""
    key = (key ^ part) * 0x9FB21C651E98DF25ULL + 0x2545F4914F6CDD1DULL
    key = (key ^ (key >> 32)) * 0xD6E8FEB86659FD93ULL
    return key ^ (key >> 32)

cdef inline uint64_t home_slot(uint64_t key, uint64_t slots) noexcept nogil:
    """Where a key belongs in a table of under 2**32 slots. It uses the low half; the high half checks the match."""
    return ((key & 0xFFFFFFFFULL) * slots) >> 32

# Every table is probed linearly and is never full. A slot is `width` bytes. Its first eight, its head, say whose it
# is, and are zero while it is free.

cdef inline uint64_t next_slot(uint64_t slot, uint64_t slots) noexcept nogil:
    return slot + 1 if slot + 1 < slots else 0

cdef inline uint64_t probe_from(
    uint64_t slot, const void* table, uint64_t slots, size_t width, uint64_t mask, uint64_t wanted
) noexcept nogil:
    """The first slot from this one on that is free, or whose head has the wanted bits under the mask."""
    cdef uint64_t head
    while True:
        memcpy(&head, <const char*>table + slot * width, 8)
        if head & mask == wanted or head == 0:
            return slot
        slot = next_slot(slot, slots)

cdef inline uint64_t slot_by_key(const void* table, uint64_t slots, size_t width, uint64_t key) noexcept nogil:
    """The key's slot, or the free one that it would take, in a table whose heads are whole keys."""
    return probe_from(home_slot(key, slots), table, slots, width, ~<uint64_t>0, key)

cdef inline uint64_t slot_by_check(uint64_t slot, const uint64_t* table, uint64_t slots, uint64_t key) noexcept nogil:
    """The same from a given slot on, where each slot is the upper half of a key above a value that is not 0."""
    return probe_from(slot, table, slots, 8, 0xFFFFFFFF00000000ULL, key >> 32 << 32)
