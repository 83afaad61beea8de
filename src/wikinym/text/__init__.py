"""Tokens, sentences and name keys, the same at build and link time."""
