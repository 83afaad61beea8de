"""The votes that the rules give each entity, summed over its title, page, links and categories."""

from collections.abc import Callable
from functools import partial

import duckdb
import numpy as np
from numpy.typing import NDArray

from wikinym.classification import categories, features, rules
from wikinym.classification.evidence import EvidenceFolder, entity_blocks, read_category_titles, read_titles
from wikinym.classification.labels import CLASSES, CONCEPT, MEMBERS, MOST_RULE_VOTES, Known, Source, elected
from wikinym.classification.link_features import FIRST_CAPITAL
from wikinym.kb.sql import columns_of
from wikinym.kb.store import KnowledgeBase
from wikinym.kb.writing import string_table
from wikinym.languages import Language


def title_tasks(sql: duckdb.DuckDBPyConnection, kb: KnowledgeBase, folder: EvidenceFolder) -> list[Callable[[], None]]:
    """The work of writing the features of all titles, those of categories too."""
    folder.save("word_cases", _word_cases(sql))
    tasks: list[Callable[[], None]] = [
        partial(read_titles, kb, folder, block) for block in entity_blocks(kb.entity_count)
    ]
    for part, (titles,) in enumerate(columns_of(sql, "SELECT title FROM categories ORDER BY category")):
        tasks.append(partial(read_category_titles, kb, folder, part, titles))
    return tasks


def votes_by_rule(
    sql: duckdb.DuckDBPyConnection, kb: KnowledgeBase, english: Language, folder: EvidenceFolder
) -> Known:
    """The folder has each shard's evidence. `english` gives the rules for what has a language link to that wiki."""
    known = Known(kb.entity_count)
    votes = known.votes
    blocks = entity_blocks(kb.entity_count)
    for block in blocks:
        votes[block] = folder.load(f"votes-{block.start}")
    categories.add_translated_title_votes(sql, english, votes)

    case_balance, first_capitals = np.zeros((2, kb.entity_count), np.int16)
    # How many of an entity's links speak for each class, and how many were read.
    by_links = np.zeros((kb.entity_count, len(CLASSES)), np.uint16)
    read = np.zeros(kb.entity_count, np.uint16)
    is_list = np.zeros(kb.entity_count, bool)
    for shard in folder.findings():
        votes[shard.entities] += shard.votes
        is_first = shard.case_balance == FIRST_CAPITAL
        np.add.at(case_balance, shard.mentioned, np.where(is_first, 0, shard.case_balance).astype(np.int16))
        np.add.at(first_capitals, shard.mentioned[is_first], np.int16(2))
        np.add.at(read, shard.mentioned, np.uint16(1))
        np.add.at(by_links, shard.mentioned[shard.labels != 0], MEMBERS[shard.labels[shard.labels != 0]])
        known.add_genders(shard.entities, shard.genders)
        is_list[shard.entities] = ~shard.is_article
    categories.add_category_votes(sql, kb, english, known)

    case_balance += np.clip(-case_balance, 0, first_capitals)
    if kb.language.text.capitalises_nouns:  # then a capital says nothing, while lower case still does
        np.minimum(case_balance, 0, out=case_balance)
    for block in blocks:
        summed = votes[block] + rules.case_votes(case_balance[block]) + rules.link_votes(by_links[block], read[block])
        # Where the leading class has too many votes, all classes lose as many, so that its lead stays.
        excess = np.maximum(np.ascontiguousarray(summed.T).max(axis=0), MOST_RULE_VOTES)[:, None] - MOST_RULE_VOTES
        votes[block] = np.maximum(summed, excess) - excess
        known.credit(np.r_[block], elected(votes[block]), Source.RULES)
    (lists,) = is_list.nonzero()
    known.add_labels(lists, np.full(len(lists), CONCEPT, np.uint8), Source.PAGE_KIND)
    return known


def _word_cases(sql: duckdb.DuckDBPyConnection) -> NDArray[np.uint8]:
    """A byte for each word's hash: how often it has a capital (1 to 5), above two bits of how common it is."""
    grades = np.zeros(features.WORD_CASE_SLOTS, np.uint8)
    query = "SELECT word, lower, capitalised FROM words WHERE lower + capitalised > 0 ORDER BY documents, word"
    for words, *counts in columns_of(sql, query):
        lower, capitalised = (column.to_numpy() for column in counts)
        by_share = np.digitize(capitalised / (lower + capitalised), [0.1, 0.4, 0.8, 0.98]) + 1
        by_frequency = np.digitize(lower + capitalised, [4, 30, 300])
        grades[features.word_slots(string_table(words))] = 4 * by_share + by_frequency
    return grades
