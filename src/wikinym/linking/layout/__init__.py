"""Turns a document into the text that a reader sees, with a map of offsets back."""
