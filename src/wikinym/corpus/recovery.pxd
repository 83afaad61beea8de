cimport cython
from wikinym.corpus.conventions cimport Conventions
from wikinym.corpus.marks cimport Mark
from wikinym.corpus.readings cimport Readings
from wikinym.kb.entities cimport EntityTable
from wikinym.kb.names cimport NameIndex
from wikinym.spotting.short_forms cimport ShortForms
from wikinym.spotting.spotter cimport Spot, Spotter
from wikinym.text.key_table cimport KeyTable
from wikinym.text.tokens cimport Tokens

@cython.final
cdef class Recovery:
    cdef Tokens tokens, title
    cdef Spotter spotter
    cdef NameIndex names
    cdef EntityTable entities
    cdef Conventions conventions
    cdef Readings readings
    cdef ShortForms first_forms, latest_forms
    # By entity that the article links: 1, or 2 plus the token at which it was last linked or named in full.
    cdef KeyTable linked
    # By spelling and a count from 0: 1 plus the first token of a link, one for each entity.
    cdef KeyTable anchors
    # By the start and end of a link, in characters: 2 plus its entity.
    cdef KeyTable targets
    # By word: the token at which it last ended a name that the wiki does not know.
    cdef KeyTable namesakes
    cdef Mark* marks
    cdef int subject, subject_name, paragraph, places_as_teams
    cdef bint fine_types

    cdef int run(self, Mark* marks, object article) except -1

    cdef int _note_links(self, object article) except -1
    cdef int _collect_forms(self) except -1
    cdef int _recover(self, bint has_forms) except -1
    cdef int _recover_at(self, int first, const Spot* spots, int count, bint has_forms) except -1
    cdef bint _recover_fine_type(self, const Spot* spot) noexcept
    cdef int _add_anchors(self, int first, int end) except -1
    cdef void _add_linked_senses(self, const Spot* spot) noexcept
    cdef void _add_usual_senses(self, const Spot* spot) noexcept
    cdef void _add_full_names(self, int first, int end) noexcept
    cdef void _add_team(self, const Spot* spot) noexcept
    cdef int _add_namesake(self, int index) except -1
    cdef bint _is_place_of(self, int owner, int first, int end) noexcept
    cdef bint _has_rare_word(self, const Spot* spot) noexcept
    cdef bint _is_proven(self, int name, int entity) noexcept
    cdef bint _may_be_short_form(self, int first, int end) noexcept
    cdef bint _has_one_sense(self, const Spot* spot) noexcept
    cdef float _nearness(self, int entity) noexcept
