"""MediaWiki XML dumps: which files make one up, what wiki they are from, and their pages in independent shards."""

from wikinym.sources.dumps.files import DumpFiles, find_files
from wikinym.sources.dumps.pages import Page, read_pages
from wikinym.sources.dumps.parts import missing_pages
from wikinym.sources.dumps.shards import DumpShard, plan_shards
from wikinym.sources.dumps.site import Site, read_site
from wikinym.sources.dumps.siteinfo import apply_siteinfo

__all__ = [
    "DumpFiles",
    "DumpShard",
    "Page",
    "Site",
    "apply_siteinfo",
    "find_files",
    "missing_pages",
    "plan_shards",
    "read_pages",
    "read_site",
]
