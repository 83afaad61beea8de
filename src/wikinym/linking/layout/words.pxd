from wikinym.linking.layout.edits cimport Edits
from wikinym.linking.layout.vocabulary cimport Vocabulary

cdef Edits read_words(str text, Vocabulary vocabulary)
