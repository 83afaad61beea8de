"""What pruning costs, by the editors' links in the held-out articles."""

import msgspec

from wikinym.documents import Document
from wikinym.evaluation.gold import GoldSet, hold_out
from wikinym.evaluation.runs import Settings, evaluate_linker
from wikinym.formats.annotated import Label
from wikinym.kb.entities import NAME_GRADE, EntityTable
from wikinym.kb.store import KnowledgeBase
from wikinym.linking.linker import Linker


class Cost(msgspec.Struct):
    """Each score is in percent, before and after. A name's type is that of the entity that it links to."""

    links_to_names: int
    ner_f1: list[float] = []
    linking_f1: list[float] = []
    # The share of all links, to concepts too, that get their entity when their spans are given.
    given_spans: list[float] = []

    def __str__(self) -> str:
        ner, linking, given = (
            "{:.1f} to {:.1f}".format(*scores) for scores in (self.ner_f1, self.linking_f1, self.given_spans)
        )
        return (
            f"On the {self.links_to_names:,} held-out links to names, NER F1 goes from {ner} and linking F1 from "
            f"{linking}. With concepts and given spans, the share of right links goes from {given}."
        )


def measure_cost(withheld: KnowledgeBase, pruned: KnowledgeBase) -> Cost | None:
    """Neither may have seen the held-out articles. None if those link to no name."""
    entities, is_name = EntityTable(withheld), withheld.array("entity_is_name")
    links, names = GoldSet("links", [], partial=True, concepts=True), GoldSet("names", [], partial=True)
    for document in hold_out(withheld).documents:
        # By the entities' own titles, since a pruned linker knows fewer redirects.
        labels = []
        for link in document.mentions:
            row = withheld.find_entity(link.title or "") or 0
            entity = entities.identity(row)
            type = entity.type if is_name[row] >= NAME_GRADE else None
            labels.append(Label(link.start, link.end, link.text, title=entity.title, type=type))
        links.documents.append(Document(document.text, [*labels]))
        names.documents.append(Document(document.text, [label for label in labels if label.type]))
    if not names.types:
        return None
    cost = Cost(sum(1 for _ in names.mentions()))
    for linker in map(Linker, (withheld, pruned)):
        scores = evaluate_linker(linker, names).scores
        given = evaluate_linker(linker, links, Settings(given_spans_only=True)).shares["given_accuracy"]
        cost.ner_f1.append(round(100 * scores["typing"].f1, 2))
        cost.linking_f1.append(round(100 * scores["linking"].f1, 2))
        cost.given_spans.append(round(100 * given.value, 2))
    return cost
