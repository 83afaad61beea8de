"""A user's own list of entities, weighed beside the wiki's."""
