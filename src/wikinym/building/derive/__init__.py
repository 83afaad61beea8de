"""The stages that work out names, words and types from the source tables."""
