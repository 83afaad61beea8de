"""`wikinym train`: a model from a user's labelled text."""
