"""`wikinym lookup` and `wikinym info`."""

import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from wikinym.errors import WikinymError

KnowledgeBasePath = Annotated[Path, Argument(metavar="KB", help="A knowledge base's folder.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]


def lookup(
    kb: KnowledgeBasePath,
    name: Annotated[str, Argument(help="A name or a title.")],
    limit: Annotated[int, Option(min=1, help="The most senses and synonyms to show.")] = 20,
    entities: Annotated[str | None, Option(metavar="FILE", help="A list of your own entities.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show a name's senses, and the synonyms of the entity that it most likely names."""
    from wikinym.linking.linker import load

    linker = load(kb, entities=entities, dictionary_only=True)
    names = linker.lookup(name)
    entity = linker.kb.find_entity(name)
    if entity is None and names:
        entity = linker.kb.find_entity(names[0].senses[0].title)
    if names and names[0].senses[0].url is None:
        sense = names[0].senses[0]
        title, synonyms = sense.title, linker.names.own_synonyms(sense.id)[:limit]
    elif entity is None:
        raise WikinymError(f"{kb} has no name or title {name!r}.")
    else:
        title, synonyms = linker.kb.titles[entity], linker.names.synonyms(entity, limit)
    for found in names:
        del found.senses[limit:]
    if as_json:
        _print_json({"names": names, "entity": title, "synonyms": synonyms})
        return
    for found in names:
        print(
            f"{found.name}: {found.links:,} links, {found.mentions:,} mentions, "
            f"linked in {found.linked_documents:,} of {found.documents:,} articles"
        )
        for sense in found.senses:
            print(
                f"  {sense.commonness:6.1%} {sense.count:7,}  {sense.type or '':4}"
                f"  {sense.title}  ({', '.join(sense.sources)})"
            )
        print()
    print(f"Names of {title}:")
    for synonym in synonyms:
        print(f"  {synonym.count:7,}  {synonym.name}")


def info(
    kb: KnowledgeBasePath,
    as_json: AsJson = False,
    verify: Annotated[bool, Option("--verify", help="Check every byte of the index against its checksum.")] = False,
) -> None:
    """Describe a knowledge base."""
    import msgspec

    from wikinym.kb.store import KnowledgeBase

    opened = KnowledgeBase(kb)
    if verify:
        opened.verify()
    manifest = opened.manifest
    size = sum(path.stat().st_size for path in opened.folder.rglob("*") if path.is_file())
    if as_json:
        described = msgspec.structs.asdict(manifest)
        del described["arrays"], described["tables"]
        _print_json({"format": described.pop("wikinym_format"), **described, "bytes": size})
        return
    rows = {
        "Wiki": f"{manifest.wiki} ({manifest.language}), dump of {manifest.dump_date or 'unknown date'}",
        "Sources": ", ".join(manifest.sources),
        "Licence": f"{manifest.licence}, by Wikipedia's contributors",
        "Format": f"{manifest.wikinym_format}, built by {manifest.built_by}",
        "Fingerprint": manifest.fingerprint,
        "Size": f"{size / 1e6:,.1f} MB",
        "Settings": ", ".join(f"{name}={value}" for name, value in manifest.settings.items() if value) or "defaults",
        "Seconds": ", ".join(f"{stage} {seconds:.1f}" for stage, seconds in manifest.seconds.items()),
        **{name.replace("_", " ").capitalize(): f"{count:,}" for name, count in manifest.counts.items()},
    }
    for report in ("types", "type_sources"):
        counts = manifest.reports.get(report, {})
        rows[report.replace("_", " ").capitalize()] = ", ".join(f"{name} {count:,}" for name, count in counts.items())
    for label, value in rows.items():
        print(f"{label:20} {value}")
    for notice in manifest.notices:
        print(f"{'Note':20} {notice}")


def _print_json(value: Any) -> None:
    import msgspec

    sys.stdout.buffer.write(msgspec.json.format(msgspec.json.encode(value)) + b"\n")
