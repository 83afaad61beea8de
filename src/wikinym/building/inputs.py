"""Finding and checking everything that a build reads, before it starts."""

import hashlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import msgspec

from wikinym import __version__
from wikinym.building.settings import BuildSettings
from wikinym.errors import WikinymError
from wikinym.kb.manifest import Manifest, read_manifest
from wikinym.languages import Language, is_language_code, load_language
from wikinym.sources.dumps import DumpFiles, Site, apply_siteinfo, find_files, missing_pages, read_site

PathLike = str | os.PathLike[str]

_USUAL_COMPRESSION = {".bz2": 4, ".gz": 3, ".xz": 4}


@dataclass
class Inputs:
    files: DumpFiles
    site: Site
    language: Language

    def xml_bytes(self) -> int:
        """An estimate, since compressed files do not say."""
        return sum(path.stat().st_size * _USUAL_COMPRESSION.get(path.suffix, 1) for path in self.files.xml)

    def manifest(self, settings: BuildSettings) -> Manifest:
        """What is known of the knowledge base before it is built."""
        paths = [*self.files.xml, *self.files.tables.values(), *settings.side_files()]
        versions = [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in paths]
        lender = read_manifest(settings.types_from).fingerprint if settings.types_from else None
        # Names only: a knowledge base is shared, and its builder's folders are nobody's business.
        chosen = msgspec.to_builtins(settings, enc_hook=lambda path: path.name)
        recipe = msgspec.json.encode([__version__, ascii(versions), lender, ascii(chosen), self.language])
        return Manifest(
            built_by=f"wikinym {__version__}",
            wiki=self.site.wiki,
            language=self.language.code,
            article_url=self.site.base_url,
            dump_date=self.site.date,
            sources={name: size for name, size, _ in versions},
            settings=chosen,
            recipe=hashlib.sha256(recipe).hexdigest()[:32],
            notices=[] if settings.partial else _missing_parts(self.files),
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
    site = read_site(files)
    chosen = _choose_language(files, site, settings, language)
    subdomain = site.wiki.removesuffix("wiki").replace("_", "-") or chosen.code
    site = msgspec.structs.replace(
        site,
        code=chosen.code,
        wiki=site.wiki or f"{chosen.code.replace('-', '_')}wiki",
        base_url=site.base_url or f"https://{subdomain}.wikipedia.org/wiki/",
    )
    return Inputs(files, site, chosen)


def _located(
    source: PathLike, date: str | None, mirror: str | None, progress: bool, notify: Callable[[str], None]
) -> Path:
    if isinstance(source, str) and not Path(source).exists():
        from wikinym.sources.download import download, is_wiki_name

        if is_wiki_name(source):
            source = download(source, date=date, mirror=mirror, or_cached=True, progress=progress, say=notify)
        elif is_language_code(source):
            raise WikinymError(f"{source} is not a file or a folder, nor a wiki's name such as enwiki.")
    return Path(source).resolve()


def _choose_language(files: DumpFiles, site: Site, settings: BuildSettings, choice: PathLike | None) -> Language:
    is_code = isinstance(choice, str) and is_language_code(choice) and not Path(choice).is_file()
    if choice is not None and not is_code and not Path(choice).is_file():
        raise WikinymError(f"{choice} is neither a language code, such as 'de', nor a language file.")
    code, own_file = (str(choice), None) if is_code else (site.code, choice)
    language = load_language(code, own_file)
    if not language.code:
        raise WikinymError(f"{files.xml[0]} does not say what language it is in. Name it with --language CODE.")
    if settings.generic:
        # The markup is still read by the language's rules. Only its knowledge of text and names is left out.
        default = load_language("")
        language.text, language.names = default.text, default.names
    if settings.ignore_case:
        language.text.case_sensitive = False
    if settings.commonness_floor is not None:
        language.names.commonness_floor = settings.commonness_floor
    return apply_siteinfo(language, files.siteinfo)
