"""The `[references]` section of a language file. Each string in it is a list of words, with spaces between them."""

from typing import Literal

import msgspec

# People go by their own gender. All else goes by that of its noun, and is neuter where nouns have none.
Agreement = Literal["man", "woman", "masculine", "feminine", "neuter", "plural"]
Forms = dict[str, list[Agreement]]


class ReferenceRules(msgspec.Struct, forbid_unknown_fields=True):
    # Pronouns, and what each can stand for.
    subjects: Forms = {}
    objects: Forms = {}
    possessives: Forms = {}
    reflexives: Forms = {}

    # The pronouns that may stand for nothing, and the verbs that show it. `a_b` is two words in a row.
    dummies: list[str] = []
    impersonal_verbs: list[str] = []
    # These show it only before a clause or an infinitive, as in "it is clear that".
    impersonal_before_clause: list[str] = []

    # A definite article can start a description. The articles of a subject, and those of any other phrase, tell gender.
    definite_articles: list[str] = []
    determiners: list[str] = []
    # After one of these, a noun is no description: "the president of France".
    restrictors: list[str] = []
    restrictor_endings: list[str] = []
    subject_articles: Forms = {}
    other_articles: Forms = {}
    # What a name with no article, and a noun of unknown gender, agree with.
    bare_names: list[Agreement] = []
    unknown_nouns: list[Agreement] = []
    # True where an organisation can be "they".
    plural_organisations: bool = False
    # True where a noun stands before the words that modify it, as in French.
    head_first: bool = False
    # True where a subject often follows its verb, as in German.
    verb_second: bool = False

    prepositions: list[str] = []
    conjunctions: list[str] = []
    subordinators: list[str] = []
    relative_pronouns: list[str] = []
    infinitive_markers: list[str] = []
    # What follows the apostrophe of a possessive.
    possessive_markers: list[str] = []
    copulas: list[str] = []
    auxiliaries: list[str] = []
    # Adverbs, negations and other small words that may stand between a subject and its verb.
    adverbs: list[str] = []
    # Subject pronouns of the first and second person, which are never resolved.
    speakers: list[str] = []
    # Finite verbs that have none of the endings.
    verbs: list[str] = []
    verb_endings: list[str] = []
    participle_endings: list[str] = []
    plural_endings: list[str] = []
    plural_verbs: list[str] = []

    # The titles that never stand before the name of the other gender. They keep "Mrs Smith" apart from "John Smith".
    male_titles: list[str] = []
    female_titles: list[str] = []
    # Titles and nouns for people, and the gender of other nouns.
    nouns: Forms = {}
    # The nouns of descriptions, and what marks an entity that they fit: the head word of its first sentence, infobox,
    # class or name. A type, such as ORG, stands for the entities of which nothing more is known.
    descriptions: dict[str, str] = {}
