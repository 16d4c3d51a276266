"""Checks on a table before a run: unusable columns, copies, and rows that belong together."""
