"""Documents read and written."""
