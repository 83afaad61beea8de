"""`wikinym info`"""

from argparse import ArgumentParser, Namespace

from wikinym.cli.options import add_knowledge_base, flag, print_json


def add_arguments(parser: ArgumentParser) -> None:
    add_knowledge_base(parser)
    flag(parser, "--json", "Print JSON.")
    flag(parser, "--verify", "Check every byte of the index against its checksum.")


def run(options: Namespace) -> None:
    import msgspec

    from wikinym.building.upgrading.advice import what_an_upgrade_gives, what_needs_a_build
    from wikinym.kb.store import KnowledgeBase

    opened = KnowledgeBase(options.kb)
    if options.verify:
        opened.verify()
    manifest = opened.manifest
    size = sum(path.stat().st_size for path in opened.folder.rglob("*") if path.is_file())
    upgrade, new_build = what_an_upgrade_gives(manifest), what_needs_a_build(manifest)
    if options.json:
        described = msgspec.structs.asdict(manifest)
        del described["arrays"], described["samples"], described["tables"], described["extraction"]
        described |= {"bytes": size, "upgrade": upgrade, "new_build": new_build}
        print_json({"format": described.pop("wikinym_format"), **described})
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
    print(f"{'Upgrade':20} {upgrade or 'Not needed.'}")
    for gain in new_build:
        print(f"{'New build':20} {gain}")
