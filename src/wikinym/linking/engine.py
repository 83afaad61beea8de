# cython: language_level=3
"""The steps of linking, in order. One engine serves one thread."""

from collections.abc import Sequence
from typing import Any

import cython
from cython.cimports.libc.stdint import uint32_t
from cython.cimports.wikinym.kb.entities import NAME_GRADE, EntityTable
from cython.cimports.wikinym.kb.words import WordIndex
from cython.cimports.wikinym.linking.choices import ChoiceList
from cython.cimports.wikinym.linking.dictionary import Dictionary
from cython.cimports.wikinym.linking.genders import Genders
from cython.cimports.wikinym.linking.mentions import MentionMaker
from cython.cimports.wikinym.linking.own_entities.index import OwnEntities
from cython.cimports.wikinym.linking.own_entities.matching import OwnNames
from cython.cimports.wikinym.linking.partial_names import PartialNames
from cython.cimports.wikinym.linking.ranking.ranker import Ranker
from cython.cimports.wikinym.linking.references.resolver import Resolver
from cython.cimports.wikinym.linking.spans import CONCEPT, NONE, Span, SpanList
from cython.cimports.wikinym.linking.tagging.survey import Survey
from cython.cimports.wikinym.linking.tagging.tagger import Tagger
from cython.cimports.wikinym.linking.word_forms import WordForms
from cython.cimports.wikinym.spotting.spotter import Spot
from cython.cimports.wikinym.text import traits
from cython.cimports.wikinym.text.memory import Buffer
from cython.cimports.wikinym.text.tokens import Tokens, copy_text

from wikinym.documents import Mention
from wikinym.formats.type_labels import built_in_type
from wikinym.kb.entities import TYPE_NAMES
from wikinym.kb.models import open_model
from wikinym.kb.store import KnowledgeBase
from wikinym.linking.options import DEFAULT_THRESHOLD, Options
from wikinym.spotting.spotter import open_spotter

_PLAINLY_A_NAME = cython.declare(cython.float, 0.98)


class Engine:
    def __init__(
        self, kb: KnowledgeBase, dictionary_only: bool, own: OwnEntities | None = None, model: Any = None
    ) -> None:
        """`model` has `labels`, and makes its `steps` for an engine."""
        self.kb, self.own = kb, own
        self.tokens = Tokens(kb.language)
        self.words = WordIndex(kb)
        self.spotter = open_spotter(kb, self.tokens)
        self.entities = EntityTable(kb)
        self.choices = ChoiceList()
        capitalises_nouns = kb.language.text.capitalises_nouns
        self.dictionary = Dictionary(self.spotter, self.words, self.entities, self.choices, capitalises_nouns)
        self.genders = Genders(kb, self.tokens, self.entities, own)
        self.ranker = Ranker(kb, self.tokens, self.words, self.entities, self.genders, self.choices)
        self.tags = not dictionary_only and open_model(kb, "tagger") is not None
        if self.tags:
            self.tagger = Tagger(kb, self.spotter, self.words)
        self.ranks = not dictionary_only and self.ranker.is_trained
        self.partial_names = PartialNames(self.spotter.name_forms, self.entities, self.genders, self.tags)
        self.word_forms = WordForms(kb, self.spotter)
        self.steering = self.dictionary.steering = self.ranker.passage.steering
        if own is not None:
            self.own_names = OwnNames(own, self.spotter, self.words, self.genders, self.choices, self.steering)
            self.entities.type = own.wiki.type
        self.maker = MentionMaker(self.entities, own, self.choices, self.steering)
        if model is not None:
            self.survey = self.tagger.survey if self.tags else Survey(kb, self.spotter, self.words, None)
            self.taught = model.steps(self.survey, self.entities, self.choices, self.steering)
            self.maker.type_names += model.labels
        self.resolver: Resolver  # None until a caller asks for references
        self.dictionary_only = dictionary_only
        self.spans, self.extra, self.spare, self.results = SpanList(), SpanList(), SpanList(), SpanList()
        self.certain = SpanList()
        self.text_memory, self.bounds_memory = Buffer(), Buffer()

    def link(self, texts: list[str], options: Options) -> list[list[Mention]]:
        """Find and link the mentions of each text. All but making the Python objects runs without the lock."""
        self._set_options(options, DEFAULT_THRESHOLD)
        count: cython.Py_ssize_t = len(texts)
        # Where each text ends in the memory for texts, and then where its spans end among the results.
        bounds = cython.cast(cython.p_longlong, self.bounds_memory.reserve(8 * count))
        start: cython.longlong = 0
        index: cython.Py_ssize_t
        for index in range(count):
            copy_text(texts[index], self.text_memory, start)
            bounds[index] = start = start + len(texts[index])
        with cython.nogil:
            start = 0
            for index in range(count):
                self._read(cython.cast(cython.pointer[uint32_t], self.text_memory.data) + start, bounds[index] - start)
                self._find()
                self._finish(False)
                start, bounds[index] = bounds[index], self.results.count
        mentions = []
        start = 0
        for index in range(count):
            mentions.append(self.maker.make(texts[index], self.results.items + start, bounds[index] - start))
            start = bounds[index]
        return mentions

    def link_spans(self, text: str, spans: Sequence[tuple[int, int, str | None]], options: Options) -> list[Mention]:
        """Link exactly these spans, which must be sorted and lie inside the text. A span's label guides its link."""
        types: bytes = bytes([TYPE_NAMES.index(built_in_type(span[2])) for span in spans])
        self._set_options(options, 0)
        self.steering.set(options.only and options.only.rows, any(types))
        self._read_given(text, [span[:2] for span in spans])
        given_types = cython.cast(cython.p_uchar, types)
        with cython.nogil:
            self._link_given(given_types)
            self._finish(True)
        return self.maker.make(text, self.results.items, self.results.count)

    def link_rest(self, text: str, certain: Sequence[tuple[int, int, int]], options: Options) -> list[Mention]:
        """Take these mentions of entities as they are, and find and link the others. They must not overlap."""
        self._set_options(options, DEFAULT_THRESHOLD)
        self._read_given(text, [mention[:2] for mention in certain])
        index: cython.int
        for index in range(self.spans.count):
            span: cython.pointer[Span] = self.spans.items + index
            span.entity, span.score, span.settled = certain[index][2], 1, True
            if not 0 <= span.entity < self.entities.count:
                raise IndexError(span.entity)
            if self.entities.is_name[span.entity] < NAME_GRADE:
                span.kind = CONCEPT
        self.certain.extend(self.spans)
        self.spans.count = 0
        with cython.nogil:
            self._find()
            self._finish(False)
        return self.maker.make(text, self.results.items, self.results.count)

    def examples(
        self, text: str, spans: Sequence[tuple[int, int]], wanted: Sequence[bool], mistyped: dict[int, int]
    ) -> list[tuple[int, list[int], list[int], bytes]]:
        """What the ranker would see of these spans. See `Ranker.examples`.

        `mistyped` gives, by the number of a span, a type that is to stand in for the tagger's.
        """
        self._read_given(text, spans)
        if self.tags:
            self.tagger.assign_types(self.spans)
            for number, type in mistyped.items():
                span: cython.pointer[Span] = self.spans.items + cython.cast(cython.int, number)
                shares: cython.p_float = span.type_probabilities
                if span.type:
                    shares[span.type - 1], shares[type - 1] = shares[type - 1], shares[span.type - 1]
                    span.type = type
        return self.ranker.examples(self.spans, wanted)

    def _read_given(self, text: str, spans: Sequence[tuple[int, int]]) -> None:
        copy_text(text, self.text_memory, 0)
        self._read(cython.cast(cython.pointer[uint32_t], self.text_memory.data), len(text))
        for start, stop in spans:
            first: cython.int = self.tokens.first_ending_after(start)
            end: cython.int = self.tokens.first_ending_after(stop)
            end += self.tokens.items[end].start < stop
            span: cython.pointer[Span] = self.spans.add(self.tokens, first, max(first, end))
            span.start, span.stop, span.may_be_unknown = start, stop, True

    def _set_options(self, options: Options, default_threshold: cython.double) -> cython.int:
        self.concepts, self.references = options.concepts, bool(options.references)
        if self.references:
            self.resolver = self.resolver or Resolver(
                self.kb, self.tokens, self.spans, self.entities, self.own, self.genders
            )
            self.resolver.takes_last = options.references == "last"
        self.choices.wanted, self.choices.explain = max(options.candidates, options.explain), options.explain
        self.steering.set(options.only and options.only.rows, False)
        self.maker.candidates = options.candidates
        self.maker.threshold = default_threshold if options.threshold is None else options.threshold
        self.results.count = self.choices.count = 0
        return 0

    def _read(self, text: cython.pointer[cython.const[uint32_t]], length: cython.int) -> cython.int:
        self.tokens.split(text, length)
        self.words.look_up(self.tokens)
        self.spans.count = self.certain.count = 0
        return 0

    def _find(self) -> cython.int:
        seen: uint32_t = self.tokens.flags_of(0, self.tokens.count)
        uncased: cython.bint = not seen & traits.HAS_UPPER or not self.tokens.case_sensitive
        is_taught: cython.bint = self.taught is not None
        if self.tags:
            self.spotter.scan(self.tagger.read() or self.concepts or (is_taught and self.taught.lower_case), False)
            self.tagger.tag(self.spans)
            self._add_from_dictionary(uncased)
        else:
            self.spotter.scan(uncased or self.concepts, False)
            self.dictionary.find(self.spans, True, self.concepts, uncased)
        if is_taught:
            self._find_taught()
        if self.own is not None:
            self.own_names.find(self.spans, uncased, self.tags)
        if self.certain.count:
            self.spare.merge(self.certain, self.spans)
            self.spans.become(self.spare)
        # The tagger knows nothing of a user's names, and so nothing of their short forms.
        if not self.dictionary_only and (
            not (self.tags or is_taught) or (self.own is not None and self.own_names.found.count)
        ):
            self.partial_names.find_unspotted(self.spans, self.extra)
            self._fill_gaps()
        if self.ranks:
            self.ranker.rank(self.spans, False)
        elif self.tags or is_taught:
            self._link_by_dictionary()
        return 0

    def _find_taught(self) -> cython.int:
        """A user's model decides where the names are. Concepts stay where it finds none."""
        if not self.tags:
            self.partial_names.find_unspotted(self.spans, self.extra)
            self._fill_gaps()
            self.spotter.scan(self.survey.read() or self.taught.lower_case, False)
            self.survey.read_spots()
            self.survey.finish()
        self.extra.count = 0
        index: cython.int
        for index in range(self.spans.count if self.concepts else 0):
            if self.spans.items[index].kind == CONCEPT:
                self.extra.append(self.spans.items + index)
        self.taught.find(self.spans)
        return self._fill_gaps() if self.extra.count else 0

    def _add_from_dictionary(self, uncased: cython.bint) -> cython.int:
        """Concepts, and the names of a bare list such as "Oslo Bern Rome", in which the tagger finds no bounds."""
        if not self.concepts and (uncased or not self._missed_a_plain_name()):
            return 0
        self.spare.count = self.extra.count = 0
        self.dictionary.find(self.spare, not uncased, self.concepts, uncased)
        index: cython.int
        for index in range(self.spare.count):
            span: cython.pointer[Span] = self.spare.items + index
            follows: cython.bint = index > 0 and (span - 1).end == span.first and (span - 1).kind != CONCEPT
            leads: cython.bint = (
                index + 1 < self.spare.count and (span + 1).first == span.end and (span + 1).kind != CONCEPT
            )
            if span.kind == CONCEPT or ((follows or leads) and span.type and span.confidence > _PLAINLY_A_NAME):
                self.extra.append(span)
        return self._fill_gaps()

    def _missed_a_plain_name(self) -> cython.bint:
        """One beside a capital, as in a list. False for most texts, which spares them a pass of the dictionary."""
        number: cython.int = 0
        index: cython.int
        for index in range(self.spotter.count):
            spot: cython.pointer[Spot] = self.spotter.spots + index
            while number < self.spans.count and self.spans.items[number].end <= spot.first:
                number += 1
            if number < self.spans.count and self.spans.items[number].first < spot.end:
                continue
            beside: uint32_t = self.tokens.items[spot.first - 1].flags | self.tokens.items[spot.end].flags
            if beside & traits.HAS_UPPER and self.dictionary.as_name(spot, False) > _PLAINLY_A_NAME:
                return True
        return False

    def _link_given(self, types: cython.pointer[cython.const[cython.uchar]]) -> cython.int:
        if self.tags:
            self.tagger.assign_types(self.spans)
        elif self.taught is not None:
            self.survey.read()
        index: cython.int
        for index in range(self.spans.count):
            if types[index]:
                self.steering.give_type(self.spans.items + index, types[index])
        if self.own is not None:
            self.own_names.link_given(self.spans)
        if self.ranks:
            self._rank_among_others()
        else:
            self._link_by_dictionary()
        for index in range(self.spans.count):
            span: cython.pointer[Span] = self.spans.items + index
            if not 0 <= span.entity < self.entities.count or self.entities.is_name[span.entity] >= NAME_GRADE:
                continue
            if not self.tokens.flags_of(span.first, span.end) & traits.HAS_UPPER or not span.type:
                span.kind, span.type = CONCEPT, 0
        return 0

    def _link_by_dictionary(self) -> cython.int:
        index: cython.int
        for index in range(self.spans.count):
            span: cython.pointer[Span] = self.spans.items + index
            if span.settled or span.entity != NONE:
                continue
            name: cython.int = self.ranker.passage.finder.closest_name(
                self.tokens.text + span.start, span.stop - span.start
            )
            if name != NONE:
                self.dictionary.link(span, name)
        return 0

    def _rank_among_others(self) -> cython.int:
        """Names that the caller did not ask about are clues all the same."""
        self.extra.count = 0
        self.spotter.scan(False, False)
        self.dictionary.find(self.extra, True, False, False)
        self.spare.merge(self.spans, self.extra)
        self.ranker.rank(self.spare, True)
        if self.own is not None and self.ranker.weighs_fuller_names:
            self.own_names.contest.decide(self.spare)  # while the fuller names are still there
        self.spans.count = 0
        places = cython.cast(cython.p_int, self.bounds_memory.reserve(4 * self.spare.count))
        index: cython.int
        for index in range(self.spare.count):
            places[index] = self.spans.count if self.spare.items[index].may_be_unknown else NONE
            if places[index] != NONE:
                self.spans.append(self.spare.items + index)
        # A short form of a name that is left out already has that name's entity.
        for index in range(self.spans.count):
            if self.spans.items[index].antecedent != NONE:
                self.spans.items[index].antecedent = places[self.spans.items[index].antecedent]
        return 0

    def _fill_gaps(self) -> cython.int:
        """Add the extra spans that overlap none of the spans."""
        self.spare.merge(self.spans, self.extra)
        return self.spans.become(self.spare)

    def _finish(self, given: cython.bint) -> cython.int:
        index: cython.int
        for index in range(self.spans.count):
            span: cython.pointer[Span] = self.spans.items + index
            span.key = self.tokens.folded_key(span.first, span.end)
        self.word_forms.finish(self.spans, given)
        self.genders.keep_apart(self.spans)
        if not (self.ranks and self.ranker.weighs_fuller_names):
            self.partial_names.resolve(self.spans)
        if self.steering.has_types:
            self.steering.part_from_other_types(self.spans)
        if self.own is not None:
            self.own_names.contest.decide(self.spans)
        if self.references:
            self.resolver.resolve(given)
        if self.taught is not None:
            self.taught.label(self.spans, given)
        if self.steering.restricts:
            self.steering.unlink_others(self.spans)
        return self.results.extend(self.spans)
