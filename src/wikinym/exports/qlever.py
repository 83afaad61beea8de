"""`export KB qlever`: the whole wiki, annotated, as a text index for QLever."""

import logging
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from wikinym.batch.qlever import Encoder
from wikinym.documents import Document
from wikinym.exports.text_tables import article_parts, link_entities, own_entities, read_articles
from wikinym.formats.annotated import Namespace
from wikinym.formats.qlever import Records, create_text_index
from wikinym.kb.store import KnowledgeBase
from wikinym.linking.linker import Linker
from wikinym.linking.options import Options
from wikinym.runner import Runner

# A start, an end and an entity's row.
_Certain = tuple[int, int, int]


def export_qlever(
    kb: KnowledgeBase,
    folder: Path,
    namespace: Namespace | None,
    concepts: bool,
    threshold: float | None,
    runner: Runner,
) -> int:
    """Return the number of records."""
    references = bool(kb.language.references.subjects)
    if not references:
        logging.getLogger("wikinym").warning(
            "Pronouns and descriptions are not resolved: the language file has no [references] section."
        )
    annotate = partial(_annotate, kb, namespace, Options(concepts=concepts, references=references, threshold=threshold))
    with create_text_index(folder, kb.manifest.wiki, Encoder(kb, namespace).describe) as index:
        for records in runner.map(annotate, article_parts(kb), "Annotating the wiki"):
            index.write(records)
    return index.count


def _annotate(kb: KnowledgeBase, namespace: Namespace | None, options: Options, part: range) -> Records:
    return Encoder(kb, namespace).encode(_documents(Linker(kb), options, part))


def _documents(linker: Linker, options: Options, part: range) -> Iterator[Document]:
    batch = read_articles(linker.kb, part, "bold_names")
    starts, ends = (batch[name].flatten().to_numpy().tolist() for name in ("link_starts", "link_ends"))
    links = list(zip(starts, ends, link_entities(linker.kb, batch).tolist(), strict=True))
    offsets, subjects = batch["link_starts"].offsets.to_pylist(), own_entities(linker.kb, batch).tolist()
    for row, (cell, bold_names) in enumerate(zip(batch["text"], batch["bold_names"].to_pylist(), strict=True)):
        # A disambiguation page is no prose about anything.
        if subjects[row] >= 0:
            text = cell.as_py()
            certain = [link for link in links[offsets[row] : offsets[row + 1]] if link[2] >= 0]
            yield linker.link_rest(text, _with_subject(certain, text, bold_names, subjects[row]), options)


def _with_subject(links: list[_Certain], text: str, bold_names: list[str], subject: int) -> list[_Certain]:
    """An article never links to itself. Its editors mark its subject by setting the name in bold."""
    start = text.partition("\n")[0].find(bold_names[0]) if bold_names and bold_names[0] else -1
    if start < 0:
        return links
    end = start + len(bold_names[0])
    if any(link_start < end and start < link_end for link_start, link_end, _ in links):
        return links
    return sorted([(start, end, subject), *links])
