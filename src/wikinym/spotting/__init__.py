"""Known names in text, and their short forms in a document."""
