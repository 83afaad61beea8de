"""Shards of work, given to a local pool or to Dask."""
