"""Rewrites encyclopedic text as text outside a wiki is written, so that the tagger learns that too."""

import re
from collections.abc import Callable, Iterable, Iterator
from random import Random

import numpy as np

from wikinym.corpus.labeller import LABELLED_STATE
from wikinym.documents import ENTITY_TYPES
from wikinym.languages import Language
from wikinym.training.tagger_examples import Example

_LONGEST_TO_RESTYLE = 500
_NO_LABELS = np.zeros((0, 4), np.int32)
_WORD = re.compile(r"[^\W\d_]+")
# Two long words before a short one or a stop, which are most often a noun phrase.
_TWO_WORDS = re.compile(r"(?<= )[^\W\d_]{4,} [^\W\d_]{4,}(?= [^\W\d_]{1,3} |[,.])")
_SLOT = re.compile(r"\{(\w+)\}")
_QUOTATION = re.compile(r'(?<![^\s(])["“„«]\s?([^"“”„«»\n]{25,400}?)\s?["“”»]')
_PERSON, _ORGANISATION, _PLACE = (ENTITY_TYPES.index(type) + 1 for type in ("PER", "ORG", "LOC"))
# The share of the restyled texts that each change is tried on.
_SPEECH = 0.45
_BARE_LIST = 0.01
_SHORTENED = 0.04
_PRONOUN = 0.7
_JARGON = 0.18
_CUT_SHORT = 0.4
_FIRST_NAME = 0.7
_PARTNER = 0.03
_PHRASE = 0.3
_CALL = 0.3
_CRY = 0.22
_RECASED = 0.72


class Restyler:
    """Makes speech, headlines, careless typing, jargon, letters and datelines."""

    def __init__(self, examples: list[Example], language: Language, seed: int = 0) -> None:
        self._random = Random(seed)
        self._rules = rules = language.corpus
        self._pronouns = {
            word
            for forms in (language.references.subjects, language.references.objects)
            for words, agreements in forms.items()
            if {"man", "woman"} & set(agreements)
            for word in words.split()
        } - {word for words in language.references.definite_articles for word in words.split()}
        self._short = [example for example in examples if len(example.text) <= _LONGEST_TO_RESTYLE]
        self._speech = [quotation for example in examples for quotation in _quotations(example)]
        self._names: dict[str, list[str]] = {type: [] for type in ENTITY_TYPES}
        for text, labels in examples[::2]:
            for start, end, _, type in labels[labels[:, 3] > 0].tolist():
                self._names[ENTITY_TYPES[type - 1]].append(text[start:end])
        people = [name.split() for name in dict.fromkeys(self._names["PER"]) if " " in name and name.istitle()]
        self._names["GIVEN"] = [words[0] for words in people if words[0].isalpha() and len(words[0]) > 2]
        self._names["SURNAME"] = [words[-1] for words in people]
        places = set(self._names["LOC"])
        self._shortened = [shortened for example in examples for shortened in _shortened_names(example, places)]
        self._phrases = [
            phrase for phrase in rules.phrases if all(self._names.get(slot, True) for slot in _SLOT.findall(phrase))
        ]

    def examples(self, count: int) -> Iterator[Example]:
        casings: list[Callable[[Example], str]] = [
            lambda example: example.text.lower(),
            lambda example: example.text.upper(),
            self._lower_case_names,
            self._lower_case_names,
            self._headline,
            self._stray_capitals,
        ]
        # Stray capitals belong most to personal writing. Elsewhere a capital on a common word mostly marks a name.
        personal = [*casings, self._stray_capitals, self._stressed_phrase]
        for _ in range(count if self._short else 0):
            if self._shortened and self._chance(_SHORTENED):
                yield self._random.choice(self._shortened)
                continue
            if self._names["LOC"] and self._chance(_BARE_LIST):
                yield _joined(part for _ in range(5) for part in (self._name("LOC"), _plain(" ")))
                continue
            is_speech = bool(self._speech) and self._chance(_SPEECH)
            example = self._random.choice(self._speech if is_speech else self._short)
            if is_speech and self._chance(_PRONOUN):
                example = self._with_name_for_pronoun(example)
            if self._chance(_JARGON):
                example = self._with_jargon(example)
            if self._chance(_CUT_SHORT):
                example = self._cut_short(example)
            if self._chance(_FIRST_NAME):
                example = self._on_first_name_terms(example)
            if self._chance(_PARTNER):
                example = self._with_partner(example)
            if self._phrases and self._chance(_PHRASE):
                example = self._phrase(self._random.choice(self._phrases), example)
            elif self._names["GIVEN"] and self._chance(_CALL):
                example = self._beside(example, self._call(example.text))
            if self._chance(_CRY):
                example = self._beside(example, _plain(self._cry(example.text)))
            if self._chance(_RECASED):
                text = self._random.choice(personal if is_speech else casings)(example)
                # A few letters change their length with their case, which would shift the labels.
                if len(text) == len(example.text):
                    example = Example(text, example.labels)
            yield example

    def _chance(self, probability: float) -> bool:
        return self._random.random() < probability

    def _name(self, slot: str) -> Example:
        type = ENTITY_TYPES.index(slot) + 1 if slot in ENTITY_TYPES else _PERSON
        return _labelled(self._random.choice(self._names[slot]), type)

    def _phrase(self, phrase: str, sentence: Example) -> Example:
        parts = []
        for number, piece in enumerate(_SLOT.split(phrase)):
            if number % 2 == 0:
                parts.append(_plain(piece))
            elif piece == "TITLE":
                parts.append(_plain(self._random.choice(self._rules.titles)))
            elif piece in self._names:
                name = self._name(piece)
                is_dateline = piece == "LOC" and phrase.startswith("{LOC}") and self._chance(0.6)
                parts.append(_labelled(name.text.upper(), _PLACE) if is_dateline else name)
            else:
                parts.append(sentence)
        return _joined(parts)

    def _cut_short(self, example: Example) -> Example:
        """Headlines and queries are a few words with no full stop."""
        text, labels = example
        end = text.find(" ", self._random.randrange(15, 70))
        if end < 0:
            return example
        labels = labels[labels[:, 0] < end]
        return Example(text[: max(end, labels[:, 1].max(initial=0))], labels)

    def _on_first_name_terms(self, example: Example) -> Example:
        """A wiki hardly ever calls a person by a given name alone, and most other text does."""
        people = example.labels[example.labels[:, 3] == _PERSON]
        if not (len(people) and self._names["GIVEN"]):
            return example
        start, end, *_ = self._random.choice(people.tolist())
        return _replaced(example, start, end, self._name("GIVEN"))

    def _with_name_for_pronoun(self, example: Example) -> Example:
        """A wiki's quotations name few people, but they speak of many."""
        places = [word.span() for word in _WORD.finditer(example.text) if word[0].lower() in self._pronouns]
        places = [place for place in places if _is_unmarked(example, *place)]
        if not (places and self._names["GIVEN"]):
            return example
        name = self._name(self._random.choice(("GIVEN", "GIVEN", "SURNAME", "PER")))
        return _replaced(example, *self._random.choice(places), name)

    def _with_jargon(self, example: Example) -> Example:
        """Offices and manuals make abbreviations, terms, identifiers and placeholders of common words."""
        pairs = [pair for pair in _TWO_WORDS.finditer(example.text) if pair[0].islower()]
        pairs = [pair for pair in pairs if _is_unmarked(example, *pair.span())]
        if not pairs:
            return example
        pair = self._random.choice(pairs)
        words = [_capitalised(word) for word in pair[0].split()]
        letters = "".join(self._random.choices("".join(words), k=self._random.choice((2, 3, 3, 3, 4))))
        forms = {letters.upper(): 3, "".join(words): 3, " ".join(words): 1, "{" + words[-1] + "}": 1}
        [form] = self._random.choices(list(forms), list(forms.values()))
        return _replaced(example, *pair.span(), _plain(form))

    def _call(self, text: str) -> Example:
        """A given name, at times after a word that stands in for a greeting."""
        words = [word for word in _WORD.findall(text) if word.islower()]
        if not (words and self._chance(0.15)):
            return self._name("GIVEN")
        greeting = self._cry(text) if self._chance(0.3) else self._random.choice(words)
        return _joined([_plain(greeting.capitalize() + " "), self._name("GIVEN")])

    def _with_partner(self, example: Example) -> Example:
        """Join a second name of its kind to a name of one word, as in the parties to a deal."""
        for start, end, _, type in example.labels.tolist():
            slot = "SURNAME" if type == _PERSON else ENTITY_TYPES[type - 1]
            if type and self._names[slot] and example.text[start:end].isalpha():
                partner = self._name(slot)
                if partner.text.isalpha():
                    joint = _plain(self._random.choice("--/"))
                    return _replaced(example, end, end, _joined([joint, partner]))
        return example

    def _beside(self, example: Example, aside: Example) -> Example:
        """Put a word before or after the sentence, as when calling someone or crying out."""
        if self._chance(0.5):
            text = example.text
            if not (len(example.labels) and example.labels[0, 0] == 0) and len(text[:1].lower()) == 1:
                example = Example(text[:1].lower() + text[1:], example.labels)
            return _joined([aside, _plain(self._random.choice((", ", ", ", " ", "! ", "! "))), example])
        if example.text.endswith(".") and example.labels[:, 1].max(initial=0) < len(example.text):
            example = Example(example.text[:-1], example.labels)
        before, after = self._random.choice((", ", " ", " ", ". ", "! ")), self._random.choice(("", "", "!", "."))
        return _joined([example, _plain(before), aside, _plain(after)])

    def _cry(self, text: str) -> str:
        """Slang, a noise or a chat abbreviation: a few of the language's letters that make no name."""
        letters = self._random.choices("".join(_WORD.findall(text.lower())) or "o", k=self._random.choice((2, 3, 3, 4)))
        if self._chance(0.3):
            letters[self._random.randrange(len(letters))] *= 3
        return self._random.choice((str.lower, str.upper, str.upper, str.capitalize))("".join(letters))

    def _lower_case_names(self, example: Example) -> str:
        text = example.text
        for start, end, *_ in example.labels.tolist():
            if self._chance(0.5):
                start += " " in text[start:end] and self._chance(0.4)  # The first word may keep its capital.
                text = text[:start] + text[start:end].lower() + text[end:]
        return text

    def _headline(self, example: Example) -> str:
        shortest = self._random.choice((1, 4, 4))
        return _WORD.sub(lambda word: _capitalised(word[0]) if len(word[0]) >= shortest else word[0], example.text)

    def _stray_capitals(self, example: Example) -> str:
        def stressed(word: re.Match[str]) -> str:
            draw = self._random.random()
            return word[0].upper() if draw < 0.04 else _capitalised(word[0]) if draw < 0.14 else word[0]

        return _WORD.sub(stressed, example.text)

    def _stressed_phrase(self, example: Example) -> str:
        """Offices write their forms and posts with capitals, and reviewers their verdicts."""
        words = example.text.split(" ")
        places = [place for place in range(len(words) - 1) if all(map(_is_common, words[place : place + 2]))]
        if places:
            place = self._random.choice(places)
            words[place : place + 2] = map(_capitalised, words[place : place + 2])
        return " ".join(words)


def _quotations(example: Example) -> Iterator[Example]:
    """What a wiki has of speech in the first person. Titles in quotes have too few common words to count."""
    for match in _QUOTATION.finditer(example.text):
        if sum(map(str.islower, match[1].split())) >= 5:
            quotation = example.part(*match.span(1))
            if quotation.labels[:, 1].max(initial=0) <= len(quotation.text):
                yield quotation


def _shortened_names(example: Example, places: set[str]) -> Iterator[Example]:
    """News drops the place from the name of a team or body, and cuts short the region after a town."""
    text, last_end, last_type = example.text, 0, 0
    for start, end, _, type in example.labels.tolist():
        name = text[start:end]
        place, _, rest = name.rpartition(" ")
        if type == _ORGANISATION and place in places and rest.istitle():
            yield _sentence_with(example, start, end, _labelled(rest, type))
        elif type == last_type == _PLACE and text[last_end:start] == ", " and name.istitle() and name.isalpha():
            # Its offset decides in which way, if at all.
            for form in [name[:3], name[:4], (name[0] + name[-1]).upper()][start % 12 :][:1]:
                yield _sentence_with(example, start, end, _labelled(form, type))
        last_end, last_type = end, type


def _sentence_with(example: Example, start: int, end: int, name: Example) -> Example:
    """The sentence around these offsets, with the name in their place."""
    text = example.text
    first = max(text.rfind(". ", 0, start), text.rfind("\n", 0, start)) + 1
    last = text.find(". ", end) + 1 or len(text)
    # A full stop may be an initial's, inside a name.
    for label_start, label_end, *_ in example.labels.tolist():
        first = label_start if label_start < first < label_end else first
        last = label_end if label_start < last < label_end else last
    return _joined([example.part(first, start), name, example.part(end, last)])


def _replaced(example: Example, start: int, end: int, part: Example) -> Example:
    return _joined([example.part(0, start), part, example.part(end, len(example.text))])


def _is_unmarked(example: Example, start: int, end: int) -> bool:
    return not any(first < end and start < last for first, last, *_ in example.labels.tolist())


def _labelled(name: str, type: int) -> Example:
    return Example(name, np.array([[0, len(name), LABELLED_STATE, type]], np.int32))


def _is_common(word: str) -> bool:
    return len(word) > 3 and word.islower()


def _plain(text: str) -> Example:
    return Example(text, _NO_LABELS)


def _joined(parts: Iterable[Example]) -> Example:
    text, labels = "", [_NO_LABELS]
    for part in parts:
        if len(part.labels):
            labels.append(part.labels + np.array([len(text), len(text), 0, 0], np.int32))
        text += part.text
    return Example(text, np.concatenate(labels))


def _capitalised(word: str) -> str:
    return word[0].upper() + word[1:]
