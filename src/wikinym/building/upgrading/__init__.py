"""Bringing a stored knowledge base to this version, from its source tables alone."""
