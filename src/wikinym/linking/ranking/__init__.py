"""Finds each name's candidates, and chooses among them by context."""
