# cython: language_level=3
"""Collects the labelled sentences of many articles into flat columns."""

from array import array

import cython
from cython.cimports.cpython.array import extend_buffer
from cython.cimports.libc.stdint import uint64_t
from cython.cimports.wikinym.corpus.labeller import HEADING, LOST_WORDS, UNACCOUNTED, Labeller, Sentence
from cython.cimports.wikinym.corpus.marks import LABELLED, LINK, Mark
from cython.cimports.wikinym.kb.entities import MISC
from cython.cimports.wikinym.text import traits
from cython.cimports.wikinym.text.hashing import mix
from cython.cimports.wikinym.text.tokens import Tokens

from wikinym.corpus.articles import Article
from wikinym.corpus.settings import CorpusSettings

# The numbers that each row of a column has. Offsets are characters from the start of the sentence.
SENTENCE_FIELDS = ("article", "tokens", "mentions")
TOKEN_FIELDS = ("start", "end")
MENTION_FIELDS = ("start", "end", "entity", "type", "origin")

FEWEST_TOKENS = cython.declare(cython.int, 3)
MOST_TOKENS = cython.declare(cython.int, 200)


@cython.final
@cython.cclass
class Collector:
    texts = cython.declare(list, visibility="readonly")
    sentences = cython.declare(object, visibility="readonly")
    tokens = cython.declare(object, visibility="readonly")
    mentions = cython.declare(object, visibility="readonly")
    # For each sentence, a hash of its tokens, and one of what remains without its names and numbers.
    keys = cython.declare(object, visibility="readonly")
    # Of all articles, whether their sentences are collected or not.
    read_sentences = cython.declare(cython.longlong, visibility="readonly")
    linked_mentions = cython.declare(cython.longlong, visibility="readonly")
    all_mentions = cython.declare(cython.longlong, visibility="readonly")
    labeller: Labeller
    words: Tokens
    barred_flaws: cython.int
    skips_misc: cython.bint
    needs_name: cython.bint

    def __init__(self, labeller: Labeller, settings: CorpusSettings) -> None:
        self.labeller, self.words = labeller, labeller.tokens
        self.texts, self.keys = [], array("Q")
        self.sentences, self.tokens, self.mentions = array("i"), array("i"), array("i")
        self.skips_misc, self.needs_name = settings.labels == "three", settings.recipe == "paper"
        is_strict = settings.recipe == "default" and not settings.keep_incomplete
        self.barred_flaws = HEADING | (UNACCOUNTED | LOST_WORDS if is_strict else 0)

    def add(self, article: Article) -> None:
        self.labeller.label(article)
        self.read_sentences += self.labeller.sentence_count
        number: cython.int
        index: cython.int
        for number in range(self.labeller.sentence_count):
            sentence: Sentence = self.labeller.sentence_items[number]
            names: cython.int = 0
            for index in range(sentence.first, sentence.end):
                if self._is_written(self.labeller.marks + index):
                    names += 1
                    self.linked_mentions += self.labeller.marks[index].origin == LINK
            self.all_mentions += names
            fits: cython.bint = FEWEST_TOKENS <= sentence.end - sentence.first <= MOST_TOKENS
            if fits and not sentence.flaws & self.barred_flaws and (names or not self.needs_name):
                self._add_sentence(article.text, article.row, sentence, names)

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def _is_written(self, mark: cython.pointer[Mark]) -> cython.bint:
        return mark.end and mark.type and mark.state == LABELLED and not (self.skips_misc and mark.type == MISC)

    @cython.cfunc
    def _add_sentence(self, text: str, article: cython.int, sentence: Sentence, names: cython.int) -> cython.int:
        items: cython.pointer[traits.Token] = self.words.items
        origin: cython.int = items[sentence.first].start
        bounds = cython.declare(cython.int[400])
        row = cython.declare(cython.int[5])
        keys = cython.declare(uint64_t[2])
        keys[0] = keys[1] = 0
        count: cython.int = 0
        name_end: cython.int = 0
        index: cython.int
        for index in range(sentence.first, sentence.end):
            token: cython.pointer[traits.Token] = items + index
            mark: cython.pointer[Mark] = self.labeller.marks + index
            is_bound: cython.bint = index == sentence.first or index == name_end
            if self._is_written(mark):
                is_bound, name_end = True, mark.end
                row[0], row[1] = token.start - origin, items[mark.end - 1].end - origin
                row[2], row[3], row[4] = -1 if mark.is_open else mark.entity, mark.type, mark.origin
                extend_buffer(self.mentions, cython.cast(cython.p_char, row), 5)
                keys[1] = mix(keys[1], mark.type)
            elif index >= name_end:
                keys[1] = mix(keys[1], 0 if token.flags & traits.DIGIT else token.folded)
            keys[0] = mix(keys[0], token.exact)
            if is_bound or not self._continues_word(text, token):
                bounds[count] = token.start - origin
                count += 2
            bounds[count - 1] = token.end - origin
        row[0], row[1], row[2] = article, count // 2, names
        extend_buffer(self.sentences, cython.cast(cython.p_char, row), 3)
        extend_buffer(self.tokens, cython.cast(cython.p_char, bounds), count)
        extend_buffer(self.keys, cython.cast(cython.p_char, keys), 2)
        self.texts.append(text[origin : items[sentence.end - 1].end])
        return 0

    @cython.cfunc
    @cython.inline
    def _continues_word(self, text: str, token: cython.pointer[traits.Token]) -> cython.bint:
        """A syllable, or the "s" of a possessive, is no token of a corpus by itself."""
        if token.flags & traits.GLUED and (token - 1).flags & traits.APOSTROPHE:
            return text[(token - 1).start : token.end] in self.labeller.conventions.possessives
        return token.flags & traits.INSIDE_WORD != 0
