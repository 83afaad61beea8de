"""spaCy's `DocBin`, which is packed as a whole and so is held in memory."""

import zlib
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import msgspec

from wikinym.documents import Document, Mention
from wikinym.errors import WikinymError, import_extra
from wikinym.files.locations import Location, display_name
from wikinym.files.reading import open_bytes
from wikinym.formats import prodigy
from wikinym.formats.annotated import WriteOptions, Writer, checked

if TYPE_CHECKING:
    import pyarrow as pa

# spaCy's values of `ENT_IOB`.
_INSIDE, _OUTSIDE, _BEGINS = 1, 2, 3
# Where spaCy's span categoriser keeps its spans.
_SPAN_GROUP = "sc"


class _Span(msgspec.Struct, gc=False):
    token_start: int
    token_end: int
    label: str
    kb_id: str = ""


class _Task(msgspec.Struct):
    id: Any
    tokens: list[prodigy.Token]
    spans: list[_Span]


def writer(options: WriteOptions) -> Writer:
    """Prodigy's tasks have all that a `Doc` needs, so the workers write those."""
    import_extra("spacy", "spacy")
    return prodigy.writer(options)._replace(finish=_packed)


def _packed(lines: bytes) -> bytes:
    import pyarrow as pa

    tasks = msgspec.json.Decoder(_Task).decode_lines(lines)
    words = pa.array([[token.text for token in task.tokens] for task in tasks], pa.list_(pa.large_string()))
    spans = [
        (first, span) for first, task in zip(words.offsets.to_pylist(), tasks, strict=False) for span in task.spans
    ]
    mentions = {
        "first": pa.array([first + span.token_start for first, span in spans], pa.int64()),
        "end": pa.array([first + span.token_end + 1 for first, span in spans], pa.int64()),
        "type": pa.array([span.label for _, span in spans], pa.string()),
        "id": pa.array([span.kb_id for _, span in spans], pa.string()),
    }
    spaces = [token.ws for task in tasks for token in task.tokens]
    return pack(words, spaces, pa.record_batch(mentions), [{"id": task.id} for task in tasks])


def pack(words: "pa.ListArray", spaces: Any, mentions: "pa.RecordBatch", user_data: list[dict[str, Any]]) -> bytes:
    """The arrays of a `DocBin` are filled from whole columns. Adding a `Doc` at a time takes ten times as long.

    `words` has a list for each document. `spaces`, and a mention's "first" and "end", count through the words of all.
    A mention also has a "type" and an "id".
    """
    import numpy as np

    spacy = import_extra("spacy", "spacy")
    docs = spacy.tokens.DocBin(["ENT_IOB", "ENT_TYPE", "ENT_KB_ID"], store_user_data=True)
    if not user_data:
        return docs.to_bytes()

    def hashes(strings: "pa.Array") -> Any:
        encoded = strings.fill_null("").dictionary_encode()
        distinct = encoded.dictionary.to_pylist()
        docs.strings.update(distinct)
        return np.array(list(map(spacy.strings.get_string_id, distinct)), np.uint64)[encoded.indices.to_numpy()]

    # The mention that each token is in. One more, which has no strings, stands for none.
    firsts, tokens = mentions["first"].to_numpy(), np.arange(len(spaces))
    owners = mentions["end"].to_numpy().searchsorted(tokens, "right")
    owners[tokens < np.append(firsts, [0])[owners]] = len(firsts)
    places = np.where(owners < len(firsts), _INSIDE, _OUTSIDE).astype(np.uint64)
    places[firsts] = _BEGINS
    columns = {
        spacy.attrs.ORTH: hashes(words.flatten()),
        spacy.attrs.ENT_IOB: places,
        spacy.attrs.ENT_TYPE: np.pad(hashes(mentions["type"]), (0, 1))[owners],
        spacy.attrs.ENT_KB_ID: np.pad(hashes(mentions["id"]), (0, 1))[owners],
    }
    bounds = words.offsets.to_numpy()[1:-1]
    docs.tokens = np.split(np.column_stack([columns[attribute] for attribute in docs.attrs]), bounds)
    docs.spaces = np.split(np.asarray(spaces, bool)[:, None], bounds)
    # spaCy's own encoder searches all installed packages for plug-ins at every call.
    docs.user_data = list(map(msgspec.msgpack.encode, user_data))
    docs.flags, docs.cats = [{"has_unknown_spaces": False}] * len(words), [{}] * len(words)
    docs.span_groups = [b""] * len(words)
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
