"""The rules of a language file, applied to whole columns of strings."""

from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wikinym.classification.labels import CONCEPT, NAME, Labels, Rows, Votes, votes_for
from wikinym.documents import GENDERS
from wikinym.errors import WikinymError
from wikinym.languages.types import TypeRules

# How many votes each kind of evidence gives to every class that it allows.
INFOBOX_VOTES = 6
QUALIFIER_VOTES = 6
CATEGORY_VOTES = 5
TITLE_VOTES = 4
CONCEPT_TITLE_VOTES = 9
NOUN_VOTES = 4
TEMPLATE_VOTES = 3
SENTENCE_VOTES = 3
LINK_VOTES = 3
_LINKS_PER_SLIP = 12
_CAPITAL_VOTES = 2
_LOWER_CASE_VOTES = 6

_WORD_START, _WORD_END = r"(?:^|[ ,(])", r"(?:$|[ ,.;)])"


def case_votes(balance: Rows) -> Votes:
    """`balance` is above 0 for what running text writes with a capital, and below 0 for what it writes without."""
    votes = votes_for(np.where(balance > 0, NAME, 0).astype(np.uint8), _CAPITAL_VOTES)
    votes[:, 0] = np.where(balance < 0, np.minimum(_LOWER_CASE_VOTES - 2 - balance, 2 * _LOWER_CASE_VOTES), 0)
    return votes


def link_votes(counts: Rows, read: Rows) -> Votes:
    """`counts` has how many of the links read speak for each class. One in very many may be a slip."""
    most = counts.max(axis=1, keepdims=True).astype(np.int32)
    agreed = (2 * counts.astype(np.int32) > most) & (_LINKS_PER_SLIP * most > read[:, None])
    return (agreed * (LINK_VOTES + np.minimum(most - 1, LINK_VOTES))).astype(np.uint8)


def any_of(lists: pa.Array, labels: Labels) -> Labels:
    """For each list of a list array, the union of the labels of its items."""
    union = np.zeros(len(lists), np.uint8)
    np.bitwise_or.at(union, pc.list_parent_indices(lists).to_numpy(), labels)
    return union


class Rules:
    def __init__(self, rules: TypeRules) -> None:
        self._rules = rules

    def check(self) -> None:
        """Raise an error if a pattern is not a regular expression, before hours of work come to it."""
        by_title = (self.title_votes, self.uninverted, self.categories, self.category_genders, self.fields)
        by_page = (self.head_nouns, self.infoboxes, self.templates, self.first_sentences, self.text_genders)
        try:
            for apply in (*by_title, *by_page):
                apply(pa.array(["a (b)"]))
        except (pa.ArrowInvalid, KeyError) as error:
            raise WikinymError(f"The language file has a bad pattern under [types]: {error}") from error

    def title_votes(self, titles: pa.Array) -> Votes:
        (qualified,) = pc.ends_with(titles, ")").to_numpy(zero_copy_only=False).nonzero()
        votes = self._name_votes(titles)
        # A qualifier says more than the words before it: "Abbey Road (album)".
        parts = pc.split_pattern(pc.utf8_rtrim(titles.take(qualified), ")"), " (", max_splits=1, reverse=True)
        starts = parts.offsets.to_numpy()
        names, qualifiers = parts.values.take(starts[:-1]), parts.values.take(starts[1:] - 1)
        by_last_word = self._by_distinct("nouns", qualifiers, f"(?i){_WORD_START}(?:{{}})$")
        by_first_word = self._by_distinct("nouns", qualifiers, f"(?i)^(?:{{}}){_WORD_END}")
        by_qualifier = np.where(by_last_word, by_last_word, by_first_word)
        by_name = self._name_votes(names)
        votes[qualified] = np.where(by_qualifier[:, None], votes_for(by_qualifier, QUALIFIER_VOTES), by_name)
        return votes

    def uninverted(self, titles: pa.Array) -> pa.Array:
        """With given names first, as in the many links that do not follow the wiki's convention."""
        pattern = self._rules.inverted_name
        return pc.replace_substring_regex(titles, pattern, r"\2 \1") if pattern else titles

    def head_nouns(self, first_sentences: pa.Array) -> pa.Array:
        """The noun that says what each sentence's subject is, in lower case, or null."""
        plain = pc.replace_substring_regex(first_sentences, r" ?[(（][^()（）]*[)）]", "")
        nouns = pa.nulls(len(plain), plain.type)
        for pattern in self._rules.head_nouns:
            nouns = pc.coalesce(nouns, pc.struct_field(pc.extract_regex(plain, pattern), "noun"))
        return pc.utf8_lower(nouns)

    def nouns(self, nouns: pa.Array) -> Labels:
        return self._by_distinct("nouns", nouns, "(?i)^(?:{})$")

    def infoboxes(self, infoboxes: pa.Array) -> Labels:
        return self._by_distinct("infoboxes", infoboxes, "(?i)^(?:{})$")

    def templates(self, templates: pa.Array) -> Labels:
        return self._by_distinct("templates", templates, "(?i)^(?:{})$")

    def fields(self, fields: pa.Array) -> Labels:
        return self._by_distinct("fields", fields, "(?i)^(?:{})$")

    def preceding_words(self) -> dict[str, int]:
        labels: dict[str, int] = {}
        for bit, rules in enumerate(self._rules.classes):
            for word in rules.preceding_words:
                labels[word] = labels.get(word, 0) | 1 << bit
        return labels

    def categories(self, categories: pa.Array) -> Labels:
        return self._labels("categories", categories, "(?i){}")

    def first_sentences(self, first_sentences: pa.Array) -> Labels:
        return self._labels("first_sentences", first_sentences, "(?i){}")

    def category_genders(self, categories: pa.Array) -> Labels:
        """A bit for male and a bit for female."""
        return _matches(categories, [self._rules.male.categories, self._rules.female.categories], "(?i){}")

    def text_genders(self, texts: pa.Array) -> Labels:
        """The gender whose words clearly outnumber the other's in each text, or 0."""
        male, female = (
            pc.count_substring_regex(texts, f"(?i){_WORD_START}(?:{_either(gender.words)}){_WORD_END}").to_numpy()
            if gender.words
            else np.zeros(len(texts))
            for gender in (self._rules.male, self._rules.female)
        )
        choices = [GENDERS.index("male"), GENDERS.index("female")]
        return np.select([male > 2 * female, female > 2 * male], choices).astype(np.uint8)

    def _name_votes(self, names: pa.Array) -> Votes:
        labels = self._labels("titles", names, "{}")
        # "History of Yale University" has a telling end, but its start decides.
        votes = votes_for(np.where(labels & CONCEPT, 0, labels), TITLE_VOTES)
        votes[:, 0] = (labels & CONCEPT) * CONCEPT_TITLE_VOTES
        return votes

    def _labels(self, field: str, strings: pa.Array, frame: str) -> Labels:
        return _matches(strings, [getattr(rules, field) for rules in self._rules.classes], frame)

    def _by_distinct(self, field: str, strings: pa.Array, frame: str) -> Labels:
        encoded = strings.fill_null("").dictionary_encode()
        return self._labels(field, encoded.dictionary, frame)[encoded.indices.to_numpy()]


def field_labels(fields: pa.Array, own: Rules, english: Rules) -> Labels:
    """A field is often named for what it holds, as "publisher2" is. Many wikis use English templates as they are."""
    encoded = fields.fill_null("").dictionary_encode()
    names = pc.replace_substring_regex(encoded.dictionary, "^'+|[0-9 _]+$", "")
    labels = own.fields(encoded.dictionary)
    for found in (own.fields(names), english.fields(names), own.nouns(names) & NAME, english.nouns(names) & NAME):
        labels = np.where(labels, labels, found)
    return labels[encoded.indices.to_numpy()]


def _either(patterns: Iterable[str]) -> str:
    return "|".join(f"(?:{pattern})" for pattern in patterns)


def _matches(strings: pa.Array, groups: Sequence[Sequence[str]], frame: str) -> Labels:
    """For each string, a bit for each group in which some pattern, set in `frame`, matches it."""
    labels = np.zeros(len(strings), np.uint8)
    for bit, patterns in enumerate(groups):
        if patterns:
            found = pc.match_substring_regex(strings, frame.format(_either(patterns))).fill_null(False)
            labels |= found.to_numpy(zero_copy_only=False).view(np.uint8) << bit
    return labels
