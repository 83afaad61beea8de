from wikinym.linking.references.phrases cimport Phrase

cdef float salience(const Phrase* phrases, int reference, int candidate, int mentions) noexcept nogil
cdef float _by_syntax(const Phrase* phrases, const Phrase* this, int candidate) noexcept nogil
cdef float _by_distance(const Phrase* this, const Phrase* that) noexcept nogil
cdef float _by_prominence(const Phrase* this, const Phrase* that, int mentions) noexcept nogil
