# cython: language_level=3
"""A shallow parse in one pass: the noun phrases of a text, each with its clause and its role there."""

import cython
from cython.cimports.libc.stdint import uint32_t
from cython.cimports.wikinym.kb.entities import PER
from cython.cimports.wikinym.linking.references import lexicon as grammar
from cython.cimports.wikinym.linking.references import phrases as records
from cython.cimports.wikinym.linking.references.words import CONTENT, IS_COMMA, STARTS_SENTENCE, Words
from cython.cimports.wikinym.linking.spans import NAME, NONE, Span
from cython.cimports.wikinym.text import traits
from cython.cimports.wikinym.text.memory import Buffer

_LONGEST_PHRASE = cython.declare(cython.int, 10)
_SEMICOLON = cython.declare(uint32_t, ord(";"))


class Phrases:
    """The `lead` of a phrase is its very first token: that of "his" in "his wife Marie"."""

    def __init__(self, words: Words) -> None:
        self.words, self.lexicon = words, words.lexicon
        self.memory = Buffer()
        # Nothing but the next function word or verb shows where a phrase such as "the film music critic" ends.
        self.compounds = not (self.lexicon.head_first or self.lexicon.capitalises_nouns)

    def read(self) -> cython.int:
        self.count = self.paragraph = self.sentence = self.clauses = 0
        index: cython.int = 0
        while index < self.words.tokens.count:
            if self.words.has(index, STARTS_SENTENCE):
                if self.words.is_marked(index, traits.LINE_START):
                    self.paragraph, self.in_quotation = self.paragraph + 1, False
                self.sentence, self.brackets = self.sentence + 1, 0
                self._start_sentence()
            index = max(index + 1, self._step(index))
        return 0

    def _step(self, index: cython.int) -> cython.int:
        """Read what starts at this token, and return where it ends, or 0."""
        flags: uint32_t = self.words.items[index].flags
        following: cython.int = self.words.after(index)
        if self.words.items[index].span != NONE:
            return self._noun_phrase(index, NONE, index)
        if flags & CONTENT:
            if flags & grammar.NOUN or (self.compounds and self._is_noun(index)):
                return self._noun_phrase(index, NONE, index)
        elif flags & grammar.PRONOUN and (not flags & grammar.DETERMINER or self._is_clitic(index)):
            return self._pronoun(index)
        elif flags & grammar.DETERMINER and self.words.starts_noun_phrase(following):
            return self._noun_phrase(index, index, following)
        elif flags & grammar.RELATIVE:
            self._start_clause(self.last, True)
        elif flags & grammar.INFINITIVE and self.compounds and self.words.has(following, CONTENT | grammar.VERB):
            if not self.words.is_marked(following, traits.CAPITALISED | traits.DIGIT):
                # In "asked Pierre to help", the one who helps is Pierre.
                is_asked: cython.bint = self.last != NONE and self.items[self.last].end == index
                self._start_clause(self.last if is_asked else self.subject, self.in_subclause)
                return following + 1
        elif flags & (grammar.SUBORDINATOR | grammar.PREPOSITION) == grammar.SUBORDINATOR:
            self._start_clause(NONE, True)
        elif flags & grammar.SPEAKER:
            self._make_subject(self._add(index, index + 1, NONE, records.SUBJECT), self.words.before(index))
            self.items[self.count - 1].flags |= records.IS_APPOSED
        elif self.words.is_marked(index, traits.PUNCTUATION):
            self._punctuation(index)
        return 0

    def _start_sentence(self) -> cython.void:
        self.subject = self.outer_subject = self.main_subject = self.last = NONE
        self._start_clause(NONE, False)

    def _start_clause(self, subject: cython.int, is_subclause: cython.bint) -> cython.void:
        if self.subject != NONE:
            self.outer_subject = self.subject
        self.clauses += 1
        self.clause, self.subject, self.in_subclause = self.clauses, subject, is_subclause

    def _punctuation(self, index: cython.int) -> cython.void:
        token: cython.pointer[traits.Token] = self.words.tokens.items + index
        if token.flags & traits.QUOTE:
            self.in_quotation = not self.in_quotation
        elif token.flags & traits.OPENER:
            self.brackets += 1
        elif token.flags & traits.CLOSER:
            self.brackets = max(0, self.brackets - 1)
        elif self.words.tokens.text[token.start] == _SEMICOLON and not self.brackets:
            self._start_sentence()
        elif self.words.has(index, IS_COMMA) and self.in_subclause:
            if self.main_subject == NONE:
                if self.lexicon.verb_second:
                    self._start_clause(NONE, False)
            elif self.words.has(self.words.past(index + 1, grammar.ADVERB), grammar.VERB):
                self.clause, self.subject, self.in_subclause = self.main_clause, self.main_subject, False

    def _is_clitic(self, index: cython.int) -> cython.bint:
        """Whether a word such as the French "la" stands between a subject and its verb, where no article can."""
        if not self.lexicon.head_first or not self.words.items[index].entry.object:
            return False
        if self.words.has(self.words.after(index), grammar.AUXILIARY):
            return True
        before: cython.int = self.words.before(index)
        if self.words.has(before, grammar.ADVERB):
            before = self.words.before(before)
        if self.words.has(before, grammar.RELATIVE):
            return True
        if self.subject == NONE or self.items[self.subject].end != before + 1:
            return False
        # Not in "a-t-il le droit".
        return not self.words.is_marked(before - 1, traits.DASH) and not self.words.is_name(self.words.after(index))

    def _pronoun(self, index: cython.int) -> cython.int:
        entry: cython.pointer[cython.const[grammar.Entry]] = self.words.items[index].entry
        before: cython.int = self.words.before(index)
        phrase: cython.pointer[records.Phrase]
        if entry.possessive and not self._is_clitic(index):
            if self.words.has(before, grammar.DEFINITE) and not self.words.has(before, grammar.RELATIVE):
                return 0  # "le son"
            has_other_use: cython.bint = entry.object or entry.flags & grammar.VERB
            if not has_other_use or self.words.starts_noun_phrase(index + 1):
                phrase = self._add(index, index + 1, NONE, records.POSSESSOR)
                phrase.flags |= records.IS_PRONOUN
                phrase.agreement = entry.possessive
                if self.words.has(before, grammar.CONJUNCTION) and self.last != NONE:
                    phrase.flags |= records.IS_JOINED if self.items[self.last].end == before else 0
                return self._noun_phrase(index, NONE, index + 1)
            if not entry.object:
                return 0
        phrase = self._add(index, index + 1, NONE, records.SUBJECT)
        if entry.object or entry.reflexive:
            self._place(phrase, index, entry.subject != 0)
        else:
            self._make_subject(phrase, before)
        phrase.agreement = entry.subject if phrase.role == records.SUBJECT else entry.object | entry.reflexive
        phrase.flags |= records.IS_APPOSED if self.words.is_impersonal(index) else records.IS_PRONOUN
        phrase.flags |= records.IS_REFLEXIVE if entry.reflexive else 0
        return index + 1

    def _is_noun(self, index: cython.int) -> cython.bint:
        """Whether a word that is in no list is likelier to be in a noun phrase than to be a verb."""
        if self.words.has(index, grammar.PLURAL_NOUN) and self.words.has(index, grammar.VERB):
            after_preposition: cython.bint = self.words.has(index - 1, grammar.PREPOSITION)
            return after_preposition or self.words.has(index + 1, grammar.VERB) or self.words.before(index) < 0
        if self.words.has(index, grammar.VERB | grammar.PARTICIPLE):
            return False
        before: cython.int = self.words.before(index)
        if self.words.has(before, grammar.PRONOUN) and self.words.items[before].entry.subject:
            return False
        return not self.words.has(before, grammar.AUXILIARY | grammar.COPULA | grammar.SPEAKER | grammar.RELATIVE)

    def _has_head(self, head: cython.int, index: cython.int) -> cython.bint:
        """Whether the phrase is complete before the common word at `index`."""
        if self.compounds:
            return self.words.items[index].span == NONE and not self._is_noun(index)
        if head == NONE or self.words.is_marked(index, traits.GLUED):
            return head == NONE
        if self.lexicon.capitalises_nouns:
            return self.words.is_marked(head, traits.CAPITALISED)
        return self.words.has(head, grammar.NOUN) or not self.words.has(index, grammar.NOUN)

    def _noun_phrase(self, lead: cython.int, article: cython.int, start: cython.int) -> cython.int:
        """Read the words from `start` up to the head of their phrase, and any phrase that this possesses."""
        spans: cython.pointer[Span] = self.words.spans.items
        while True:
            head: cython.int = NONE
            span: cython.int = NONE
            index: cython.int = start
            while index - start < _LONGEST_PHRASE and (index == lead or not self.words.has(index, STARTS_SENTENCE)):
                found: cython.int = self.words.items[index].span
                if index > start and self.words.is_marked(index, traits.DASH) and found == NONE:
                    if not self.words.is_marked(index + 1, traits.GLUED):
                        break
                    index += 1
                    continue
                is_name: cython.bint = self.words.is_name(index)
                if found == NONE and not self.words.has(index, CONTENT):
                    break
                if not is_name and index > start and self._has_head(head, index):
                    break
                if span != NONE and spans[span].kind == NAME:
                    self._add(spans[span].first, spans[span].end, span, records.MODIFIER)
                span = found
                if is_name:
                    head, index = index - 1 if index > start else NONE, spans[span].end
                    if not self.compounds or spans[span].type == PER:
                        break
                else:
                    head, index = index, index + 1 if span == NONE else spans[span].end
                    head = head if self.lexicon.head_first else index - 1
            if span == NONE and head == NONE:
                return index
            phrase: cython.pointer[records.Phrase] = self._add(start, index, span, records.POSSESSOR)
            phrase.noun = head
            if span != NONE and spans[span].kind == NAME:
                phrase.first = spans[span].first
                if head != NONE and (article != NONE or self.words.has(head, grammar.NOUN)):
                    phrase.flags |= records.HAS_TITLE
            possessed: cython.int = self.words.past_possessive(index)
            if possessed == NONE:
                entry: cython.pointer[cython.const[grammar.Entry]] = self.words.items[article].entry
                self._place(phrase, lead, entry.subject_article != 0 or entry.other_article == 0)
            self._note_article(phrase, article)
            if possessed == NONE:
                return index
            article, start = NONE, possessed

    def _add(
        self, first: cython.int, end: cython.int, span: cython.int, role: cython.int
    ) -> cython.pointer[records.Phrase]:
        memory: cython.p_void = self.memory.reserve((self.count + 1) * cython.sizeof(records.Phrase))
        self.items = cython.cast(cython.pointer[records.Phrase], memory)
        phrase: cython.pointer[records.Phrase] = self.items + self.count
        self.count += 1
        phrase.first, phrase.end, phrase.span, phrase.role, phrase.agreement = first, end, span, role, 0
        phrase.noun = phrase.describes = phrase.referent = NONE
        phrase.paragraph, phrase.sentence, phrase.clause = self.paragraph, self.sentence, self.clause
        phrase.governor, phrase.previous = self.subject, self.last
        phrase.flags = (
            (records.IN_BRACKETS if self.brackets else 0)
            | (records.IN_QUOTATION if self.in_quotation else 0)
            | (records.IN_SUBCLAUSE if self.in_subclause else 0)
            | (records.IS_FRONTED if self.main_subject == NONE else 0)
        )
        return phrase

    def _note_article(self, phrase: cython.pointer[records.Phrase], article: cython.int) -> cython.void:
        last: cython.int = phrase.end - 1
        is_name: cython.bint = self.words.is_name(last)
        if article == NONE and is_name and self.words.items[phrase.first].entry.flags & grammar.DEFINITE:
            article = phrase.first  # "The Times", or a given span "the film"
        if article == NONE:
            return
        entry: cython.pointer[cython.const[grammar.Entry]] = self.words.items[article].entry
        # The article of "der Fluss Elbe" is not the name's.
        if not is_name or phrase.noun == NONE:
            phrase.flags |= records.HAS_ARTICLE
            phrase.agreement = entry.subject_article if phrase.role == records.SUBJECT else entry.other_article
        if not entry.flags & grammar.DEFINITE or self.words.after(article) != last:
            return
        if is_name and self.words.is_marked(last, traits.CAPITALISED) and not self.words.has(last, grammar.NOUN):
            return
        # "The president of France" and "the film that won" say themselves which one is meant.
        if not self.words.has(phrase.end, grammar.RESTRICTS):
            phrase.flags |= records.MAY_DESCRIBE
            # "du film" and "im Film" have a preposition in their article.
            phrase.first = last if entry.flags & grammar.PREPOSITION else article

    def _place(
        self, phrase: cython.pointer[records.Phrase], lead: cython.int, may_be_subject: cython.bint
    ) -> cython.void:
        """Give a phrase its role."""
        before: cython.int = self.words.before(lead)
        verb: cython.int = self.words.past(self.words.past_brackets(phrase.end), grammar.ADVERB)
        if self.words.has(verb, grammar.VERB) and not self.words.has(verb, STARTS_SENTENCE):
            phrase.flags |= records.BEFORE_VERB
            phrase.flags |= records.BEFORE_PLURAL_VERB if self.words.has(verb, grammar.PLURAL_VERB) else 0
        before_verb: cython.bint = phrase.flags & records.BEFORE_VERB != 0 and not self.lexicon.verb_second
        is_oblique: cython.bint = self.words.has(before, grammar.PREPOSITION) or self.words.has(
            lead, grammar.PREPOSITION
        )
        if is_oblique and before_verb:
            # "After Curie left", and "In 1891 Curie left".
            is_adrift: cython.bint = phrase.noun != NONE and self.words.is_name(phrase.first) and self.subject == NONE
            is_oblique = not self.words.has(before, grammar.SUBORDINATOR) and not (
                is_adrift and not self.words.has(phrase.noun, grammar.NOUN)
            )
        phrase.role = records.OBLIQUE if is_oblique else records.OBJECT
        if not is_oblique and not self._attach(phrase, lead) and may_be_subject and not self.brackets:
            follows_verb: cython.bint = self.words.has(before, grammar.VERB | grammar.PARTICIPLE)
            is_first: cython.bint = self.subject == NONE and (self.lexicon.verb_second or not follows_verb)
            is_first |= self.main_subject == NONE and self.words.has(before, IS_COMMA)
            if self.lexicon.verb_second or self.words.has(lead, grammar.PRONOUN):
                is_first |= self.words.has(before, grammar.CONJUNCTION)
            # A bare word or number, such as "Yesterday", needs a verb to show that it is a subject.
            is_bare: cython.bint = phrase.span == NONE and phrase.noun != NONE and lead == phrase.first
            if before_verb or (is_first and not (is_bare and not self.words.has(phrase.noun, grammar.NOUN))):
                self._make_subject(phrase, before)
        if not (phrase.flags & records.IS_APPOSED or self.brackets):
            self.last = self.count - 1

    def _attach(self, phrase: cython.pointer[records.Phrase], lead: cython.int) -> cython.bint:
        """Whether the phrase belongs with an earlier one: in a list, as an apposition or as a predicate."""
        is_name: cython.bint = self.words.is_name(phrase.end - 1)
        is_common: cython.bint = not is_name and phrase.noun != NONE
        before: cython.int = self.words.before(lead)
        before -= self.words.has(before, grammar.ADVERB)
        if is_common and self.subject != NONE and self.words.has(before, grammar.COPULA):
            phrase.describes, phrase.flags = self.subject, phrase.flags | records.IS_APPOSED
            return True
        if self.last == NONE:
            return False
        last: cython.pointer[records.Phrase] = self.items + self.last
        gap: cython.int = self.words.past_brackets(last.end)
        has_comma: cython.bint = self.words.has(gap, IS_COMMA)
        has_conjunction: cython.bint = self.words.has(gap + has_comma, grammar.CONJUNCTION)
        if not (has_comma or has_conjunction) or gap + has_comma + has_conjunction != lead:
            return False
        if phrase.flags & records.BEFORE_VERB and (last.role != records.SUBJECT or not has_conjunction):
            return False
        last_is_name: cython.bint = self.words.is_name(last.end - 1)
        if not has_conjunction and is_name and not last_is_name and self.words.has(last.noun, grammar.NOUN):
            if self.main_subject == NONE and not self.words.is_marked(phrase.end, traits.PUNCTUATION):
                return False
            phrase.noun, last.flags = last.noun, last.flags | records.IS_APPOSED
            phrase.flags |= records.HAS_TITLE
            self.main_subject = self.count - 1 if self.main_subject == self.last else self.main_subject
            self.subject = self.count - 1 if self.subject == self.last else self.subject
        elif not has_conjunction and self.main_subject == NONE:
            return False
        elif not has_conjunction and is_common and last_is_name:
            phrase.describes, phrase.flags = self.last, phrase.flags | records.IS_APPOSED
        elif has_conjunction or last.role != records.SUBJECT:
            last.flags |= records.IN_LIST if has_conjunction else 0
            phrase.flags |= records.IN_LIST if has_conjunction else 0
        phrase.role = last.role
        return True

    def _make_subject(self, phrase: cython.pointer[records.Phrase], before: cython.int) -> cython.void:
        opens_subclause: cython.bint = self.words.has(before, grammar.SUBORDINATOR)
        if self.subject != NONE or opens_subclause:
            self._start_clause(NONE, opens_subclause or not self.words.has(before, IS_COMMA | grammar.CONJUNCTION))
        self.subject = self.last = self.count - 1
        phrase.role, phrase.clause, phrase.governor = records.SUBJECT, self.clause, self.outer_subject
        if self.in_subclause:
            phrase.flags |= records.IN_SUBCLAUSE
        else:
            phrase.flags &= ~cython.cast(uint32_t, records.IN_SUBCLAUSE | records.IS_FRONTED)
            self.main_subject, self.main_clause = self.subject, self.clause
