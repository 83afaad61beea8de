"""The list of commands, with what their help says beside their options."""

from typing import NamedTuple


class Command(NamedTuple):
    """`arguments` is the usage without its options. Each of `examples` is what follows the command's name."""

    summary: str
    arguments: str
    examples: tuple[str, ...]


COMMANDS = {
    "demo": Command(
        "Build a miniature wiki that comes with the package, and link a paragraph.",
        "",
        ("-o kb",),
    ),
    "download": Command(
        "Download a wiki's dump, or resume that, and print the folder to build from.",
        "WIKI",
        ("simplewiki", "dewiki --date 2026-11-01 -o dump"),
    ),
    "build": Command(
        "Build a knowledge base from a Wikipedia dump, and train its models.",
        "SOURCE... -o KB",
        ("simplewiki -o kb", "dump/ -o kb --memory 8GB", "sample.xml.bz2 --partial -o kb"),
    ),
    "upgrade": Command(
        "Give a knowledge base this version's types, index and models, without the dump.",
        "KB",
        ("kb", "kb -o kb-upgraded"),
    ),
    "link": Command(
        "Find the named entities in texts, type them and link them to Wikipedia.",
        "KB [FILE...]",
        (
            'kb --text "Curie left Warsaw. She taught in Paris." --references',
            "kb news.jsonl -o linked.parquet",
            "kb reports/ --per-entity -o entities.csv",
        ),
    ),
    "train": Command(
        "Train a model on your own labels and links, for the option --model.",
        "KB LABELLED... -o MODEL",
        ("kb labelled.jsonl -o ours.model",),
    ),
    "lookup": Command(
        "List the entities that a name can mean, and the aliases of the likeliest.",
        "KB NAME",
        ("kb Paris", "kb Q7186 --json"),
    ),
    "info": Command(
        "Describe a knowledge base or a model.",
        "KB|MODEL",
        ("kb", "kb --verify", "ours.model"),
    ),
    "corpus": Command(
        "Turn the articles into training data for NER.",
        "KB -o DIR",
        ("kb -o corpus", "kb -o corpus --format parquet --max-sentences 100000"),
    ),
    "export": Command(
        "Write a linker to ship, a gazetteer, translations, articles and more.",
        "KB WHAT -o PATH",
        ("kb linker -o en.wikinym", "kb gazetteer --type PER -o people.tsv"),
    ),
    "evaluate": Command(
        "Score NER and linking on gold sets, or on the articles that the build held out.",
        "KB|GOLD...",
        ("kb", "kb gold.conll --html report.html", "gold.jsonl --predictions theirs.jsonl"),
    ),
    "convert": Command(
        "Convert annotated documents to another format or kind of id.",
        "FILE",
        ("linked.jsonl -o train.conll", "stored.jsonl --kb kb --ids wikinym -o refreshed.jsonl"),
    ),
    "serve": Command(
        "Serve a web page, a JSON API, NIF and DBpedia Spotlight's API.",
        "KB...",
        ("kb", "kb-en kb-de --port 8080 --workers 4"),
    ),
}
