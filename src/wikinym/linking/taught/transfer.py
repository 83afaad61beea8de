# cython: language_level=3
"""Carries a model over to another build of its wiki, which has learnt other word classes and entity vectors."""

# A memory view is no type that mypy can read.
# mypy: disable-error-code=valid-type

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import cython
from cython.cimports.libc.stdint import int8_t
from cython.cimports.wikinym.kb.words import WordIndex
from cython.cimports.wikinym.linking.ranking.contexts import DIMENSIONS
from cython.cimports.wikinym.linking.tagging.survey import FINE_BITS, SPOKEN
from cython.cimports.wikinym.linking.taught.labeller import BESIDE, ENTITY_BESIDE, ENTITY_TOPIC, TOPIC
from cython.cimports.wikinym.text.tokens import Tokens
from cython.cimports.wikinym.text.traits import HAS_UPPER

from wikinym.errors import WikinymError
from wikinym.kb.entities import EntityTable
from wikinym.kb.models import open_model
from wikinym.kb.store import KnowledgeBase
from wikinym.linking.taught.model import Anchors, EntityName, Model
from wikinym.linking.taught.table import key_of

_CLASSES, _VECTORS = "tagger_classes", "vectors_entities"
_WORDS_OF_CLASS, _SAMPLED_ARTICLES, _ANCHOR_ENTITIES = 12, 10_000, 1000
# With a smaller share of its anchors, a knowledge base is too unlike the model's own.
_LEAST_SHARE = 0.3


def word_classes(kb: KnowledgeBase) -> Any:
    tagger = open_model(kb, "tagger")
    return tagger.array("classes", "H", kb.word_slots, 2) if tagger and tagger.has("classes") else None


def _entity_vectors(kb: KnowledgeBase) -> Any:
    """Empty if it has none."""
    vectors = open_model(kb, "vectors")
    return vectors.array("entities", "b", kb.entity_count, 2, None) if vectors else array("b")


def _units(kb: KnowledgeBase) -> tuple[float, float]:
    vectors = open_model(kb, "vectors")
    return (vectors.setting("beside_unit"), vectors.setting("topic_unit")) if vectors else (1, 1)


def same_classes() -> Any:
    return array("H", range(1 << 16))


def anchors_of(kb: KnowledgeBase) -> Anchors:
    """The commonest words of each class in the articles' first sentences, and entities of all but the least fame."""
    anchors = Anchors()
    if word_classes(kb) is not None:
        anchors.class_checksum, sentences = kb.manifest.arrays[_CLASSES], kb.strings("first_sentences")
        sample = range(0, len(sentences), 1 + len(sentences) // _SAMPLED_ARTICLES)
        words = Counter(word for row in sample for word in sentences[row].split() if word.isalpha())
        for word, found in _classes_of(kb, (word for word, _ in words.most_common())):
            if len(anchors.words.setdefault(found, [])) < _WORDS_OF_CLASS:
                anchors.words[found].append(word)
    if vectors := _entity_vectors(kb):
        anchors.vector_checksum, table = kb.manifest.arrays[_VECTORS], EntityTable(kb)
        rows = [row for row in range(min(kb.entity_count, 20 * _ANCHOR_ENTITIES)) if _has_vector(vectors, row)]
        # Rows are in order of fame. Most anchors are among the first, which a pruned linker still has.
        count = min(_ANCHOR_ENTITIES, len(rows))
        rows = [rows[number + (len(rows) - count) * number**3 // count**3] for number in range(count)]
        anchors.entities = [EntityName(identity.id, identity.title) for identity in map(table.identity, rows)]
        size = len(vectors) // kb.entity_count
        anchors.vectors = b"".join(vectors[row * size : (row + 1) * size] for row in rows)
        anchors.units = _units(kb)
    return anchors


def carry_over(model: Model, kb: KnowledgeBase) -> tuple[Any, Any]:
    """The model's class for each class of this build, and the weights of labels that fit its vectors."""
    anchors, weights = model.parts.anchors, model.parts.labels.rows
    if model.description.language != kb.manifest.language:
        raise WikinymError(
            f"{model.name} was trained for the language '{model.description.language}', "
            f"and {kb.folder} has '{kb.manifest.language}'."
        )
    has_same_classes = anchors.class_checksum in (None, kb.manifest.arrays.get(_CLASSES))
    class_map = same_classes() if has_same_classes else _map_classes(model, kb)
    if anchors.class_checksum is None:
        class_map = array("H", [0]) * len(class_map)
    has_same_vectors = anchors.vector_checksum in (None, kb.manifest.arrays.get(_VECTORS))
    return class_map, weights if has_same_vectors or not model.labels else _refit_vector_weights(model, kb)


def _has_vector(vectors: Any, row: int) -> bool:
    """In a pruned linker, a rare entity has only zeros."""
    return any(vectors[2 * DIMENSIONS * row : 2 * DIMENSIONS * (row + 1)])


def _classes_of(kb: KnowledgeBase, words: Iterable[str]) -> Iterator[tuple[str, int]]:
    """The highest bit of a class says that its words have a capital. Words without a class are left out."""
    tokens: Tokens = Tokens(kb.language)
    index: WordIndex = WordIndex(kb)
    classes = word_classes(kb)
    for word in words if classes is not None else ():
        tokens.load(word)
        slot = index.find(tokens.items[0].folded) if tokens.count == 1 else -1
        has_capital = 1 if tokens.items[0].flags & HAS_UPPER else 0
        if classes is not None and slot >= 0 and (found := classes[2 * slot + has_capital] & SPOKEN - 1):
            yield word, found | has_capital << 15


def _map_classes(model: Model, kb: KnowledgeBase) -> Any:
    """Each class becomes the one that most of its words had. One without any such word keeps only a broad class."""
    former = {word: found for found, words in model.parts.anchors.words.items() for word in words}
    fine: defaultdict[int, Counter[int]] = defaultdict(Counter)
    broad: defaultdict[int, Counter[int]] = defaultdict(Counter)
    for word, found in _classes_of(kb, former):
        fine[found][former[word]] += 1
        broad[found >> FINE_BITS][former[word] >> FINE_BITS] += 1
    _require_anchors(model, kb, sum(map(Counter.total, fine.values())), len(former), "word classes")
    class_map = array("H", [0]) * (1 << 16)
    class_map[1 << 15], size = 1 << 15, 1 << FINE_BITS
    for found, votes in broad.items():
        class_map[found * size : (found + 1) * size] = array("H", [(votes.most_common(1)[0][0] + 1) * size - 1]) * size
    for found, votes in fine.items():
        class_map[found] = votes.most_common(1)[0][0]
    return class_map


def _refit_vector_weights(model: Model, kb: KnowledgeBase) -> Any:
    """Ridge regressions between the anchors' former vectors and their new ones give weights that score alike."""
    anchors, vectors = model.parts.anchors, _entity_vectors(kb)
    rows = [entity.row_in(kb) for entity in anchors.entities] if vectors else []
    pairs = [(number, row) for number, row in enumerate(rows) if row is not None and _has_vector(vectors, row)]
    size = 2 * DIMENSIONS
    if len(anchors.vectors) != size * len(anchors.entities):
        pairs = []
    _require_anchors(model, kb, len(pairs), max(1, len(anchors.entities)), "entity vectors")
    weights, width = array("h", model.parts.labels.rows), model.description.width
    place_of = {key: place * width for place, key in enumerate(array("Q", model.parts.labels.keys))}
    for half, (of_context, of_entity) in enumerate([(BESIDE, ENTITY_BESIDE), (TOPIC, ENTITY_TOPIC)]):
        former = _halves(anchors.vectors, [2 * number + half for number, _ in pairs])
        present = _halves(vectors, [2 * row + half for _, row in pairs])
        # A label's weights for a context are like the vector of an entity, and so they change as those have.
        scale = _units(kb)[half] / anchors.units[half]
        forwards = [[scale * each for each in column] for column in zip(*_regress(former, present), strict=True)]
        for which, mapping in ((of_context, forwards), (of_entity, _regress(present, former))):
            places = [place_of.get(key_of("vector", which * DIMENSIONS + dimension)) for dimension in range(DIMENSIONS)]
            _map_weights(weights, places, width, mapping)
    return weights


def _halves(vectors: Any, numbers: list[int]) -> Any:
    return array("b", b"".join([vectors[number * DIMENSIONS : (number + 1) * DIMENSIONS] for number in numbers]))


def _map_weights(weights: Any, places: list[int | None], width: int, mapping: list[Any]) -> None:
    """`places` has the start of each dimension's row, and `mapping` its factors for the former ones."""
    for label in range(width):
        before = [0 if place is None else weights[place + label] for place in places]
        for place, factors in zip(places, mapping, strict=True):
            if place is not None:
                weight = round(sum(factor * weight for factor, weight in zip(factors, before, strict=True)))
                weights[place + label] = max(-32767, min(32767, weight))


def _regress(inputs: cython.const[int8_t][::1], outputs: cython.const[int8_t][::1]) -> list[Any]:
    """For each input dimension, its factor in each output dimension. Linking must not load NumPy for this."""
    size: cython.int = DIMENSIONS
    width: cython.int = 2 * size
    equations = array("d", [0]) * (size * width)
    cells: cython.double[::1] = equations
    start: cython.Py_ssize_t
    row: cython.int
    column: cython.int
    pivot: cython.int
    for start in range(inputs.shape[0] // size):
        for row in range(size):
            value: cython.double = inputs[start * size + row]
            for column in range(size):
                cells[row * width + column] += value * inputs[start * size + column]
                cells[row * width + size + column] += value * outputs[start * size + column]
    for row in range(size):
        cells[row * width + row] = 1.01 * cells[row * width + row] + 1
    for pivot in range(size):
        for row in range(size):
            factor: cython.double = cells[row * width + pivot] / cells[pivot * width + pivot]
            for column in range(width if row != pivot else 0):
                cells[row * width + column] -= factor * cells[pivot * width + column]
    solved = []
    for row in range(size):
        solved.append([each / cells[row * width + row] for each in equations[row * width + size : (row + 1) * width]])
    return solved


def _require_anchors(model: Model, kb: KnowledgeBase, found: int, wanted: int, what: str) -> None:
    if not found and wanted:
        raise WikinymError(
            f"{model.name} relies on {what}, which {kb.folder} lacks. "
            "Run `wikinym upgrade` on the knowledge base, or train the model again with it."
        )
    if found < _LEAST_SHARE * wanted:
        raise WikinymError(
            f"{model.name} was trained with a knowledge base too unlike {kb.folder}: only {found / wanted:.0%} of its "
            f"{what} can be carried over. Train it again with this one."
        )
