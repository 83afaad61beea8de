"""Sentences as Hugging Face's data sets for token classification have them: lists of tokens and of their tags."""

from collections.abc import Iterable, Iterator

import msgspec

from wikinym.documents import Document
from wikinym.errors import WikinymError
from wikinym.formats.jsonl import decode_lines
from wikinym.formats.tags import assemble, is_tag


class _Row(msgspec.Struct):
    tokens: list[str]
    ner_tags: list[str | int]
    id: str | int | None = None
    text: str | None = None


def read(lines: Iterable[str], name: str) -> Iterator[Document]:
    for row, record, place in decode_lines(lines, name, _Row):
        if len(row.tokens) != len(row.ner_tags):
            raise WikinymError(f"{place}: it has {len(row.tokens)} tokens, but {len(row.ner_tags)} tags.")
        tokens = [(token, _tag(tag, place), "") for token, tag in zip(row.tokens, row.ner_tags, strict=True)]
        document = assemble([([token for token in tokens if token[0].strip()], row.text)], row.id)
        document.fields = {key: record[key] for key in record if key not in _Row.__struct_fields__}
        yield document


def _tag(tag: str | int, place: str) -> str:
    if isinstance(tag, int):
        raise WikinymError(
            f"{place}: its tags are numbers, and the file does not say what they stand for. "
            'Write them as names, which a data set has in features["ner_tags"].feature.names.'
        )
    if not is_tag(tag):
        raise WikinymError(f"{place}: expected a tag such as O, B-PER or I-PER, not {tag[:80]!r}.")
    return tag
