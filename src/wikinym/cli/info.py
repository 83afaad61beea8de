"""`wikinym info`"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from wikinym.cli.options import flag, print_json

_MODELS = {"tagger": "tagger (NER)", "ranker": "ranker (disambiguation)"}
_STAGES_SHOWN = 4


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("kb", metavar="KB|MODEL", help="A knowledge base, or a model of `wikinym train`.")
    flag(parser, "--json", "Print JSON.")
    flag(parser, "--verify", "Check every byte of the index against its checksum, and every offset in it.")


def run(options: Namespace) -> None:
    import msgspec

    from wikinym.building.upgrading.advice import what_an_upgrade_gives, what_needs_a_build
    from wikinym.files.locations import is_url
    from wikinym.kb.models import open_model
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
    models = [task for name, task in _MODELS.items() if open_model(opened, name)]
    rows = {
        "Wiki": f"{manifest.wiki} ({manifest.language}), dump of {manifest.dump_date or 'unknown date'}",
        "Sources": ", ".join(manifest.sources),
        "Licence": f"{manifest.licence}, by Wikipedia's contributors",
        "Format": f"{manifest.wikinym_format}, built by {manifest.built_by}" + ", for linking only" * manifest.slim,
        "Fingerprint": manifest.fingerprint,
        "Size": f"{size / 1e6:,.1f} MB" + f", fetched to {opened.folder}" * is_url(opened.location),
        "Settings": ", ".join(f"{name}={value}" for name, value in manifest.settings.items() if value) or "defaults",
        "Models": ", ".join(models) or "none, so it links by dictionary",
        "Build time": _build_time(manifest.seconds),
        **{_label(name): f"{count:,}" for name, count in manifest.counts.items()},
        **{_label(report): _counts(manifest.reports.get(report, {})) for report in ("types", "type_sources")},
    }
    notes = [("Note", notice) for notice in manifest.notices]
    advice = [("Upgrade", upgrade or "Not needed."), *(("New build", gain) for gain in new_build)]
    _print_rows([*rows.items(), *notes, *advice])


def _build_time(seconds: dict[str, float]) -> str:
    """`--json` has every stage."""
    slowest = sorted(seconds, key=seconds.__getitem__, reverse=True)[:_STAGES_SHOWN]
    stages = ", ".join(f"{stage} {seconds[stage]:,.1f}" for stage in slowest)
    return f"{sum(seconds.values()):,.1f} s, of which {stages}" if seconds else ""


def _describe_model(options: Namespace) -> None:
    from wikinym.linking.taught.model import read_model

    model = read_model(options.kb).description
    if options.json:
        print_json(model)
        return
    rows = {
        "Model": f"format {model.wikinym_model}, trained by {model.trained_by} on {model.documents:,} documents",
        "Wiki": f"{model.wiki} ({model.language}), dump of {model.dump_date or 'unknown date'}",
        "Labels": _counts(model.labels) or "the built-in types",
        **{f"F1 of {task}": f"{f1.get('model')}, built-in {f1.get('built_in')}" for task, f1 in model.scores.items()},
    }
    _print_rows(list(rows.items()))


def _label(key: str) -> str:
    return key.replace("_", " ").capitalize()


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.items())


def _print_rows(rows: list[tuple[str, str]]) -> None:
    width = max(len(label) for label, _ in rows)
    for label, value in rows:
        if value:
            print(f"{label:{width}}  {value}")
