cpdef enum:
    # The columns of an example. The first four are places among the telling words.
    ARTICLE_START = 0
    MENTION_START = 1
    MENTION_END = 2
    ARTICLE_END = 3
    # The entity and then its rivals, each above 8 bits for the log of its prior. Those are 0 for no entity, and
    # for an entity that is not among the name's senses.
    SENSES = 4
    # A row for each pattern.
    BESIDE = 11

    STEPS_TO_DOUBLE = 8
