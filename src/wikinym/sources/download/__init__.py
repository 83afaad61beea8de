"""Fetching a wiki's newest complete dump from Wikimedia or a mirror."""

from wikinym.sources.download.fetching import cache_folder, download, is_wiki_name

__all__ = ["cache_folder", "download", "is_wiki_name"]
