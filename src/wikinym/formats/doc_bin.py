"""spaCy's `DocBin`, which is packed as a whole and so is held in memory."""

import zlib
from collections.abc import Iterator

import msgspec

from wikinym.documents import Document, Mention
from wikinym.errors import WikinymError, import_extra
from wikinym.files.locations import Location, display_name
from wikinym.files.reading import open_bytes
from wikinym.formats import prodigy
from wikinym.formats.annotated import WriteOptions, Writer, checked

# Where spaCy's span categoriser keeps its spans.
_SPAN_GROUP = "sc"


def writer(options: WriteOptions) -> Writer:
    """Prodigy's tasks have all that a `Doc` needs, so the workers write those."""
    import_extra("spacy", "spacy")
    return prodigy.writer(options)._replace(finish=_packed)


def _packed(lines: bytes) -> bytes:
    spacy = import_extra("spacy", "spacy")
    vocabulary, docs = spacy.vocab.Vocab(), spacy.tokens.DocBin(["ENT_IOB", "ENT_TYPE", "ENT_KB_ID"], True)
    for task in map(msgspec.json.decode, lines.splitlines()):
        words, spaces = ([token[key] for token in task["tokens"]] for key in ("text", "ws"))
        doc = spacy.tokens.Doc(vocabulary, words, spaces, user_data={"id": task["id"]})
        doc.ents = [
            spacy.tokens.Span(
                doc, span["token_start"], span["token_end"] + 1, span["label"], kb_id=span.get("kb_id", "")
            )
            for span in task["spans"]
        ]
        docs.add(doc)
    return docs.to_bytes()


def read_documents(source: Location) -> Iterator[Document]:
    """A document with tokens whose entity is missing, as opposed to none, is partly labelled."""
    spacy, name = import_extra("spacy", "spacy"), display_name(source)
    with open_bytes(source) as file:
        content = file.read()
    try:
        docs = list(spacy.tokens.DocBin(store_user_data=True).from_bytes(content).get_docs(spacy.vocab.Vocab()))
    except (ValueError, KeyError, TypeError, IndexError, AssertionError, zlib.error) as error:
        raise WikinymError(f"{name} is not a DocBin of spaCy 3, or is damaged.") from error
    for number, doc in enumerate(docs, 1):
        has_group = _SPAN_GROUP in doc.spans and not doc.ents
        mentions = [
            Mention(span.start_char, span.end_char, id=prodigy.entity_id(span.kb_id_), type=span.label_ or None)
            for span in (doc.spans[_SPAN_GROUP] if has_group else doc.ents)
        ]
        is_whole = has_group or doc.has_annotation("ENT_IOB", require_complete=True)
        text, fields = doc.text, {} if is_whole else {"partial": True}
        yield Document(text, checked(mentions, text, f"{name}, document {number}"), doc.user_data.get("id"), fields)
