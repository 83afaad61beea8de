"""A user's model on a build that has learnt other word classes and entity vectors.

The miniature wiki is too small to learn either, so they are made up here.
"""

import shutil
from array import array

import msgspec
import numpy as np
import pytest

from wikinym import WikinymError
from wikinym.kb.manifest import read_manifest
from wikinym.kb.models import write_model
from wikinym.kb.store import KnowledgeBase
from wikinym.linking.taught.model import Description, Model, Parts, Rows
from wikinym.linking.taught.table import key_of
from wikinym.linking.taught.transfer import anchors_of, carry_over

SIZE, WIDTH = 32, 3
# For the context beside a mention, its topic, and the two halves of its entity's vector.
WEIGHTS = np.random.default_rng(0).integers(-500, 500, (4, SIZE, WIDTH)).astype(np.int16)


def build(demo_kb, folder, seed):
    """The same groups of words and the same space of entities, numbered and turned by the seed."""
    kb, same, own = KnowledgeBase(demo_kb), np.random.default_rng(0), np.random.default_rng(seed)
    groups = same.integers(0, 6, (len(kb.array("word_rows")) // 4, 2))
    classes = ((own.permutation(6) + 1) << 9 | own.permutation(6))[groups].astype(np.uint16)
    rotations = np.linalg.qr(own.normal(size=(2, SIZE, SIZE)))[0]
    vectors = np.rint(25 * same.normal(size=(2, kb.entity_count, SIZE)) @ rotations).astype(np.int8)
    # A context's product with an entity, times the unit, is the same in every build.
    contexts, settings = same.normal(size=(2, 100, SIZE)) @ rotations / seed, {"beside_unit": seed, "topic_unit": seed}
    shutil.copytree(demo_kb, folder)
    write_model(folder, "tagger", [], {"classes": classes})
    write_model(folder, "vectors", [], {"entities": vectors.swapaxes(0, 1).copy()}, settings)
    checksums = {"tagger_classes": seed, "vectors_entities": seed}
    manifest = msgspec.structs.replace(read_manifest(folder), arrays=checksums)
    return KnowledgeBase(folder, manifest), classes, [*contexts, *vectors.astype(int)]


def model_of(kb):
    keys = array("Q", [key_of("vector", place) for place in range(4 * SIZE)])
    description = Description(trained_by="", wiki="", language="en", dump_date="", documents=1, labels={"A": 1, "B": 1})
    return Model(description, Parts(False, Rows(), Rows(), Rows(keys.tobytes(), WEIGHTS.tobytes()), [], anchors_of(kb)))


def test_classes_and_vectors_mean_what_they_did(demo_kb, tmp_path):
    former, former_classes, former_vectors = build(demo_kb, tmp_path / "former", 1)
    later, classes, vectors = build(demo_kb, tmp_path / "later", 2)
    class_map, weights = carry_over(model_of(former), later)
    capital = np.array([0, 1 << 15])
    assert (classes != former_classes).any()
    assert (np.array(class_map)[classes | capital] == former_classes | capital).all()
    for former_vector, vector, former_weights, new_weights in zip(
        former_vectors, vectors, WEIGHTS, np.reshape(weights, WEIGHTS.shape), strict=True
    ):
        expected, found = former_vector @ former_weights, vector @ new_weights
        assert np.abs(found - expected).mean() < 0.05 * np.abs(expected).mean()


def test_a_build_without_them_is_refused_with_the_reason(demo_kb, tmp_path):
    model = model_of(build(demo_kb, tmp_path / "former", 1)[0])
    with pytest.raises(WikinymError, match=r"relies on word classes.*wikinym upgrade"):
        carry_over(model, KnowledgeBase(demo_kb))
