"""Fitting the models to a knowledge base."""
