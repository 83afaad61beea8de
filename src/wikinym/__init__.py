"""Find, type and link names in text with a knowledge base built from any Wikipedia."""
