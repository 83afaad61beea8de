"""One pass over a shard of articles or a block of titles: votes by rule, and features for the classifier."""

import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import DTypeLike, NDArray

from wikinym.classification import features, link_features, rules
from wikinym.classification.labels import ANY, NAME, PER, Labels, Rows, Votes, elected, votes_for
from wikinym.classification.slot_features import slot_features
from wikinym.files.atomic import atomic
from wikinym.kb.articles import ArticleStore, shard_file
from wikinym.kb.entity_columns import with_round_qualifiers
from wikinym.kb.store import KnowledgeBase
from wikinym.kb.writing import mapped_strings, mapped_zeros, string_table
from wikinym.languages import Language

View = Literal["title", "page", "links", "slots"]
VIEWS: tuple[View, ...] = ("title", "page", "links", "slots")

# About this many of an entity's links are read, and a few more of a popular one, whose type matters most.
_PROSE_LINKS_READ = 14
# Fewer of those outside the prose, or citations would make an organisation of a town hall.
_OTHER_LINKS_READ = 4
_ENTITIES_AT_ONCE = 150_000
_CASE_CHARACTERS = 3000
_GENDER_CHARACTERS = 1200
_COLUMNS = (
    *("title", "kind", "first_sentence", "text", "categories", "templates", "infobox", "heading_starts", "item_starts"),
    *("link_starts", "link_ends", "link_targets", "link_italics", "other_anchors", "other_targets", "other_fields"),
)


@dataclass
class ShardFindings:
    # By page.
    entities: Rows
    votes: Votes
    is_article: NDArray[np.bool_]
    genders: Labels
    # By link or own title: the entity, what its case says, and the label that its place gives it.
    mentioned: Rows
    case_balance: Rows
    labels: Labels


@dataclass(frozen=True)
class EvidenceFolder:
    """Arrow files with the columns `entity`, in order, and `features`. Any further ones hold neighbours' entities."""

    path: Path

    def write(self, view: View, part: int | str, rows: pa.RecordBatch) -> None:
        # Arrow does not close a file that it opens here, and Windows cannot rename an open one.
        with (
            atomic(self.path / f"{view}-{part:0>5}.arrow", one_of_many=True) as path,
            pa.OSFile(str(path), "wb") as file,
            pa.ipc.new_file(file, rows.schema) as writer,
        ):
            writer.write_batch(_by_entity(rows))

    def files(self, view: View) -> list[Path]:
        return sorted(self.path.glob(f"{view}-*.arrow"))

    def read(self, view: View) -> list[pa.RecordBatch]:
        """Mapped, so that only what is used takes memory."""
        parts = []
        for path in self.files(view):
            with pa.memory_map(str(path)) as file:
                parts.append(pa.ipc.open_file(file).get_batch(0))
        return parts

    def write_findings(self, shard: int, findings: ShardFindings) -> None:
        with atomic(self.path / f"findings-{shard:05}.npz", one_of_many=True) as path, path.open("wb") as file:
            np.savez(file, **vars(findings))

    def findings(self) -> Iterator[ShardFindings]:
        for path in sorted(self.path.glob("findings-*.npz")):
            with np.load(path) as arrays:
                yield ShardFindings(**arrays)

    @property
    def descriptions(self) -> Path:
        """A folder of Parquet files with each page's `entity`, `infobox` and `head_noun`."""
        return self.path / "descriptions"

    def save(self, name: str, array: NDArray[Any]) -> None:
        with atomic(self.path / f"{name}.npy") as path, path.open("wb") as file:
            np.save(file, array)

    def new_array(self, name: str, dtype: DTypeLike, *shape: int) -> NDArray[Any]:
        """Zeros on disk, for what grows with the wiki."""
        with tempfile.TemporaryFile(prefix=name, dir=self.path) as file:
            return mapped_zeros(file, dtype, *shape)

    def load(self, name: str) -> NDArray[Any]:
        return np.load(self.path / f"{name}.npy", mmap_mode="r")


def rows_of(parts: list[pa.RecordBatch], entities: Rows) -> pa.RecordBatch:
    """The rows of these entities, in their order, which must be ascending."""
    is_run = len(entities) == entities[-1] + 1 - entities[0]
    chosen = []
    for part in parts:
        owners = part["entity"].to_numpy()
        first, end = owners.searchsorted(np.array([entities[0], entities[-1] + 1], owners.dtype))
        chosen.append(part[first:end] if is_run else part.filter(np.isin(owners, entities)))
    rows = pa.concat_batches(chosen)
    return _by_entity(rows) if len(chosen) > 1 else rows


def _by_entity(rows: pa.RecordBatch) -> pa.RecordBatch:
    return rows.take(np.argsort(rows["entity"].to_numpy(), kind="stable"))


def entity_blocks(count: int) -> list[slice]:
    return [slice(start, min(count, start + _ENTITIES_AT_ONCE)) for start in range(0, count, _ENTITIES_AT_ONCE)]


def vote_on_titles(kb: KnowledgeBase, folder: EvidenceFolder, english: Language, block: slice) -> None:
    """Many firms and clubs have English names in any language, so `english` rules where the wiki does not."""
    titles = with_round_qualifiers(kb, mapped_strings(kb, "titles")[block])
    votes = rules.Rules(kb.language.types).title_votes(titles)
    if kb.language.code != english.code:
        # The rules for single words go by their endings, which mean something else in each language.
        may_be_english = pc.and_(pc.string_is_ascii(titles), pc.match_substring(titles, " "))
        (rest,) = np.nonzero(~votes.any(axis=1) & may_be_english.to_numpy(zero_copy_only=False))
        votes[rest] = rules.Rules(english.types).title_votes(titles.take(rest))
    folder.save(f"votes-{block.start}", votes)
    *lists, entities, rows = slot_features(_strings(titles), kb.lookup("entity_by_title"), False)
    folder.write("slots", f"titles-{block.start}", _table(entities, lists, owner=rows + block.start))


def read_category_titles(kb: KnowledgeBase, folder: EvidenceFolder, part: int, titles: pa.Array) -> None:
    *lists, entities, rows = slot_features(_strings(titles), kb.lookup("entity_by_title"), True)
    folder.write("slots", f"categories-{part}", _table(entities, lists, owner=np.full(len(rows), -1)))


def read_titles(kb: KnowledgeBase, folder: EvidenceFolder, block: slice) -> None:
    titles = rules.Rules(kb.language.types).uninverted(with_round_qualifiers(kb, mapped_strings(kb, "titles")[block]))
    lists = features.title_features(string_table(titles), folder.load("word_cases"))
    folder.write("title", f"{block.start:010}", _table(np.r_[block], lists))


def read_shard(
    kb: KnowledgeBase, folder: EvidenceFolder, english: Language, templates: Mapping[str, int], shard: int
) -> None:
    """`templates` has the labels of templates whose English names match a rule."""
    pages = next(ArticleStore(kb).batches(_COLUMNS, shard))
    entities = np.asarray(kb.array("article_entity"))[pages["article"].to_numpy()]
    pages, entities = pages.filter(entities >= 0), entities[entities >= 0]
    language = rules.Rules(kb.language.types)
    nouns = language.head_nouns(pages["first_sentence"])
    votes = _page_votes(language, pages, nouns, templates)
    with atomic(folder.descriptions / shard_file(shard), one_of_many=True) as path:
        pq.write_table(pa.table({"entity": entities, "infobox": pages["infobox"], "head_noun": nouns}), path)

    texts, infoboxes = _strings(pages["text"]), _strings(pages["infobox"])
    lists = features.page_features(
        _strings(pages["first_sentence"]),
        _strings(nouns),
        infoboxes,
        pages["categories"].to_pylist(),
        pages["templates"].to_pylist(),
    )
    folder.write("page", shard, _table(entities, lists))
    prose, prose_case, prose_labels = _prose_links(kb, language, pages, texts, infoboxes)
    others, other_case, other_labels = _other_links(kb, language, rules.Rules(english.types), pages)
    links = pa.concat_batches([prose, others])
    folder.write("links", shard, links)

    names = map(kb.language.names.without_qualifier, _strings(pages["title"]))
    own_case = np.array(list(map(_own_case, names, texts)), np.int8)
    mentioned = np.concatenate([entities, links["entity"].to_numpy()])
    balance = np.concatenate([own_case, prose_case, other_case])
    labels = np.concatenate([np.zeros(len(pages), np.uint8), prose_labels, other_labels])
    is_article = pc.equal(pages["kind"], "article").to_numpy(zero_copy_only=False)
    genders = _genders(language, texts, elected(votes))
    folder.write_findings(shard, ShardFindings(entities, votes, is_article, genders, mentioned, balance, labels))


def _genders(language: rules.Rules, texts: list[str], labels: Labels) -> Labels:
    (people,) = np.nonzero(np.where(labels, labels, ANY) & PER)
    genders = np.zeros(len(texts), np.uint8)
    genders[people] = language.text_genders(pa.array([texts[row][:_GENDER_CHARACTERS] for row in people], pa.string()))
    return genders


def _page_votes(language: rules.Rules, pages: pa.RecordBatch, nouns: pa.Array, translated: Mapping[str, int]) -> Votes:
    templates = pages["templates"].flatten()
    rows = pc.index_in(templates, pa.array(translated, templates.type)).fill_null(len(translated)).to_numpy()
    by_template = language.templates(templates) | np.array([*translated.values(), 0], np.uint8)[rows]
    return (
        votes_for(language.infoboxes(pages["infobox"]), rules.INFOBOX_VOTES)
        + votes_for(rules.any_of(pages["templates"], by_template), rules.TEMPLATE_VOTES)
        + votes_for(language.nouns(nouns), rules.NOUN_VOTES)
        + votes_for(language.first_sentences(pages["first_sentence"]), rules.SENTENCE_VOTES)
    )


def _own_case(name: str, text: str) -> int:
    """How a page writes its own title, without any qualifier, in mid-sentence, on the scale of a link's case."""
    lower = name[:1].lower() + name[1:]
    if lower == name:
        return 0
    text = text[:_CASE_CHARACTERS]
    balance = text.count(f" {name}") - text.count(f". {name}") - text.count(f" {lower}")
    telling = lower.islower() if balance < 0 else name.rpartition(" ")[2][:1].isupper()
    return max(-6, min(6, 2 * balance)) if telling else 0


def _prose_links(
    kb: KnowledgeBase, language: rules.Rules, pages: pa.RecordBatch, texts: list[str], infoboxes: list[str]
) -> tuple[pa.RecordBatch, Rows, Labels]:
    targets = pages["link_targets"].flatten()
    entities = kb.lookup("entity_by_title").get_all(targets)
    page, starts = _flat(pages["link_starts"])
    ends = pages["link_ends"].flatten().to_numpy()
    places = _places(page, starts)
    headings = np.concatenate([[-1], _places(*_flat(pages["heading_starts"]))])
    heading = headings[np.searchsorted(headings, places, "right") - 1]
    items = np.append(_places(*_flat(pages["item_starts"])), np.iinfo(np.int64).max)
    is_item = items[np.searchsorted(items, places)] == places

    before, after = _neighbours(page)
    # A link that starts a list item is beside those that start the items around it.
    (item_links,) = is_item.nonzero()
    for side, beside in zip((before, after), _neighbours(heading[item_links] + page[item_links]), strict=True):
        side[item_links] = np.where(beside < 0, -1, item_links[beside])

    kept = _sampled(kb, entities, pages["article"].to_numpy()[page], _PROSE_LINKS_READ)
    columns = (
        page,
        starts,
        ends,
        np.where(before < 0, -1, ends[before]),
        np.where(after < 0, -1, starts[after]),
        np.where(heading >> 32 == page, heading & 0xFFFFFFFF, -1),
        is_item,
        pages["link_italics"].flatten().to_numpy(zero_copy_only=False),
    )
    links = np.stack([column[kept].astype(np.int32) for column in columns], axis=1)
    titles, words = _strings(targets.take(kept)), language.preceding_words()
    *lists, case, labels, appositions = link_features.prose_link_features(texts, infoboxes, titles, links, words)
    labels = np.where(labels, labels, language.nouns(pa.array(appositions, pa.string())) & NAME)
    return _link_table(entities, kept, lists, before, after), case, labels


def _other_links(
    kb: KnowledgeBase, language: rules.Rules, english: rules.Rules, pages: pa.RecordBatch
) -> tuple[pa.RecordBatch, Rows, Labels]:
    anchors, targets, fields = (pages[f"other_{name}"].flatten() for name in ("anchors", "targets", "fields"))
    entities = kb.lookup("entity_by_title").get_all(targets)
    page = pc.list_parent_indices(pages["other_targets"]).to_numpy()
    kept = _sampled(kb, entities, pages["article"].to_numpy()[page], _OTHER_LINKS_READ)
    columns = (anchors.take(kept), targets.take(kept), fields.take(kept), pages["infobox"].take(page[kept]))
    *lists, case = link_features.other_link_features(*map(_strings, columns))
    before, after = _neighbours(_places(page, fields.dictionary_encode().indices.to_numpy()))
    return (
        _link_table(entities, kept, lists, before, after),
        case,
        rules.field_labels(fields.take(kept), language, english),
    )


def _sampled(kb: KnowledgeBase, entities: Rows, articles: Rows, wanted: int) -> Rows:
    """Which links to read. The choice depends on the article and the entity alone, not on the shard."""
    chance = (articles.astype(np.uint32) + entities.astype(np.uint32) * np.uint32(40503)) * np.uint32(2654435761)
    links = np.asarray(kb.array("entity_links"))[entities]
    return np.flatnonzero((entities >= 0) & (chance * (links / 2**32) < wanted * np.log10(links + 10)))


def _neighbours(groups: Rows) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """For each row, the rows before and after it if they are of its group, or else -1."""
    before, after = np.full(len(groups), -1), np.full(len(groups), -1)
    (joined,) = (groups[1:] == groups[:-1]).nonzero()
    before[joined + 1], after[joined] = joined, joined + 1
    return before, after


def _flat(lists: pa.Array) -> tuple[Rows, Rows]:
    return pc.list_parent_indices(lists).to_numpy(), lists.flatten().to_numpy()


def _places(pages: Rows, positions: Rows) -> NDArray[np.int64]:
    return pages.astype(np.int64) << 32 | positions


def _strings(column: pa.Array) -> list[str]:
    return column.fill_null("").to_numpy(zero_copy_only=False).tolist()


def _table(entities: Rows, lists: Any, **neighbours: Rows) -> pa.RecordBatch:
    columns = {"entity": entities.astype(np.int32), "features": pa.ListArray.from_arrays(*lists)}
    return pa.record_batch(columns | {name: rows.astype(np.int32) for name, rows in neighbours.items()})


def _link_table(entities: Rows, kept: Rows, lists: Any, before: Rows, after: Rows) -> pa.RecordBatch:
    before, after = (np.where(side[kept] < 0, -1, entities[side[kept]]) for side in (before, after))
    return _table(entities[kept], lists, before=before, after=after)
