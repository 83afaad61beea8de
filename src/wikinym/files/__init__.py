"""Atomic and resumable outputs, and the guards against overwriting."""
