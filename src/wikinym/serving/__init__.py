"""The HTTP interfaces and the web page."""
