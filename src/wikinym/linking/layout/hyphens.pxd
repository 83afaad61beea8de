from wikinym.linking.layout.edits cimport Edits
from wikinym.linking.layout.vocabulary cimport Vocabulary

cdef Edits mend_hyphens(str text, Vocabulary vocabulary)
