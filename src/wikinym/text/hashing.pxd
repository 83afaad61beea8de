from libc.stdint cimport uint64_t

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
