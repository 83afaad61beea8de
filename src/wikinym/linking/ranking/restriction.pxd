from wikinym.linking.ranking.candidates cimport CandidateFinder
from wikinym.linking.steering cimport Steering

cdef int restrict_candidates(CandidateFinder finder, Steering steering) except -1 nogil
