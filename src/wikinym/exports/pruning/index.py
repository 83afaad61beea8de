"""The arrays of a linker that has only what was chosen.

Hash tables and the rows of names are made anew. Any other array is cut by what `kb/layout.py` says of it.
"""

from collections.abc import Mapping
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wikinym.exports.pruning.choice import Choice
from wikinym.exports.pruning.models import shared_vectors, tight_slots
from wikinym.exports.pruning.worth import names_of_senses
from wikinym.kb.entity_columns import with_round_qualifiers
from wikinym.kb.layout import Runs, Values, declaration, serves_linking
from wikinym.kb.lookup import SLOT_WIDTH, insert_strings, string_buffers
from wikinym.kb.models import Description
from wikinym.kb.names import Spelling, insert_groups, name_keys
from wikinym.kb.profiles import describe_titles, insert_title_keys, renumber_neighbours
from wikinym.kb.store import KnowledgeBase
from wikinym.kb.writing import BATCH_ROWS, Array, mapped_rows, mapped_strings, read_batches, string_table
from wikinym.text.tokens import Tokens

# Only the detailed entities keep these.
_DETAILS = ("entity_names", "context_words")


class PrunedIndex:
    def __init__(self, kb: KnowledgeBase, choice: Choice, word_slots: Array, folded: Mapping[str, Array]) -> None:
        self._kb, self._choice, self._tokens = kb, choice, Tokens(kb.language)
        self._arrays = dict(folded)
        # By what an array may have rows for: how many there were, and the former row of each that stays.
        self._former = kb.manifest.counts | {"word slots": kb.word_slots}
        self._kept = {"entities": choice.entities, "word slots": word_slots}
        self._new_entities = self._new_rows("entities")
        self._keep_names()
        self._keep_articles()
        self._index_titles()
        self._index_ids()
        profiles = renumber_neighbours(kb.groups("neighbours"), choice.entities, self._new_entities, choice.neighbours)
        self._put_runs("neighbours", "members", *map(np.asarray, profiles))
        for name in dict.fromkeys(name.partition(".")[0] for name in kb.manifest.arrays if serves_linking(name)):
            if name not in self._arrays and f"{name}.offsets" not in self._arrays:
                shape = declaration(name)
                if isinstance(shape, Runs):
                    self._keep_runs(name, shape)
                else:
                    self._keep_rows(name, shape.rows, shape if isinstance(shape, Values) else None)
        self._describe_models()
        if "vectors_entities" in self._arrays and choice.detailed < len(choice.entities):
            self._share_vectors()

    def arrays(self) -> "dict[str, memoryview[Any]]":
        flat = {name: values.ravel().view(np.uint8).data for name, values in sorted(self._arrays.items())}
        typecodes: dict[str, Any] = {
            name: self._kb.array(name).format if self._kb.has(name) else self._arrays[name].dtype.char for name in flat
        }
        return {name: (values or memoryview(b"")).cast(typecodes[name]) for name, values in flat.items()}

    def counts(self) -> dict[str, int]:
        """Those of the manifest that have changed. Its articles stay those that the statistics are of."""
        counts = {rows: len(self._kept[rows]) for rows in ("entities", "names", "senses")}
        counts["entities_with_page"] = len(self._arrays["page_ids"])
        counts["words"] = int(np.count_nonzero(self._arrays["word_rows"][:, 0]))
        return counts | {"wikidata_ids": len(self._arrays["wikidata_ids"])}

    def _keep_names(self) -> None:
        """A name that is spelt as its first sense's title needs no spelling of its own.

        Such names come last, and last of them those that occur once, since the file leaves out a run of equal values.
        """
        kb, names, senses = self._kb, mapped_rows(self._kb, "name_rows"), self._choice.senses
        rows = names_of_senses(np.ascontiguousarray(names[:, 1]), senses)
        firsts = np.flatnonzero(np.diff(rows, prepend=-1))
        rows, sizes = rows[firsts], np.diff(firsts, append=len(senses))
        groups = np.flatnonzero(names[:, 4] & Spelling.LAST_OF_GROUP).searchsorted(rows)
        is_first, is_last = np.diff(groups, prepend=-1) != 0, np.diff(groups, append=-1) != 0
        spellings = mapped_strings(kb, "names").take(rows)
        titles = mapped_strings(kb, "titles").take(mapped_rows(kb, "sense_rows")[senses[firsts], 0])
        is_title = pc.equal(spellings, titles).to_numpy(zero_copy_only=False)
        occurs_once = (mapped_rows(kb, "name_usage")[rows] == 1).all(axis=1)
        order = np.argsort((is_title & is_first & is_last) * (1 + occurs_once.astype(np.uint8)), kind="stable")
        self._kept["names"], self._kept["senses"] = rows[order], senses[_places(firsts[order], sizes[order])]

        kept = self._arrays["name_rows"] = names[np.append(rows[order], -1)]
        kept[:, 1] = _offsets(sizes[order])
        kept[:-1, 4] |= is_last[order] * np.uint32(Spelling.LAST_OF_GROUP)
        self._put_strings("names", pc.if_else(is_title, None, spellings).take(order))
        first_rows = np.flatnonzero(is_first[order])
        self._index_names(spellings.take(order[first_rows]), first_rows.astype(np.uint32))

    def _index_names(self, spellings: pa.Array, rows: Array) -> None:
        """Names share the slots of the tokens that they start with. A first table shows how many that leaves."""
        taken = int(np.sum(name_keys(self._tokens, string_table(spellings))["length"]))
        for _ in range(2):
            # Most searches here are in vain, and those grow slow sooner in a full table.
            slots = self._arrays["name_slots"] = np.zeros(tight_slots(taken * 11 // 10), np.uint64)
            for start in range(0, len(rows), BATCH_ROWS):
                batch = slice(start, start + BATCH_ROWS)
                insert_groups(slots, self._tokens, string_table(spellings[batch]), rows[batch])
            taken = int(np.count_nonzero(slots))

    def _keep_articles(self) -> None:
        """Every article keeps its row, but only that of a detailed entity keeps its first sentence."""
        articles = mapped_rows(self._kb, "entity_article")[self._choice.entities]
        detailed = articles[: self._choice.detailed]
        is_detailed = np.zeros(self._former["articles"], bool)
        is_detailed[detailed[detailed >= 0]] = True
        self._put_strings("first_sentences", pc.if_else(is_detailed, mapped_strings(self._kb, "first_sentences"), None))

    def _index_titles(self) -> None:
        kb, (_, entities, detailed, bare, _) = self._kb, self._choice
        titles = mapped_strings(kb, "titles").take(entities[: len(entities) - bare])
        keys = [(titles, np.arange(len(titles), dtype=np.int32))]
        for batch in read_batches(kb.table("redirects"), "title", "entity"):
            rows = self._new_entities[batch["entity"].to_numpy()]
            stays = (rows >= 0) & (rows < detailed)
            keys.append((batch["title"].filter(stays), rows[stays]))
        by_title = np.zeros(SLOT_WIDTH * tight_slots(sum(len(rows) for _, rows in keys)), np.uint32)
        for strings, rows in keys:
            insert_strings(by_title, strings, rows)

        links = mapped_rows(kb, "entity_links")[entities[:detailed]]
        described = string_table(with_round_qualifiers(kb, titles[:detailed]))
        *_, key_rows, word_keys = describe_titles(self._tokens, described, links, 0)
        by_word = np.zeros(tight_slots(len(word_keys)), np.uint64)
        insert_title_keys(by_word, key_rows, word_keys)
        self._arrays |= {"entity_by_title": by_title, "title_slots": by_word}

    def _index_ids(self) -> None:
        for kind in ("page", "wikidata"):
            rows = self._new_entities[mapped_rows(self._kb, f"{kind}_entities")]
            self._arrays[f"{kind}_ids"] = mapped_rows(self._kb, f"{kind}_ids")[rows >= 0]
            self._arrays[f"{kind}_entities"] = rows[rows >= 0].astype(np.uint32)

    def _keep_rows(self, name: str, rows: str, shape: Values | None) -> None:
        values = np.asarray(self._kb.array(name))
        indexes = [valid for valid in shape.ranges if valid.below in self._kept] if shape else []
        if rows in self._kept:
            values = values.reshape(self._former[rows], -1)[self._kept[rows]]
        elif shape and indexes:
            values = values.reshape(-1, shape.width).copy()
        for valid in indexes:
            former = values[:, valid.column]
            new = np.where(former >= 0, self._new_rows(str(valid.below))[former], -1)
            # Where there must be one, as for the target of a redirect, a row whose target has gone stands for itself.
            values[:, valid.column] = np.where(new >= valid.least, new, np.arange(len(new)))
        self._arrays[name] = values

    def _keep_runs(self, name: str, shape: Runs) -> None:
        offsets, content = (mapped_rows(self._kb, f"{name}.{part}") for part in ("offsets", shape.content))
        kept = self._kept.get(shape.rows, np.arange(len(offsets) - 1))
        sizes = offsets[kept + 1] - offsets[kept]
        if name in _DETAILS:
            sizes[self._choice.detailed :] = 0
        batches = (slice(start, start + BATCH_ROWS) for start in range(0, len(kept) + 1, BATCH_ROWS))
        content = np.concatenate([content[_places(offsets[kept[batch]], sizes[batch])] for batch in batches])
        for valid in shape.ranges:
            new = self._new_rows(str(valid.below))[content]
            sizes = np.diff(_offsets(new >= 0)[_offsets(sizes)])
            content = new[new >= 0].astype(content.dtype)
        self._put_runs(name, shape.content, sizes, content)

    def _describe_models(self) -> None:
        """A model's description gives the number of rows of each of its arrays."""
        for name in [name for name in self._arrays if name.endswith("_description")]:
            description = msgspec.json.decode(self._arrays[name].data, type=Description)
            for part, shape in description.shapes.items():
                if (values := self._arrays[name.removesuffix("description") + part]).ndim > 1:
                    shape[0] = len(values)
            self._arrays[name] = np.frombuffer(msgspec.json.encode(description), np.uint8)

    def _share_vectors(self) -> None:
        """An entity that is not detailed gives up its vectors for the nearest of a few. Zeros would make it lose."""
        vectors, detailed = self._arrays["vectors_entities"], self._choice.detailed
        shared, nearest = shared_vectors(vectors[detailed:])
        vectors[detailed:] = 0
        description = msgspec.json.decode(self._arrays["vectors_description"].data, type=Description)
        description.shapes.update(shared=[len(shared), *description.shapes["entities"][1:]], nearest=[len(vectors)])
        description.settings["own_share"] = detailed / len(vectors)
        self._arrays |= {
            "vectors_shared": shared,
            "vectors_nearest": np.concatenate([np.zeros(detailed, np.uint8), nearest]),
            "vectors_description": np.frombuffer(msgspec.json.encode(description), np.uint8),
        }

    def _new_rows(self, rows: str) -> Array:
        """For each former row its new one, or -1."""
        new = np.full(self._former[rows], -1, np.int32)
        new[self._kept[rows]] = np.arange(len(self._kept[rows]))
        return new

    def _put_strings(self, name: str, strings: pa.Array) -> None:
        offsets, content = string_buffers(strings)
        self._put_runs(name, "bytes", np.diff(offsets), content[offsets[0] : offsets[-1]])

    def _put_runs(self, name: str, part: str, sizes: Array, content: Array) -> None:
        self._arrays |= {f"{name}.offsets": _offsets(sizes), f"{name}.{part}": content}


def _offsets(sizes: Array) -> Array:
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


def _places(starts: Array, sizes: Array) -> Array:
    """Those of all the runs, one after another."""
    offsets = _offsets(sizes)
    return np.asarray(np.repeat(starts - offsets[:-1], sizes) + np.arange(offsets[-1]))
