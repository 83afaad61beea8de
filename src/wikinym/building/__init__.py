"""The stages that turn a dump into a knowledge base."""
