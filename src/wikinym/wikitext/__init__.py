"""Markup to plain text with links."""
