"""`wikinym lookup`"""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from wikinym.cli.options import add_entities, add_knowledge_base, flag, print_json, whole_number
from wikinym.errors import WikinymError

if TYPE_CHECKING:
    from wikinym.linking.lookup import Name


def add_arguments(parser: ArgumentParser) -> None:
    add_knowledge_base(parser)
    add = parser.add_argument
    add("words", metavar="NAME", nargs="+", help="A name, a title, an id or an article's URL.")
    add("--limit", metavar="N", type=whole_number(1), default=20, help="The most candidates and aliases to show.")
    add_entities(parser)
    flag(parser, "--json", "Print JSON.")


def run(options: Namespace) -> None:
    from wikinym.linking.allowed import find_reference
    from wikinym.linking.linker import load

    name, limit = " ".join(options.words), options.limit
    linker = load(options.kb, entities=options.entities, dictionary_only=True)
    names = linker.lookup(name)
    likeliest = names[0].senses[0] if names else None
    if likeliest and likeliest.url is None:
        title, synonyms = likeliest.title, linker.names.own_synonyms(likeliest.id)[:limit]
    else:
        entity = linker.kb.find_entity(name)
        if entity is None:
            entity = linker.kb.find_entity(likeliest.title) if likeliest else find_reference(linker.kb, None, name)
        if entity is None:
            raise WikinymError(f"{options.kb} has no name or title {name!r}.")
        title, synonyms = linker.kb.titles[entity], linker.names.synonyms(entity, limit)
    for found in names:
        del found.senses[limit:]
    if options.json:
        print_json({"names": names, "entity": title, "synonyms": synonyms})
        return
    for found in names:
        _print_senses(found)
    print(f"Names of {title}:")
    for synonym in synonyms:
        print(f"  {synonym.count:7,}  {synonym.name}")


def _print_senses(name: "Name") -> None:
    print(
        f"{name.name}: {name.links:,} links, {name.mentions:,} mentions, "
        f"linked in {name.linked_documents:,} of {name.documents:,} articles"
    )
    for sense in name.senses:
        sources = ", ".join(sense.sources)
        print(f"  {sense.commonness:6.1%} {sense.count:7,}  {sense.type or '':4}  {sense.title}  ({sources})")
    print()
