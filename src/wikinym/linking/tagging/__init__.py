"""Finds names, known or not, and their types."""
