"""The Dataset panel, and opening a table."""
