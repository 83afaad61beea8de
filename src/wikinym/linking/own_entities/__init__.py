"""A user's own list of entities, linked beside the wiki's and before them."""
