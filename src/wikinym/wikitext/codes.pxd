# Values above every code point, which carry structure inside a buffer of characters.

# In the source, the first character of each closed construct is replaced by `kind << KIND_SHIFT | length`.
# A walk can then step over a construct at once, and a copy of a stretch keeps its structure.
cdef enum:
    KIND_SHIFT = 26
    FIRST_NODE = 1 << 26
    LENGTH_MASK = (1 << 26) - 1

cdef enum:
    LINK = 1
    TEMPLATE
    PARAMETER
    CONVERSION  # -{...}-
    COMMENT  # also tags that leave no trace, such as <noinclude>
    OPAQUE  # a tag with no words or links, such as <timeline>
    ASIDE  # a tag whose wikitext is not prose, such as <ref>
    LITERAL  # <nowiki>
    FORMULA  # a tag that may stand for part of a sentence, such as <math>
    POEM

# In the draft of the prose, marks stand between the characters.
cdef enum:
    FIRST_MARK = 0x110000
    LINK_START
    LINK_END
    BOLD
    HOLE  # something was dropped, and the sentence is whole without it
    UNKNOWN  # something was dropped, and it held words if it stood inside a sentence
    LOST  # words were dropped
    PICTURE  # a picture with a frame, which stands apart from the words around it
    QUOTATION  # if a line starts here, it is not in the article's own voice
    NEWLINE  # the end of a line of the source, which a paragraph runs over
    LINE_BREAK  # the next line is of the same kind as this one
    PARAGRAPH
    HEADING
    ITEM

cdef enum:
    # How deep templates and links are followed into each other. Real pages stay under ten.
    MAX_DEPTH = 64

# Namespaces.
cdef enum:
    ARTICLE = 0
    FILE = 6
    TEMPLATE_NAMESPACE = 10
    CATEGORY = 14
    # Beyond the wiki's own namespaces.
    OTHER_LANGUAGE = -100
    OTHER_SITE = -101

# What a template is for.
cdef enum:
    UNKNOWN_ROLE
    WORDS
    SILENT
    HATNOTE
    INFOBOX
    DISAMBIGUATION
    TABLE_END
