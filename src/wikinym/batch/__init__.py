"""Linking from files to files."""
