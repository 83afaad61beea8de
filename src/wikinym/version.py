"""The version, where any module can import it without importing the whole package."""

__version__ = "0.2.0"
