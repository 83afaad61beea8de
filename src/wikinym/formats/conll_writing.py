"""Writing files with a token a line."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import pairwise

from wikinym.documents import Document, Mention
from wikinym.formats.annotated import DEFAULT_WIKI, Span, TokenisedDocument, WriteOptions, Writer, without_overlaps
from wikinym.formats.conll import DOCUMENT_START, LINKS_HEADER
from wikinym.formats.iris import entity_iri
from wikinym.formats.tags import Scheme, tags_of, token_ranges
from wikinym.languages import Language, load_language


def sentence_lines(*columns: Sequence[str]) -> str:
    """A tab-separated line for each token, and the blank line that ends a sentence. Cells hold no tab or line end."""
    return "".join(["\t".join(row) + "\n" for row in zip(*columns, strict=True)]) + "\n"


def iob2_writer(options: WriteOptions) -> Writer:
    return Writer(partial(_encode_conll, options=options, scheme="iob2"))


def iob1_writer(options: WriteOptions) -> Writer:
    return Writer(partial(_encode_conll, options=options, scheme="iob1"))


def links_writer(options: WriteOptions) -> Writer:
    return Writer(partial(_encode_links, options=options), f"{LINKS_HEADER}\n".encode())


def uner_writer(options: WriteOptions) -> Writer:
    return Writer(partial(_encode_uner, options=options))


def klue_writer(options: WriteOptions) -> Writer:
    return Writer(partial(_encode_klue, options=options))


def _encode_conll(document: Document, options: WriteOptions, scheme: Scheme) -> bytes:
    blocks = [
        sentence_lines(_words(document, tokens), tags_of(tokens, mentions, scheme))
        for tokens, mentions in _sentences(document, _names(document), options)
    ]
    return "".join([f"{DOCUMENT_START}\tO\n\n", *blocks]).encode()


def _encode_links(document: Document, options: WriteOptions) -> bytes:
    blocks = [f"{DOCUMENT_START}\tO\t-\n\n"]
    for tokens, mentions in _sentences(document, without_overlaps(document.mentions), options):
        links = ["-"] * len(tokens)
        for mention, first, stop in token_ranges(tokens, mentions):
            links[first:stop] = [entity_iri(mention, options.namespace, options.wiki) or "-"] * (stop - first)
        blocks.append(sentence_lines(_words(document, tokens), tags_of(tokens, mentions), links))
    return "".join(blocks).encode()


def _encode_uner(document: Document, options: WriteOptions) -> bytes:
    name = _one_line(document.id)
    blocks = [f"# newdoc id = {name}\n" if name else "# newdoc\n"]
    for number, (tokens, mentions) in enumerate(_sentences(document, _names(document), options), 1):
        text = _one_line(document.text[tokens[0][0] : tokens[-1][1]])
        numbers, blanks = [str(index + 1) for index in range(len(tokens))], ["-"] * len(tokens)
        blocks.append(f"# sent_id = {name or 'sentence'}-{number:04}\n# text = {text}\n")
        blocks.append(sentence_lines(numbers, _words(document, tokens), tags_of(tokens, mentions), blanks, blanks))
    return "".join(blocks).encode()


def _encode_klue(document: Document, options: WriteOptions) -> bytes:
    blocks = []
    for tokens, mentions in _sentences(document, _names(document), options):
        start, end = tokens[0][0], tokens[-1][1]
        characters = [" " if character.isspace() else character for character in document.text[start:end]]
        tags = tags_of(list(pairwise(range(start, end + 1))), mentions)
        blocks.append(f"## {_one_line(document.id)}\t{''.join(characters)}\n" + sentence_lines(characters, tags))
    return "".join(blocks).encode()


def _one_line(value: object) -> str:
    return "" if value is None else " ".join(str(value).split())


def _names(document: Document) -> list[Mention]:
    return without_overlaps(mention for mention in document.mentions if mention.kind == "name")


def _words(document: Document, tokens: list[Span]) -> list[str]:
    return [_one_line(document.text[start:end]) for start, end in tokens]


def _sentences(
    document: Document, mentions: list[Mention], options: WriteOptions
) -> Iterator[tuple[list[Span], list[Mention]]]:
    """The tokens and the mentions of each sentence. No sentence ends inside a mention."""
    if isinstance(document, TokenisedDocument):
        sentences = document.sentences
    else:
        sentences = _tokenised(document.text, mentions, options)
    starts = [mention.start for mention in mentions]
    tokens: list[Span] = []
    first = 0
    for number, sentence in enumerate(sentences, 1):
        tokens += [(start, end) for start, end in sentence if not document.text[start:end].isspace()]
        if not tokens:
            continue
        stop = bisect_right(starts, tokens[-1][1] - 1)
        if stop == first or mentions[stop - 1].end <= tokens[-1][1] or number == len(sentences):
            yield tokens, mentions[first:stop]
            tokens, first = [], stop


def _tokenised(text: str, mentions: list[Mention], options: WriteOptions) -> list[list[Span]]:
    """The linker's tokens, cut wherever a mention starts or ends inside one."""
    from wikinym.text.tokens import Tokens

    tokeniser = Tokens(options.language or _default_language())
    tokeniser.load(text)
    sentence_starts = {start for start, _ in tokeniser.sentences()}
    cuts = sorted({position for mention in mentions for position in (mention.start, mention.end)})
    sentences: list[list[Span]] = []
    for start, end in tokeniser.spans():
        if start in sentence_starts:
            sentences.append([])
        sentences[-1] += pairwise([start, *cuts[bisect_right(cuts, start) : bisect_right(cuts, end - 1)], end])
    return sentences


@cache
def _default_language() -> Language:
    return load_language(DEFAULT_WIKI)
