"""Learns which link targets of a partial wiki are redirects whose pages are missing.

Otherwise a name's probability is split between two titles for one thing. Nothing labels them, but an entity that has
a page, an id or a class from outside is known to be no redirect. So among pairs of like entities, a kind of pair in
which the first is far more seldom known than its links would suggest must be mostly redirects.
"""

import numpy as np
import pyarrow.compute as pc

from wikinym.kb.draft import Draft
from wikinym.kb.entities import TYPE_NAMES
from wikinym.kb.models import write_model
from wikinym.kb.store import KnowledgeBase
from wikinym.kb.writing import Array, mapped_strings
from wikinym.training.redirect_pairs import likeness, title_senses

_MOST_ENTITIES = 600_000
# Where a dump brings its own redirects, most targets without a page are articles, and guesses do more harm than good.
_MOST_REDIRECTS_PER_ARTICLE = 0.01
_FEWEST_KNOWN_PAIRS = 500
# How likely a redirect must be, if the two entities have the same topic and if not. The estimates are on the low
# side, since some redirects are known too.
_LIKELY, _VERY_LIKELY = 0.35, 0.75
# Cosines of topic vectors. A qualifier is there to tell two things apart, so it asks for more.
_SAME_TOPIC, _SAME_DESPITE_QUALIFIER = 0.6, 0.75
_SETTINGS = {
    "objective": "binary",
    "num_leaves": 15,
    "learning_rate": 0.25,
    "min_sum_hessian_in_leaf": 15,
    "lambda_l2": 10,
    "max_bin": 31,
    "deterministic": True,
    "force_col_wise": True,
    "verbosity": -1,
}


def train_redirects(draft: Draft) -> None:
    kb = draft.kb()
    has_page = np.asarray(kb.array("entity_article")) >= 0
    counts = kb.manifest.counts
    if has_page.all() or counts["redirects"] > _MOST_REDIRECTS_PER_ARTICLE * counts["articles"]:
        return
    is_known = has_page | (np.asarray(kb.array("entity_wikidata")) > 0) | (np.asarray(kb.array("entity_fine_type")) > 0)
    pairs, features, least = _pairs(kb, is_known)
    if np.count_nonzero(is_known[pairs[:, 0]]) < _FEWEST_KNOWN_PAIRS:
        return
    probabilities = _probabilities(kb, is_known, pairs[:, 0], features, draft.runner.threads)
    chosen = (probabilities >= least) & ~is_known[pairs[:, 0]] & is_known[pairs[:, 1]]
    targets = np.arange(kb.entity_count, dtype=np.int32)
    targets[pairs[chosen, 0]] = pairs[chosen, 1]
    write_model(draft.folder, "redirects", [], {"targets": targets})
    draft.report("missing_redirects", int(np.count_nonzero(targets != np.arange(kb.entity_count))))


def _pairs(kb: KnowledgeBase, is_known: Array) -> tuple[Array, Array, Array]:
    """Each entity with those that it may redirect to: known or more linked ones that share a name with it.

    Also returns the pairs' features, and the probability from which on each is taken for a redirect.
    """
    links, types = np.asarray(kb.array("entity_links")), np.asarray(kb.array("entity_type"))
    senses = title_senses(kb, min(kb.entity_count, _MOST_ENTITIES))
    keys = np.concatenate([senses[:, 0] << 32 | senses[:, 1], senses[:, 1] << 32 | senses[:, 0]])
    keys, rows = np.unique(keys, return_inverse=True)
    pairs = np.column_stack([keys >> 32, keys & 0xFFFFFFFF])
    naming = np.full((len(pairs), 2, 3), -1, np.float32)
    values = np.column_stack([senses[:, 2], senses[:, 3], senses[:, 3] / (senses[:, 4] + 1)])
    naming[rows[: len(senses)], 0], naming[rows[len(senses) :], 1] = values, values
    first, second = pairs.T
    # The type of a bare acronym is a guess, and so no reason to keep it apart.
    titles = mapped_strings(kb, "titles")
    is_acronym = np.asarray(pc.utf8_is_upper(titles)) & (np.asarray(pc.utf8_length(titles)) > 2)
    types_fit = (types[first] == types[second]) | is_acronym[first]
    wanted = np.flatnonzero((is_known[second] | (second < first)) & types_fit)
    # Each entity counts once, with the other that most often bears its title or lends it its own.
    wanted = wanted[np.lexsort((-naming[wanted, :, 1].sum(axis=1), first[wanted]))]
    wanted = wanted[np.unique(first[wanted], return_index=True)[1]]
    pairs, (first, second) = np.ascontiguousarray(pairs[wanted]), pairs[wanted].T
    shares = np.column_stack([links[second], naming[wanted, 1, 1]]) / (links[first, None] + 1)
    alike, cosines = likeness(kb, pairs), _vector_likeness(kb, pairs)
    is_namesake = (alike[:, 1] > 0) & (cosines[:, 1] < _SAME_DESPITE_QUALIFIER)
    # The titles differ only in an article, in case or in punctuation.
    is_respelt = (alike[:, 0] == 0) & (alike[:, 3] == 0)
    least = np.select([is_namesake, cosines[:, 1] < _SAME_TOPIC, is_respelt], [np.inf, _VERY_LIKELY, -np.inf], _LIKELY)
    # People whose names each have a word of their own, such as two middle initials, are mostly two people.
    is_person = types[first] == TYPE_NAMES.index("PER")
    least[is_person & (alike[:, 0] > 0) & (alike[:, 3] > 0) & ~is_namesake] = _VERY_LIKELY
    # Common nouns that share an anchor are mostly related, and not the same.
    least[types[first] == 0] = np.inf
    features = [
        naming[wanted].reshape(-1, 6),
        alike,
        is_known[second],
        is_acronym[first],
        types[first],
        cosines,
        shares,
    ]
    return pairs, np.column_stack(features).astype(np.float32), least


def _vector_likeness(kb: KnowledgeBase, pairs: Array) -> Array:
    """The cosines of both kinds of vector."""
    vectors = np.asarray(kb.array("vectors_entities")).reshape(kb.entity_count, 2, -1)[pairs.T].astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-6
    return (vectors[0] * vectors[1]).sum(axis=-1)


def _probabilities(kb: KnowledgeBase, is_known: Array, entities: Array, features: Array, threads: int) -> Array:
    import lightgbm

    links, types = np.asarray(kb.array("entity_links")), np.asarray(kb.array("entity_type"))
    kinds = (2 * np.log2(links + 1)).astype(np.int64) * 8 + types
    usual = np.log((np.bincount(kinds, ~is_known) + 1) / (np.bincount(kinds, is_known) + 1))[kinds[entities]]
    settings = _SETTINGS | {"num_threads": threads}
    data = lightgbm.Dataset(features, ~is_known[entities], init_score=usual, params=settings)
    excess = np.asarray(lightgbm.train(settings, data, 60).predict(features, raw_score=True, num_threads=threads))
    return 1 - np.exp(-excess)
