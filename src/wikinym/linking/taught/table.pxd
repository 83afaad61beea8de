cimport cython
from libc.stdint cimport int16_t, uint64_t
from libc.string cimport memcpy, strlen
from wikinym.text.hashing cimport home_slot, mix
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
    cdef char* slots
    cdef uint64_t size
    cdef size_t slot_bytes
    cdef int width
    cdef Buffer memory

# A cuckoo table: a key is in one of two slots, so a look-up needs no branch. Slot 0 stays empty.

cdef inline uint64_t slot_of(Table table, uint64_t key, bint is_second) noexcept nogil:
    return 1 + table.size + home_slot(key >> 32, table.size) if is_second else 1 + home_slot(key, table.size)

cdef inline uint64_t* key_in(Table table, uint64_t slot) noexcept nogil:
    return <uint64_t*>(table.slots + slot * table.slot_bytes)

cdef inline int16_t* row_of(Table table, uint64_t key) noexcept nogil:
    """All 0 for a key that the table lacks."""
    cdef uint64_t first = slot_of(table, key, False), second = slot_of(table, key, True)
    first &= -<uint64_t>(key_in(table, first)[0] == key)
    second &= -<uint64_t>(key_in(table, second)[0] == key)
    return <int16_t*>(key_in(table, first | second) + 1)

cdef inline uint64_t feature_key(const char* name, uint64_t value) noexcept nogil:
    """Salted by a name of up to 32 letters. For a literal, the compiler works the salt out."""
    cdef uint64_t[4] parts = [0, 0, 0, 0]
    memcpy(parts, name, strlen(name))
    cdef uint64_t salt = mix(mix(parts[0], 3 * parts[1]), parts[2] + 5 * parts[3])
    return mix(salt, value) | 1

cdef inline void put_amount(Features* out, const char* name, uint64_t value, float amount) noexcept nogil:
    if out.count < MOST_FEATURES:
        out.keys[out.count], out.amounts[out.count] = feature_key(name, value), amount
        out.count += 1

cdef inline void put(Features* out, const char* name, uint64_t value) noexcept nogil:
    put_amount(out, name, value, 1)
