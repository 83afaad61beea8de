"""The stages that turn tables into the mapped arrays of the index."""
