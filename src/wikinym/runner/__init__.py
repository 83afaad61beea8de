"""Shards of work, given to a local pool or to Dask."""

from wikinym.runner.runner import Runner

__all__ = ["Runner"]
