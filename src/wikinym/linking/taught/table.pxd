cimport cython
from libc.stdint cimport int16_t, uint32_t, uint64_t
from libc.string cimport strlen
from wikinym.text.hashing cimport home_slot
from wikinym.text.memory cimport Buffer

cpdef enum:
    # A stored weight counts in steps of one over this.
    WEIGHT_STEPS = 256

cdef enum:
    MOST_FEATURES = 256

cdef struct Features:
    int count
    uint64_t keys[MOST_FEATURES]
    float amounts[MOST_FEATURES]

@cython.final
cdef class Table:
    # Each has the upper half of a key, above the number of its row. Row 0 is all 0.
    cdef uint64_t* slots
    cdef int16_t* rows
    cdef uint64_t size
    cdef Py_ssize_t width
    cdef Buffer slot_memory, row_memory

# A cuckoo table: a key is in one of two slots, so a look-up needs no branch.

cdef inline uint64_t* slot_of(Table table, uint64_t key, bint is_second) noexcept nogil:
    cdef uint32_t low = <uint32_t>key
    return table.slots + home_slot(low << 16 | low >> 16 if is_second else low, table.size)

cdef inline int16_t* row_of(Table table, uint64_t key) noexcept nogil:
    """All 0 for a key that the table lacks."""
    cdef uint64_t check = key >> 32 << 32
    # Only in the key's own slot does the check cancel out, which leaves a number below 2**32.
    cdef uint64_t row = min(slot_of(table, key, False)[0] ^ check, slot_of(table, key, True)[0] ^ check)
    return table.rows + (row & -<uint64_t>(row >> 32 == 0)) * table.width

cdef inline uint64_t feature_key(const char* name, uint64_t value) noexcept nogil:
    """Salted by the first 16 letters of a name. For a literal, the compiler works the salt out, if it is this simple."""
    cdef uint64_t salt = 0
    cdef size_t index, length = strlen(name)
    for index in range(16):
        salt = (salt + (name[index] if index < length else 0)) * 0xD6E8FEB86659FD93ULL
    cdef uint64_t key = (salt + value) * 0x9FB21C651E98DF25ULL
    return key ^ key >> 32

cdef inline void put_amount(Features* out, const char* name, uint64_t value, float amount) noexcept nogil:
    if out.count < MOST_FEATURES:
        out.keys[out.count], out.amounts[out.count] = feature_key(name, value), amount
        out.count += 1

cdef inline void put(Features* out, const char* name, uint64_t value) noexcept nogil:
    put_amount(out, name, value, 1)
