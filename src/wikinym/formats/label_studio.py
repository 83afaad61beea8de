"""Label Studio's tasks. They are written as predictions, and read from its exports "JSON" and "JSON-MIN"."""

from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from wikinym.documents import Document, Mention
from wikinym.errors import WikinymError
from wikinym.formats.annotated import WriteOptions, Writer, checked
from wikinym.formats.jsonl import decode_lines


class _Value(msgspec.Struct):
    # The regions of other objects than a text have times or fractions here.
    start: Any = None
    end: Any = None
    # Of a label, the words that it covers. Of a text area, what was typed into it.
    text: str | list[str] | None = None
    labels: list[str] = []


class _Meta(msgspec.Struct):
    text: list[str] = []


class _Result(msgspec.Struct):
    id: str | int | None = None
    type: str = ""
    to_name: str = "text"
    value: _Value = msgspec.field(default_factory=_Value)
    meta: _Meta | None = None
    score: float | None = None


class _Annotation(msgspec.Struct):
    result: list[_Result] | None = None
    was_cancelled: bool = False
    ground_truth: bool = False


class _Task(msgspec.Struct):
    id: str | int | None = None
    data: dict[str, Any] | None = None
    annotations: list[_Annotation] = []
    # An export has only their ids.
    predictions: list[_Annotation | int] = []


def writer(options: WriteOptions) -> Writer:
    return Writer(_encode, finish=_as_array)


def _encode(document: Document) -> bytes:
    """The names "label" and "text" are those of Label Studio's template for named entities."""
    results = []
    for number, mention in enumerate(document.mentions):
        if mention.kind in ("name", "concept"):
            value = _Value(mention.start, mention.end, mention.text, [mention.type or "MISC"])
            result = {"id": f"m{number}", "from_name": "label", "to_name": "text", "type": "labels", "value": value}
            entity = mention.title or mention.id
            results.append(result | {"score": mention.confidence} | ({"meta": _Meta([entity])} if entity else {}))
    # Sorting by this score puts the most doubtful tasks first.
    score = min((mention.confidence for mention in document.mentions), default=1.0)
    data = document.fields | {"text": document.text} | ({} if document.id is None else {"id": document.id})
    task = {"data": data, "predictions": [{"model_version": "wikinym", "score": score, "result": results}]}
    return msgspec.json.encode(task) + b"\n"


def _as_array(lines: bytes) -> bytes:
    return b"[\n%b\n]\n" % lines.rstrip().replace(b"\n", b",\n")


def read(lines: Iterable[str], name: str, *, only_reviewed: bool = False) -> Iterator[Document]:
    """Of several annotations, the ground truth counts, or else the last. A task without any has its predictions."""
    count = 0
    for task, record, place in decode_lines(lines, name, _Task):
        if task.data is None:
            task.data, task.annotations = _unflattened(record, place)
        done = sorted((each for each in task.annotations if not each.was_cancelled), key=lambda each: each.ground_truth)
        predicted = [each for each in task.predictions if isinstance(each, _Annotation) and not only_reviewed]
        if done or predicted:
            count += 1
            yield _document(task.id, task.data, (done or predicted)[-1].result or [], place)
    if not count:
        raise WikinymError(f"{name} has no task with an annotation. Submit them in Label Studio, and export as JSON.")


def read_reviewed(lines: Iterable[str], name: str) -> Iterator[Document]:
    return read(lines, name, only_reviewed=True)


def _unflattened(record: dict[str, Any], place: str) -> tuple[dict[str, Any], list[_Annotation]]:
    """JSON-MIN has the regions of each control among the task's own fields."""
    data, regions = {}, []
    for key, value in record.items():
        if isinstance(value, list) and value and isinstance(value[0], dict) and "labels" in value[0]:
            regions += value
        else:
            data[key] = value
    try:
        results = [_Result(type="labels", value=value) for value in msgspec.convert(regions, list[_Value])]
    except msgspec.ValidationError as error:
        raise WikinymError(f"{place}: {error}") from error
    return data, [_Annotation(results)] if regions or record.get("annotation_id") else []


def _document(id: str | int | None, data: dict[str, Any], results: list[_Result], place: str) -> Document:
    labels = [result for result in results if result.type == "labels"]
    if any(result.type in ("hypertextlabels", "paragraphlabels") for result in results):
        raise WikinymError(f"{place}: its regions are not offsets into a text. Label it with <Text> and <Labels>.")
    fields = dict(data)
    text = fields.pop(_text_field(data, labels, place))
    typed = {each.id: each.value.text for each in results if each.type == "textarea"}
    typed.pop(None, None)
    mentions = []
    for result in labels:
        entity = typed.get(result.id) or (result.meta and result.meta.text) or [""]
        mention = Mention(*_span(result.value, text, place), confidence=1.0 if result.score is None else result.score)
        mention.type, mention.title = next(iter(result.value.labels), None), entity[0].strip() or None
        mentions.append(mention)
    return Document(text, checked(mentions, text, place), fields.pop("id", id), fields)


def _text_field(data: dict[str, Any], labels: list[_Result], place: str) -> str:
    """Only the project's configuration says which field it shows, and an export lacks that."""
    strings = [key for key, value in data.items() if isinstance(value, str)]
    for key in (*(result.to_name for result in labels[:1]), "text"):
        if key in strings:
            return key
    if not strings:
        raise WikinymError(f"{place}: the task has no text, only {', '.join(map(repr, data)) or 'nothing'}.")
    return max(strings, key=lambda key: len(data[key]))


def _span(value: _Value, text: str, place: str) -> tuple[int, int]:
    """Some versions count an emoji twice, as JavaScript does, or a Windows line end once. The quoted words tell."""
    if not (isinstance(value.start, int) and isinstance(value.end, int)):
        raise WikinymError(f"{place}: a region has no offsets into a text. Label it with <Text> and <Labels>.")
    if not isinstance(value.text, str):
        return value.start, value.end
    words = "".join(value.text.replace("\\n", " ").split())
    for start, end in _readings(value.start, value.end, text):
        if "".join(text[start:end].replace("\\n", " ").split()) == words:
            return start, end
    raise WikinymError(
        f"{place}: the span {value.start}-{value.end} is {text[value.start : value.end]!r}, not {value.text!r}."
    )


def _readings(start: int, end: int, text: str) -> Iterator[tuple[int, int]]:
    yield start, end
    units = text.encode("utf-16-le", "surrogatepass")
    first, last = (len(units[: 2 * offset].decode("utf-16-le", "replace")) for offset in (start, end))
    yield first, last
    # Each Windows line end before an offset has moved it by one.
    marked = text.replace("\r\n", "\r")
    yield start + marked.count("\r", 0, start), end + marked.count("\r", 0, end)
