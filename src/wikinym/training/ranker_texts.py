"""The ranker's training texts: excerpts of labelled articles, made to look like the texts that users have."""

import random
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from wikinym.corpus.articles import Article
from wikinym.corpus.labeller import SilverMention

# In place of an entity: the name has none, or the labels do not tell.
NO_ARTICLE, OPEN = -1, -2

# Long articles would otherwise fill the sample with a few topics.
_STORY_SENTENCES = 50
_SHORT_TEXTS_PER_SENTENCE = 0.3
# A query may be a bare name.
_SHARE_OF_LINKS_ALONE = 0.1
_SHARE_OF_SHORT_FORMS_PAIRED = 0.5
_SHARE_OF_LINKS_CUT = 0.7
_MOST_CLASHES_PER_NAME = 3


class Labelled(NamedTuple):
    start: int
    end: int
    entity: int
    is_link: bool = False
    is_short_form: bool = False


class Text(NamedTuple):
    text: str
    labels: list[Labelled]
    # Which of them are examples. The others are only context.
    wanted: list[bool]


class _Place(NamedTuple):
    """A sentence, and one of its mentions."""

    text: str
    labels: list[Labelled]
    position: int

    @property
    def label(self) -> Labelled:
        return self.labels[self.position]


class Texts:
    def __init__(self) -> None:
        self._chance = random.Random(0)
        self._texts: list[Text] = []
        # Links of one word by their spelling, and longer names by their first and last word.
        self._short: dict[str, list[_Place]] = defaultdict(list)
        self._long: dict[str, list[_Place]] = defaultdict(list)
        # By entity, a sentence that has a short form of it.
        self._short_forms: dict[int, _Place] = {}

    def add(self, article: Article, mentions: list[SilverMention], sentences: list[tuple[int, int, bool]]) -> None:
        """Stretches as long as a news story, and single sentences, some in one case as queries and headlines are."""
        labels = self._labels(article, mentions)

        def cut(start: int, end: int) -> tuple[str, list[Labelled]]:
            inside = labels[bisect_left(labels, (start,)) : bisect_left(labels, (end,))]
            moved = [Labelled(each.start - start, each.end - start, *each[2:]) for each in inside if each.end <= end]
            return article.text[start:end], moved

        stories = [sentences[:_STORY_SENTENCES], sentences[_STORY_SENTENCES:]]
        first = self._chance.randrange(max(1, len(stories[1]) - _STORY_SENTENCES))
        stories[1] = stories[1][first : first + _STORY_SENTENCES]
        for story in filter(None, stories):
            self._add_text(*cut(story[0][0], story[-1][1]))
        single = [cut(start, end) for start, end, _ in stories[0] + stories[1]]
        for text, inside in self._chance.sample(single, int(len(single) * _SHORT_TEXTS_PER_SENTENCE)):
            recased = self._chance.choices((text, text.lower(), text.upper()), (75, 20, 5))[0]
            self._add_text(recased if len(recased) == len(text) else text, inside)
        for label in labels:
            if label.is_link and self._chance.random() < _SHARE_OF_LINKS_ALONE:
                self._add_text(*cut(label.start, label.end))
        self._note_names(single)

    def all(self) -> Iterator[Text]:
        yield from self._texts
        yield from self._clashes()

    def _labels(self, article: Article, mentions: list[SilverMention]) -> list[Labelled]:
        """The editors' links, concepts and red links among them, and the names that they left unlinked."""
        links = zip(
            article.link_starts.tolist(), article.link_ends.tolist(), article.link_entities.tolist(), strict=True
        )
        names = {mention.start: mention.end for mention in mentions if mention.origin == "link"}
        labels, starts = [], {mention.start for mention in mentions}
        for start, end, entity in links:
            # The tagger finds two names in "Paris, Texas", where an editor makes one link.
            cut = names.get(start, end)
            if cut + 2 < end and article.text.startswith(", ", cut) and self._chance.random() < _SHARE_OF_LINKS_CUT:
                labels.append(Labelled(start, cut, entity, is_link=True))
                if cut + 2 not in starts:
                    labels.append(Labelled(cut + 2, end, OPEN))
            else:
                labels.append(Labelled(start, end, entity, is_link=True))
        for start, end, entity, _, origin, sure in mentions:
            if origin != "link":
                is_short_form = origin in ("partial_name", "acronym")
                labels.append(Labelled(start, end, entity if sure else OPEN, False, is_short_form))
        return sorted(labels)

    def _add_text(self, text: str, labels: list[Labelled]) -> None:
        # A repeated name is no example: its label only copies a link, also where the words beside it say otherwise.
        wanted = [label.entity != OPEN and (label.is_link or label.is_short_form) for label in labels]
        if any(wanted):
            self._texts.append(Text(text, labels, wanted))

    def _note_names(self, sentences: list[tuple[str, list[Labelled]]]) -> None:
        """Keep the names for `_clashes`. Pair some short forms with their full names, so that not all pairs clash."""
        full_names: dict[int, _Place] = {}
        for text, labels in sentences:
            for index, label in enumerate(labels):
                place, words = _Place(text, labels, index), text[label.start : label.end].split()
                if label.entity < 0 or not words or words[-1].islower():
                    continue
                if len(words) > 1:
                    if label.entity not in full_names:
                        for word in {words[0], words[-1]}:
                            self._long[word].append(place)
                    full_names[label.entity] = place
                elif label.is_link:
                    self._short[words[0]].append(place)
                else:
                    self._short_forms[label.entity] = place
                    if label.entity in full_names and self._chance.random() < _SHARE_OF_SHORT_FORMS_PAIRED:
                        self._texts.append(_joined([full_names[label.entity], place]))

    def _clashes(self) -> Iterator[Text]:
        """Sentences in which one word names two things. An article seldom has that, and links the second less."""
        for word, places in self._short.items():
            for others in (self._long.get(word, []), places):
                for place in self._chance.sample(places, min(len(places), len(others), _MOST_CLASHES_PER_NAME)):
                    other = self._chance.choice(others)
                    if other.label.entity != place.label.entity and other.text != place.text:
                        short_form = self._short_forms.get(other.label.entity) if others is not places else None
                        rest = [place, short_form] if short_form and self._chance.random() < 0.5 else [place]
                        yield _joined([other, *self._chance.sample(rest, len(rest))])


def _joined(places: list[_Place]) -> Text:
    """The sentences as one text. The mention of each but the first is an example."""
    text, labels, wanted = "", [], []
    for place in places:
        labels += [Labelled(label.start + len(text), label.end + len(text), *label[2:]) for label in place.labels]
        wanted += [bool(text) and index == place.position for index in range(len(place.labels))]
        text += place.text + " "
    return Text(text, labels, wanted)
