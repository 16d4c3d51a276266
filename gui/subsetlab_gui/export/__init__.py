"""Saving results as files, pictures and reports."""
