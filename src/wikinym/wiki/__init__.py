"""A knowledge base as entities, articles and categories."""
