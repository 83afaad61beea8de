"""`wikinym info`"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from wikinym.cli.options import flag, print_json


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("kb", metavar="KB|MODEL", help="A knowledge base, or a model of `wikinym train`.")
    flag(parser, "--json", "Print JSON.")
    flag(parser, "--verify", "Check every byte of the index against its checksum, and every offset in it.")


def run(options: Namespace) -> None:
    import msgspec

    from wikinym.building.upgrading.advice import what_an_upgrade_gives, what_needs_a_build
    from wikinym.files.locations import is_url
    from wikinym.kb.store import KnowledgeBase
    from wikinym.linking.taught.model import is_model

    if Path(options.kb).is_file() and is_model(options.kb):
        _describe_model(options)
        return
    opened = KnowledgeBase(options.kb)
    if options.verify:
        opened.verify()
    manifest = opened.manifest
    size = sum(path.stat().st_size for path in [opened.folder, *opened.folder.rglob("*")] if path.is_file())
    upgrade, new_build = what_an_upgrade_gives(manifest), what_needs_a_build(manifest)
    if options.json:
        described = msgspec.structs.asdict(manifest)
        del described["arrays"], described["samples"], described["tables"], described["extraction"]
        described |= {"path": str(opened.folder), "bytes": size, "upgrade": upgrade, "new_build": new_build}
        print_json({"format": described.pop("wikinym_format"), **described})
        return
    rows = {
        "Wiki": f"{manifest.wiki} ({manifest.language}), dump of {manifest.dump_date or 'unknown date'}",
        "Sources": ", ".join(manifest.sources),
        "Licence": f"{manifest.licence}, by Wikipedia's contributors",
        "Format": f"{manifest.wikinym_format}, built by {manifest.built_by}",
        "Fingerprint": manifest.fingerprint,
        "Size": f"{size / 1e6:,.1f} MB" + f", fetched to {opened.folder}" * is_url(opened.location),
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
    print(f"{'Upgrade':20} {upgrade or 'Not needed.'}")
    for gain in new_build:
        print(f"{'New build':20} {gain}")


def _describe_model(options: Namespace) -> None:
    from wikinym.linking.taught.model import read_model

    model = read_model(options.kb).description
    if options.json:
        print_json(model)
        return
    rows = {
        "Model": f"format {model.wikinym_model}, trained by {model.trained_by} on {model.documents:,} documents",
        "Wiki": f"{model.wiki} ({model.language}), dump of {model.dump_date or 'unknown date'}",
        "Labels": ", ".join(f"{label} {count:,}" for label, count in model.labels.items()) or "the built-in types",
        **{f"F1 of {task}": f"{f1.get('model')}, built-in {f1.get('built_in')}" for task, f1 in model.scores.items()},
    }
    for label, value in rows.items():
        print(f"{label:20} {value}")
