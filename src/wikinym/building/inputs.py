"""Finding and checking everything that a build reads, before it starts."""

import hashlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from wikinym.building.settings import BUILT_BY, BuildSettings
from wikinym.errors import WikinymError
from wikinym.files.locations import is_url
from wikinym.kb.manifest import FORMAT, Extraction, Manifest
from wikinym.kb.store import KnowledgeBase
from wikinym.languages import Language, is_language_code, read_own_rules
from wikinym.sources.dumps import DumpFiles, Site, apply_siteinfo, find_files, missing_pages, read_site
from wikinym.sources.dumps.names import has_all_namespaces
from wikinym.sources.dumps.site import language_code
from wikinym.sources.dumps.siteinfo import siteinfo_fault

PathLike = str | os.PathLike[str]

_USUAL_COMPRESSION = {".bz2": 4, ".gz": 3, ".xz": 4}


@dataclass
class Inputs:
    files: DumpFiles
    site: Site
    language: Language
    # Those of the language's rules that came from the user's file.
    own_rules: dict[str, Any]
    # The wiki was given by its name, so no part of it is missing.
    is_whole: bool

    def xml_bytes(self) -> int:
        """An estimate of the XML that a build does not skip, since compressed files do not say."""
        sizes = {path: path.stat().st_size * _USUAL_COMPRESSION.get(path.suffix, 1) for path in self.files.xml}
        # Talk and user pages are about half of a dump that has them.
        return sum(size // 2 if has_all_namespaces(path.name) else size for path, size in sizes.items())

    def manifest(self, settings: BuildSettings) -> Manifest:
        """What is known of the knowledge base before it is built."""
        paths = [*self.files.xml, *self.files.tables.values(), *settings.side_files()]
        versions = [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in paths]
        lender = KnowledgeBase(settings.types_from).manifest.fingerprint if settings.types_from else None
        # Names only: a knowledge base is shared, and its builder's folders are nobody's business.
        chosen = msgspec.to_builtins(settings, enc_hook=lambda path: path.name)
        recipe = msgspec.json.encode([BUILT_BY, FORMAT, ascii(versions), lender, ascii(chosen), self.language])
        notices = [] if settings.partial else _missing_parts(self.files)
        return Manifest(
            built_by=BUILT_BY,
            extraction=Extraction(BUILT_BY, FORMAT, notices.copy()),
            wiki=self.site.wiki,
            language=self.language.code,
            article_url=self.site.base_url,
            dump_date=self.site.date,
            sources={name: size for name, size, _ in versions},
            settings=chosen,
            recipe=hashlib.sha256(recipe).hexdigest()[:32],
            notices=notices,
        )


def _missing_parts(files: DumpFiles) -> list[str]:
    if not (ranges := missing_pages(files.xml)):
        return []
    return [
        f"This dump lacks the {'part' if len(ranges) == 1 else 'parts'} with the page ids {'; '.join(ranges)}. "
        "Links to those pages are left out. Add what is missing, or build with --partial."
    ]


def gather_inputs(
    sources: list[PathLike],
    settings: BuildSettings,
    language: PathLike | None,
    *,
    date: str | None,
    mirror: str | None,
    progress: bool,
    notify: Callable[[str], None],
) -> Inputs:
    for path in settings.side_files():
        if not path.is_file():
            raise WikinymError(f"{path} is not a file.")
    files = find_files([_located(source, date, mirror, progress, notify) for source in sources])
    if files.siteinfo and (fault := siteinfo_fault(files.siteinfo)):
        notify(f"{fault} The build goes on with the language's own rules for links.")
        files = msgspec.structs.replace(files, siteinfo=None)
    site = read_site(files)
    code, own_rules = _chosen_rules(site, language)
    chosen = apply_siteinfo(settings.language(code, own_rules), files.siteinfo)
    if not chosen.code:
        raise WikinymError(f"{files.xml[0]} does not say what language it is in. Name it with --language CODE.")
    subdomain = language_code(site.wiki) or chosen.code
    site = msgspec.structs.replace(
        site,
        code=chosen.code,
        wiki=site.wiki or f"{chosen.code.replace('-', '_')}wiki",
        base_url=site.base_url or f"https://{subdomain}.wikipedia.org/wiki/",
    )
    return Inputs(files, site, chosen, own_rules, all(map(is_named_wiki, sources)))


def is_named_wiki(source: PathLike) -> bool:
    """A file or folder of that name goes first."""
    if not isinstance(source, str) or Path(source).exists():
        return False
    from wikinym.sources.download import is_wiki_name

    return is_wiki_name(source)


def _located(
    source: PathLike, date: str | None, mirror: str | None, progress: bool, notify: Callable[[str], None]
) -> Path:
    if is_named_wiki(source):
        from wikinym.sources.download import download

        source = download(str(source), date=date, mirror=mirror, or_cached=True, progress=progress, say=notify)
    elif is_url(source):
        raise WikinymError(f"A build reads no URL. Save {source} as a file, or give a wiki's name such as enwiki.")
    elif isinstance(source, str) and not Path(source).exists() and is_language_code(source):
        raise WikinymError(f"{source} is not a file or a folder, nor a wiki's name such as enwiki.")
    return Path(source).resolve()


def _chosen_rules(site: Site, choice: PathLike | None) -> tuple[str, dict[str, Any]]:
    """The language's code, and the user's own rules."""
    if choice is not None and Path(choice).is_file():
        return site.code, read_own_rules(choice)
    if choice is not None and not is_language_code(choice):
        raise WikinymError(f"{choice} is neither a language code, such as 'de', nor a language file.")
    return str(choice or site.code), {}
