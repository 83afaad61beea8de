"""Fetching a wiki's newest complete dump from Wikimedia or a mirror."""

from wikinym.sources.download.fetching import download, is_wiki_name

__all__ = ["download", "is_wiki_name"]
