"""The stages that need the dump or the files beside it. They write the source tables."""
