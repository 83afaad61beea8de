# What the ranker knows of one candidate for one mention. To add a feature, add a field here and set it where its
# neighbours are set. A stored model refers to a field by its path, such as "spelling.route", so the order is free.

# Evidence of which more never speaks against a candidate. For a ranker of format 1, its lead over the best
# rival is worked out too.
cdef struct Support:
    float value
    float lead

cdef struct Commonness:
    Support of_links
    Support in_prose
    Support as_spelt
    Support articles
    Support prior
    float name_links
    float share_of_entity_links
    float candidates

cdef struct Spelling:
    float route
    float is_title
    float other_sources
    float link_probability
    float name_documents
    float words
    float capitals
    float words_not_in_title
    float title_length_gap
    float title_words_unseen
    float place_in_title  # 1 if the mention's last word ends the title's name, doubled for each word after it

cdef struct Popularity:
    float links
    Support share
    float has_page_or_id

cdef struct TypeFit:
    float of_mention
    float of_entity
    float fit
    float probability  # that the tagger gives to the entity's type
    float person  # the same for PER

cdef struct TitleWords:
    Support seen
    float qualifier_seen
    float with_next_name  # 1 if the mention, a comma and the next name are a name of it, -1 if of a rival
    Support beside  # how close to the mention one of them stands

cdef struct ContextWords:
    # By the words in the entity's profile.
    Support anywhere
    Support near
    float passage_words
    float token_before  # its kind
    # By vectors.
    Support passage_topic
    Support near_topic
    Support beside
    Support beside_repeats  # the mean over all mentions of the spelling
    Support with_prior  # the log of a posterior from the prior and these vectors alone

cdef struct RelatedEntities:
    Support neighbours
    Support shared_neighbours
    Support neighbour_of
    Support topic
    float passage_names

cdef struct OtherMentions:
    Support named_elsewhere
    float repeats
    float fuller_names
    # The rest is 0 unless the candidate is a fuller name in the document.
    float form
    float tokens_before
    float tokens_after
    float token_before
    float token_after
    float distance
    float mentions
    float recency
    float had_it_first
    float is_known
    float full_type
    float full_is_person
    float same_type

# Each of these is one reason in an explanation.
cdef struct Features:
    Commonness commonness
    Spelling spelling
    Popularity popularity
    TypeFit type
    TitleWords title_words
    ContextWords context_words
    RelatedEntities related_entities
    OtherMentions other_mentions

cdef void add_leads(Features* rows, int count) noexcept nogil
