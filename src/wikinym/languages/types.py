"""The `[types]` section of a language file. Patterns are regular expressions (RE2); only `titles` mind case."""

import msgspec


class ClassRules(msgspec.Struct, forbid_unknown_fields=True):
    """What marks an entity of one class. A rule should be nearly always right; the classifier finds the rest."""

    # Each matches a whole word: the head noun of a first sentence, or a word of a title's qualifier.
    nouns: list[str] = []
    # Each matches a whole infobox name, without the word for "infobox".
    infoboxes: list[str] = []
    # Each matches a whole template name.
    templates: list[str] = []
    # Each matches the whole name of a template's field, and marks the entities linked in it.
    fields: list[str] = []
    # Each matches anywhere in a category name, a title without its qualifier, or a first sentence.
    categories: list[str] = []
    titles: list[str] = []
    first_sentences: list[str] = []
    # Words or punctuation marks, not patterns. Each marks an entity that is linked by its title right after it.
    preceding_words: list[str] = []
    # Names, not patterns: the roots from which the category graph is searched.
    seed_categories: list[str] = []


class GenderRules(msgspec.Struct, forbid_unknown_fields=True):
    # Pronouns and other telling words, counted at the start of a person's article.
    words: list[str] = []
    categories: list[str] = []


class TypeRules(msgspec.Struct, forbid_unknown_fields=True):
    # Each finds the group `noun` in a first sentence that has lost its brackets. The first that matches wins.
    head_nouns: list[str] = []
    # Matches a title in which a person's surname comes first. Its groups are the surname and the given names.
    inverted_name: str = ""
    male: GenderRules = msgspec.field(default_factory=GenderRules)
    female: GenderRules = msgspec.field(default_factory=GenderRules)
    concept: ClassRules = msgspec.field(default_factory=ClassRules)
    PER: ClassRules = msgspec.field(default_factory=ClassRules)
    ORG: ClassRules = msgspec.field(default_factory=ClassRules)
    LOC: ClassRules = msgspec.field(default_factory=ClassRules)
    MISC: ClassRules = msgspec.field(default_factory=ClassRules)

    @property
    def classes(self) -> tuple[ClassRules, ...]:
        """The rules for concepts, then those of each entity type in order."""
        return self.concept, self.PER, self.ORG, self.LOC, self.MISC
